package gen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// assignable is the conversion that an assignment implies.
func (t *translator) assignable(pos token.Pos, v value, to types.Type) value {
	if isNil(v) {
		return t.zero(pos, to)
	}
	t.declaredType(pos, to)
	v.typ = to
	return v
}

func (t *translator) convert(pos token.Pos, v value, to types.Type) value {
	from, name := v.typ, t.declaredType(pos, to)
	switch {
	case isNil(v):
		return t.zero(pos, to)
	case v.constant != nil && is(from, types.IsNumeric) && is(to, types.IsNumeric): // to a type parameter
		return t.literal(pos, to, v.constant)
	case is(from, types.IsInteger) && is(to, types.IsInteger):
		result := atom(to, "%s(%s)", name, v.bare())
		if result.late = v.late; name == t.cType(pos, from) {
			result.text, result.enclosed, result.firmness = v.text, v.enclosed, v.firmness
		}
		if v.interval().within(rangeOf(to)) {
			result.span, result.below = v.interval(), v.below
		}
		return result
	case is(from, types.IsFloat) && is(to, types.IsInteger):
		return atom(to, "go::truncate<%s>(%s)", name, v.bare())
	case is(from, types.IsInteger) && is(to, types.IsFloat):
		return atom(to, "%s(%s)", name, v.bare())
	case is(from, types.IsFloat|types.IsComplex):
		return t.round(pos, v, to)
	case isA[*types.Slice](from) && !isA[*types.Slice](to) && !is(to, types.IsString):
		return t.toArray(pos, v, to)
	case is(from, types.IsString) != is(to, types.IsString):
		panic(t.refusal(pos, "converting %v to %v needs a heap, which a card does not have: index the string, or copy it to an array", from, to))
	case name != t.declaredType(pos, from):
		panic(t.refusal(pos, "%v cannot be converted to %v on a card: copy the fields one by one", from, to))
	}
	v.typ = to
	return v
}

// round is a conversion between floats, or complex numbers, across which Go fuses nothing.
func (t *translator) round(pos token.Pos, v value, to types.Type) value {
	name, fromBits, toBits := t.cType(pos, to), bitsOf(v.typ), bitsOf(to)
	if is(to, types.IsComplex) {
		name = fmt.Sprintf("go::complex_as<float%d>", toBits/2)
	}
	if toBits < fromBits && v.rough != "" {
		return atom(to, "%s", v.rough)
	}
	result := value{text: v.text, enclosed: v.enclosed, typ: to}
	if toBits < fromBits {
		result = atom(to, "%s(%s)", name, v.bare()) // the compiler may narrow the product itself
	}
	if v.factors != "" && toBits == fromBits {
		result = atom(to, "go::unfused_mul<%s>(%s)", name, v.factors)
	} else if v.product {
		result = atom(to, "go::rounded(%s)", result.bare())
	}
	if toBits > fromBits {
		single := result.bare()
		result = atom(to, "%s(%s)", name, v.bare()) // no card fuses across this
		result.single = single
	}
	return result
}

func (t *translator) toArray(pos token.Pos, v value, to types.Type) value {
	array, _ := arrayOf(to)
	v = t.hold(pos, v, repeatable)
	if n := t.lengthOf(v, "len"); !t.unchecked && array.Len() > v.length {
		t.check(pos, `GO_CHECK(%s >= %d, "cannot convert slice with length \1 to array or pointer to array with length %[2]d", %[1]s);`, argument(n), array.Len())
	}
	p := operation(types.NewPointer(array), "(%s*)%s.data", t.cType(pos, array), v.text)
	p.refs, p.nonNil = v.refs, array.Len() > 0
	switch {
	case isA[*types.Pointer](to):
	case array.Len() == 0:
		return t.zero(pos, to)
	default:
		p = t.deref(pos, p)
	}
	p.typ = to
	return p
}

// concrete returns the x of any(x), which is how generic code asks for a type. No other interface can be
// known before the kernel runs.
func (t *translator) concrete(e ast.Expr) ast.Expr {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !t.info.Types[call.Fun].IsType() {
		t.cType(e.Pos(), t.typeOf(e))
	}
	t.declaredType(e.Pos(), t.typeOf(call.Args[0]))
	return call.Args[0]
}

func hasType(dynamic, wanted types.Type) bool {
	if methods, ok := wanted.Underlying().(*types.Interface); ok {
		return types.Implements(dynamic, methods)
	}
	return types.Identical(dynamic, wanted)
}

func (t *translator) assertion(e *ast.TypeAssertExpr) value {
	v, wanted := t.expr(t.concrete(e.X)), t.typeOf(e.Type)
	t.declaredType(e.Type.Pos(), wanted)
	holds := hasType(v.typ, wanted)
	if results, commaOK := t.typeOf(e).(*types.Tuple); commaOK {
		results = types.NewTuple(results.At(0), types.NewParam(e.Pos(), nil, "", boolType))
		texts := []string{"", ""}
		if holds {
			texts = []string{v.bare(), "true"}
		}
		return value{text: t.tupleOf(e.Pos(), results).literal(texts), typ: results, refs: v.refs}
	}
	if !holds {
		name := func(typ types.Type) string { return types.TypeString(typ, (*types.Package).Name) }
		t.panicWith(e.Lparen, "interface conversion: interface {} is "+name(v.typ)+", not "+name(wanted), nil)
		return t.zero(e.Pos(), wanted)
	}
	return v
}
