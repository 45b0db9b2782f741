package gen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

func (t *translator) unary(e *ast.UnaryExpr) value {
	pos, x := e.OpPos, t.expr(e.X)
	switch e.Op {
	case token.AND:
		if _, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			x = t.allocate(pos, "a composite literal", x)
		}
		return t.address(x)
	case token.ADD:
		return x
	case token.NOT:
		v := operation(x.typ, "!%s", x.text)
		v.ifTrue, v.ifFalse = x.ifFalse, x.ifTrue
		return v
	case token.XOR:
		return t.narrowed(pos, operation(x.typ, "~%s", x.text))
	case token.SUB:
		if is(x.typ, types.IsInteger) {
			return t.binary(pos, token.SUB, t.zero(pos, x.typ), x)
		}
		v := operation(x.typ, "-%s", x.text)
		if is(x.typ, types.IsComplex) {
			v = atom(x.typ, "go::complex_neg(%s)", x.bare())
		}
		v.product = x.product
		return v
	}
	t.cType(pos, x.typ) // it is a channel
	panic(t.refusal(pos, "the operator %v cannot run on a card", e.Op))
}

// narrowed undoes C++'s promotion of small integers to int.
func (t *translator) narrowed(pos token.Pos, v value) value {
	if bitsOf(v.typ) >= 32 {
		return v
	}
	return atom(v.typ, "%s(%s)", t.cType(pos, v.typ), v.bare())
}

// operatorNames are those of the functions in device.h that stand for them.
var operatorNames = map[token.Token]string{
	token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.QUO: "div", token.REM: "rem", token.SHL: "shl", token.SHR: "shr",
}

func (t *translator) binary(pos token.Pos, op token.Token, x, y value) value {
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return t.comparison(pos, op, x, y)
	}
	if is(x.typ, types.IsString) {
		panic(t.refusal(pos, "joining strings needs a heap, which a card does not have: println takes several"))
	}
	if !is(x.typ, types.IsInteger) {
		v := operation(x.typ, "%s %v %s", x.text, op, y.text)
		switch {
		case is(x.typ, types.IsComplex):
			v = atom(x.typ, "go::complex_%s(%s, %s)", operatorNames[op], x.bare(), y.bare())
		case op == token.SUB && y.constant == nil && (x.constant == nil || constant.Sign(x.constant) == 0):
			v = atom(x.typ, "go::minus(%s, %s)", x.bare(), y.bare())
		case op == token.MUL:
			v.factors = list([]value{x, y})
		}
		v.product = true // the compiler may simplify a quotient or a sum to one
		return v
	}
	span, helper := outcome(op, x, y), ""
	wraps := span.lo == nil && (isSigned(x.typ) || bitsOf(x.typ) == 16) // two uint16 are multiplied as ints
	switch op {
	case token.ADD, token.SUB, token.MUL:
		if wraps {
			helper = operatorNames[op]
		}
	case token.QUO, token.REM:
		if y.interval().has(0) && !t.unchecked {
			y = t.hold(pos, y, repeatable)
			t.check(pos, "GO_DIVISOR(%s);", argument(y))
		}
		if y.interval().has(-1) && !x.interval().natural() {
			helper = operatorNames[op]
		}
		// AMD's compiler, before ROCm 7, narrows an unsigned dividend that it knows to start with many ones.
		if !isSigned(x.typ) && bitsOf(x.typ) >= 32 && int64(x.interval().hi.BitLen()) == bitsOf(x.typ) && !isPowerOfTwo(y) {
			x = atom(x.typ, "go::hidden(%s)", x.bare())
		}
	case token.SHL, token.SHR:
		if !y.interval().natural() && !t.unchecked {
			y = t.hold(pos, y, repeatable)
			t.check(pos, "GO_SHIFT(%s);", argument(y))
		}
		if !y.interval().within(between(0, bitsOf(x.typ)-1)) || op == token.SHL && (wraps || !x.interval().natural()) {
			helper = operatorNames[op]
		}
	case token.AND_NOT:
		op, y = token.AND, operation(y.typ, "~%s", y.text)
	}
	v := t.narrowed(pos, operation(x.typ, "%s %v %s", x.text, op, y.text))
	if helper != "" {
		v = atom(x.typ, "go::%s(%s, %s)", helper, x.bare(), y.bare())
	}
	if op == token.SUB && bitsOf(x.typ) == 32 && x.constant != nil && constant.Sign(x.constant) == 0 {
		v = atom(x.typ, "go::negate(%s)", y.bare())
	}
	v.span = span
	return v
}

func isPowerOfTwo(v value) bool {
	return v.constant != nil && v.span.lo.Sign() > 0 && int(v.span.lo.TrailingZeroBits()) == v.span.lo.BitLen()-1
}

func isNil(v value) bool { return v.typ == types.Typ[types.UntypedNil] }

func (t *translator) comparison(pos token.Pos, op token.Token, x, y value) value {
	if isNil(x) {
		x, y = y, x
	}
	switch {
	case isA[*types.Signature](x.typ):
		panic(t.refusal(pos, "a function value cannot be nil on a card: leave the comparison out"))
	case contains(x.typ, isThread):
		panic(t.refusal(pos, "threads cannot be compared on a card: compare their indexes"))
	case isA[*types.Slice](x.typ):
		return operation(boolType, "%s.data %v nullptr", x.text, op)
	case is(x.typ, types.IsString):
		return operation(boolType, "go::compare(%s, %s) %v 0", x.bare(), y.bare(), op)
	case isA[*types.Struct](x.typ), isA[*types.Array](x.typ), is(x.typ, types.IsComplex):
		t.cType(pos, y.typ)
		t.compare(x.typ)
		if op == token.NEQ {
			return operation(boolType, "!(%s == %s)", x.text, y.text)
		}
	}
	t.cType(pos, x.typ)
	v := operation(boolType, "%s %v %s", x.text, op, y.text)
	if is(x.typ, types.IsInteger) {
		if bitsOf(x.typ) == 16 && op != token.EQL && op != token.NEQ {
			v = operation(boolType, "go::compared(%s) %v %s", x.bare(), op, y.text)
		}
		v.ifTrue, v.ifFalse = relate(op, x, y)
	}
	return v
}

// logical translates && and ||, whose right side may need statements that must not always run.
func (t *translator) logical(e *ast.BinaryExpr) value {
	x, and := t.evaluate(e.X), e.Op == token.LAND
	var y value
	pending, calls := t.pending, t.calls
	t.pending = nil
	right := t.capture(func() {
		t.scope(func() {
			if and {
				t.assume(x.ifTrue)
			} else {
				t.assume(x.ifFalse)
			}
			y = t.evaluate(e.Y)
		})
	})
	t.pending = pending
	v := operation(t.typeOf(e), "%s %v %s", x.text, e.Op, y.text)
	if len(right) > 0 {
		if t.calls != calls {
			t.effect(e.OpPos)
		}
		x.firmness = computed // so that the result has a temporary of its own
		v = t.hold(e.OpPos, x, fixed)
		t.emit(e.OpPos, "if (%s%s) {", map[bool]string{false: "!"}[and], v.text)
		t.out = append(t.out, right...)
		t.emit(e.Y.Pos(), "%s = %s;", v.text, y.bare())
		t.emit(e.Y.End(), "}")
	}
	v.ifTrue, v.ifFalse, v.variable = nil, nil, nil
	if and {
		v.ifTrue = slices.Concat(x.ifTrue, y.ifTrue)
	} else {
		v.ifFalse = slices.Concat(x.ifFalse, y.ifFalse)
	}
	return v
}
