package driver

import "sync/atomic"

// An Interceptor implements Device.Intercept for a backend that embeds it.
type Interceptor struct {
	ask atomic.Pointer[func(call string) error]
}

// Intercept has f asked before each call. A nil f ends that.
func (i *Interceptor) Intercept(f func(call string) error) {
	if f == nil {
		i.ask.Store(nil)
	} else {
		i.ask.Store(&f)
	}
}

// Injected returns the error that a call must fail with, if any.
func (i *Interceptor) Injected(call string) error {
	if f := i.ask.Load(); f != nil {
		return (*f)(call)
	}
	return nil
}
