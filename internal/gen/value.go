package gen

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// A value is a C++ expression with no effects, and what is known of it.
type value struct {
	text     string // safe as an operand
	enclosed bool   // the text is in parentheses that only an operand needs
	typ      types.Type
	constant constant.Value
	firmness firmness
	late     bool // it is a constant only to the vendor's compiler: see late.go

	at, refs places // where it is if it is addressable, and what it points at
	indirect bool   // it is reached through a pointer or a slice
	pointer  string // it is *pointer

	fact
	variable, lengthOf *types.Var // it is that variable or its length, and the variable does not change
	ifTrue, ifFalse    []relation

	product bool   // it may be the result of a multiplication, which the compiler could fuse
	factors string // it is the product of these two floats
	single  string // the same number with float32's precision
	rough   string // the same call with float32's precision, on arguments that have no more
}

type firmness uint8

const (
	computed   firmness = iota
	repeatable          // it is cheap to write twice, and no other thread can change it
	fixed               // and no later statement changes it
)

func atom(t types.Type, format string, args ...any) value {
	return value{text: fmt.Sprintf(format, args...), typ: t}
}

func operation(t types.Type, format string, args ...any) value {
	v := atom(t, "("+format+")", args...)
	v.enclosed = true
	return v
}

// bare returns the text for a place where it is not an operand.
func (v value) bare() string {
	if v.enclosed {
		return v.text[1 : len(v.text)-1]
	}
	return v.text
}

func list(values []value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.bare()
	}
	return strings.Join(texts, ", ")
}

// named returns v as the variable that it has been copied to.
func (v value) named(name string) value {
	return value{
		text: name, typ: v.typ, firmness: fixed, refs: v.refs, fact: v.fact, product: v.product,
		variable: v.variable, lengthOf: v.lengthOf, ifTrue: v.ifTrue, ifFalse: v.ifFalse,
	}
}

// hold copies v to a temporary, unless it is already as firm as that.
func (t *translator) hold(pos token.Pos, v value, wanted firmness) value {
	if v.firmness >= wanted {
		return v
	}
	name := t.temporary()
	t.emit(pos, "%s %s = %s;", t.declaredType(pos, v.typ), name, v.bare())
	return v.named(name)
}

func (t *translator) zero(pos token.Pos, typ types.Type) value {
	switch {
	case isA[*types.Signature](typ):
		panic(t.refusal(pos, "a function value cannot be nil on a card: declare it with := and its function"))
	case contains(typ, isThread):
		panic(t.refusal(pos, "only a launch makes a kernel.Thread: pass on the kernel's own"))
	case is(typ, types.IsBoolean):
		return t.literal(pos, typ, constant.MakeBool(false))
	case is(typ, types.IsNumeric):
		return t.literal(pos, typ, constant.MakeInt64(0))
	case isA[*types.Pointer](typ):
		return value{text: "((" + t.cType(pos, typ) + ")nullptr)", enclosed: true, typ: typ, firmness: fixed}
	}
	return value{text: t.cType(pos, typ) + "{}", typ: typ, firmness: fixed}
}

func (t *translator) integer(n int64) value {
	return t.literal(token.NoPos, intType, constant.MakeInt64(n))
}

// literal returns a constant, whose text has exactly the C++ type.
func (p *program) literal(pos token.Pos, typ types.Type, c constant.Value) value {
	typ = types.Default(typ)
	v, name := value{typ: typ, constant: c, firmness: fixed}, p.cType(pos, typ)
	switch {
	case c.Kind() == constant.Unknown:
		panic(p.brokenElsewhere(pos))
	case is(typ, types.IsBoolean):
		v.text = c.String()
	case is(typ, types.IsString):
		text := constant.StringVal(c)
		v.text, v.length = fmt.Sprintf("go::string{%s, %d}", quote(text), len(text)), int64(len(text))
	case is(typ, types.IsInteger):
		v.constant = constant.ToInt(c)
		n := exact(v.constant)
		v.span = interval{n, n}
		suffix, natural := map[string]string{"int32": "", "uint32": "u", "int64": "LL", "uint64": "ULL"}[name]
		switch {
		case !natural:
			v.text = fmt.Sprintf("%s(%v)", name, n)
		case n.Sign() < 0 && n.Cmp(rangeOf(typ).lo) == 0: // C++ has no literal for it
			v.text = fmt.Sprintf("-%v%s - 1", rangeOf(typ).hi, suffix)
		default:
			v.text = n.String() + suffix
		}
	case is(typ, types.IsFloat):
		v.text = floatLiteral(c, name == "float32")
		if _, whole := constant.Float32Val(constant.ToFloat(c)); whole {
			v.single = floatLiteral(c, true)
		}
	default:
		v.text = fmt.Sprintf("%s{%s, %s}", name, floatLiteral(constant.Real(c), name == "complex64"), floatLiteral(constant.Imag(c), name == "complex64"))
	}
	if strings.HasPrefix(v.text, "-") {
		v.text, v.enclosed = "("+v.text+")", true
	}
	return v
}

func floatLiteral(c constant.Value, single bool) string {
	f, _ := constant.Float64Val(constant.ToFloat(c))
	bits, suffix := 64, ""
	if single {
		narrow, _ := constant.Float32Val(constant.ToFloat(c))
		f, bits, suffix = float64(narrow), 32, "f"
	}
	if f == 0 { // a constant is never negative zero
		return "0.0" + suffix
	}
	text := strconv.FormatFloat(f, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + suffix
}
