//go:build !linux

package sys

import (
	"sync"
	"time"
)

// A Sleeper sleeps, and can be woken early. One goroutine sleeps at a time.
type Sleeper struct {
	once  sync.Once
	woken chan struct{}
}

func (s *Sleeper) channel() chan struct{} {
	s.once.Do(func() { s.woken = make(chan struct{}, 1) })
	return s.woken
}

// Sleep returns after d, or at once if Wake has been called since the last Sleep.
func (s *Sleeper) Sleep(d time.Duration) {
	select {
	case <-s.channel():
	case <-time.After(d):
	}
}

// Wake ends the current sleep, or else the next.
func (s *Sleeper) Wake() {
	select {
	case s.channel() <- struct{}{}:
	default:
	}
}
