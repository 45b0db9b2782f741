//go:build !(linux && amd64)

package native

func (f *Func) callWords(w *Words) int { return f.invoke(w[:f.arity]) }
