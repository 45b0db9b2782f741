//go:build !(linux && amd64)

package native

import "github.com/ambi/ambi/internal/driver"

func (f *Func) callWords(w *driver.Words) int { return f.invoke(w[:f.arity]) }
