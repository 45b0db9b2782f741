package timeline_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/driver"
	"github.com/ambi/ambi/internal/driver/drivertest"
	"github.com/ambi/ambi/internal/lifetime"
	"github.com/ambi/ambi/internal/timeline"
	"github.com/ambi/ambi/internal/timeline/timelinetest"
)

func blockingRig(t *testing.T) *timelinetest.Rig { return timelinetest.Over(t, drivertest.New(), true) }

func notified(fences ...timeline.Fence) <-chan error {
	result := make(chan error, 2)
	timeline.Notify(func(err error) { result <- err }, fences...)
	return result
}

func noNewGoroutines(t *testing.T, f func()) {
	t.Helper()
	before := runtime.NumGoroutine()
	f()
	assert.Less(t, runtime.NumGoroutine(), before+20)
}

func TestNoWaitDependsOnAFullQueue(t *testing.T) {
	for _, shared := range []bool{false, true} {
		fake := drivertest.New()
		fake.Depth = 4
		r := timelinetest.Over(t, fake, true)
		s, other := r.Timeline(timeline.Config{Shared: shared}), r.Timeline(plain)
		for range fake.Depth {
			r.Launch(s)
		}
		go r.Launch(s)
		r.Eventually("a launch was blocked", func() bool { return fake.Calls("Launch") == fake.Depth+1 })

		done := notified(s.Tail())
		assert.Equal(t, context.DeadlineExceeded, timeline.Wait(r.Soon(), s.Tail()))
		assert.Equal(t, context.DeadlineExceeded, s.Begin(r.Soon()))
		_, err := other.FollowContext(r.Soon(), s.Last())
		assert.Equal(t, context.DeadlineExceeded, err)

		elsewhere := notified(r.Launch(other))
		r.Eventually("another stream's wait ended", func() bool { fake.RunAll(other.Stream()); return len(elsewhere) > 0 })
		assert.Empty(t, done)
		r.Eventually("the wait ended", func() bool { fake.RunAll(s.Stream()); return len(done) > 0 })
		assert.NoError(t, <-done)
	}
}

func TestNotifyWaitsForEveryFenceWithNoGoroutine(t *testing.T) {
	r := timelinetest.New(t)
	a, b := r.Timeline(plain), r.Timeline(plain)
	first, second := r.Launch(a), r.Launch(b)
	var all []<-chan error
	noNewGoroutines(t, func() {
		for range 1000 {
			all = append(all, notified(first, second))
		}
	})
	later := notified(r.Launch(a), r.Launch(a))
	r.Finish(second)
	assert.Empty(t, all[0])
	r.Fake.Run(a.Stream(), 2)
	for _, done := range all {
		require.NoError(t, <-done)
	}
	assert.Empty(t, later)
	assert.NoError(t, <-notified(first, timeline.Fence{}))
}

func TestTheDeviceEndsALongWait(t *testing.T) {
	for alarm, blocks := range map[string]bool{"SyncEvent": true, "Callback": false} {
		fake := drivertest.New()
		r := timelinetest.Over(t, fake, blocks)
		*r.Driver = *driver.Wrap(driver.Complete(r.Driver.Device), func(call string, do func() error) error {
			if call == "QueryStream" || call == "QueryEvent" { // polling never sees the work end
				return nil
			}
			return do()
		})
		s := r.Timeline(plain)
		for round := 1; round <= 2; round++ {
			done := make(chan error)
			work := r.Launch(s)
			go func() { done <- timeline.Wait(t.Context(), work) }()
			r.Eventually("an alarm was set", func() bool { return fake.Calls(alarm) == round })
			r.Eventually("the work passed", func() bool { fake.RunAll(s.Stream()); return timeline.Passed(work) })
			require.NoError(t, <-done, alarm)
		}
	}
}

func TestAlarmsHoldFewThreadsAndTheRestArePolled(t *testing.T) {
	r := blockingRig(t)
	var work []timeline.Fence
	for range 20 {
		work = append(work, r.Launch(r.Timeline(plain)))
	}
	done := notified(work...)
	r.Eventually("alarms were set, and the rest polled", func() bool { return r.Fake.Calls("SyncEvent") >= 4 && r.Fake.Calls("QueryStream") > 400 })
	assert.Equal(t, 4, r.Fake.Calls("SyncEvent"))
	r.Eventually("the wait ended", func() bool {
		for _, f := range work {
			r.Fake.RunAll(timeline.Of(f).Stream())
		}
		return len(done) > 0
	})
}

func TestNoAlarmCallbackCouldHoldAStreamBehindAUsers(t *testing.T) {
	r := timelinetest.New(t)
	slow, s, shared := r.Timeline(plain), r.Timeline(plain), r.Timeline(timeline.Config{Shared: true})
	assert.Equal(t, context.DeadlineExceeded, timeline.Wait(r.Soon(), r.Launch(shared)))
	require.NoError(t, slow.Callback(func(error) {}))
	done := notified(r.Launch(s))
	queries := r.Fake.Calls("QueryStream")
	r.Eventually("it was polled for long", func() bool { return r.Fake.Calls("QueryStream") > queries+30 })
	assert.Equal(t, 1, r.Fake.Calls("Callback"))
	r.Fake.RunAll(s.Stream())
	assert.NoError(t, <-done)
	r.Finish(slow.Tail())
}

func TestCloseEndsUsersWaitsAndALossEndsAll(t *testing.T) {
	r := timelinetest.New(t)
	s := r.Timeline(plain)
	work := r.Launch(s)
	users, own := notified(work), make(chan error, 2)
	timeline.Then(func(err error) { own <- err }, work)
	go func() { own <- timeline.Settle(work) }()
	r.Life.BeginClose()
	assert.Equal(t, lifetime.ErrClosed, <-users)
	assert.Equal(t, lifetime.ErrClosed, timeline.Wait(t.Context(), work))
	_, err := s.Skip()
	assert.Equal(t, lifetime.ErrClosed, err)
	assert.Empty(t, own)

	broken := errors.New("a query failed")
	r.Fake.Fail(broken)
	for range 2 {
		err := <-own
		assert.True(t, errors.Is(err, driver.ErrDeviceLost) && errors.Is(err, broken), "%v", err)
	}
	r.Drain()
}

func TestDrainWaitsForWorkOnADeviceThatOnlyCountsAsLost(t *testing.T) {
	r := timelinetest.New(t)
	s := r.Timeline(plain)
	work := r.Launch(s)
	_ = r.Life.Observe(driver.ErrDeviceLost)
	drained := make(chan bool)
	go func() { r.Drain(); drained <- timeline.Passed(work) }()
	r.Eventually("it asked the vendor", func() bool { return r.Fake.Calls("QueryStream") > 1 })
	r.Fake.RunAll(s.Stream())
	assert.True(t, <-drained)
}

func TestAQueryDuringItsOwnersCaptureLosesNothing(t *testing.T) {
	r := timelinetest.New(t)
	work := r.Launch(r.Timeline(plain))
	r.Fake.Fail(driver.ErrCapturing)
	assert.False(t, polled(t, work))
	r.Fake.Fail(nil)
	r.Finish(work)
}

func TestNoAlarmCallbackGoesBehindLaterWork(t *testing.T) {
	r := timelinetest.New(t)
	s := r.Timeline(plain)
	work := r.Launch(s)
	s.Want(work.Seq)
	r.Launch(s)
	done := notified(work)
	r.Eventually("it was polled for long", func() bool { return r.Fake.Calls("QueryEvent") > 30 })
	assert.Zero(t, r.Fake.Calls("Callback"))
	r.Fake.Run(s.Stream(), 2)
	assert.NoError(t, <-done)
}

func TestADozingWaitEndsAsAParkedOneDoes(t *testing.T) {
	for _, shared := range []bool{false, true} {
		for _, want := range []error{nil, context.Canceled, lifetime.ErrClosed} {
			r := blockingRig(t)
			s := r.Timeline(timeline.Config{Shared: shared})
			ctx, cancel := context.WithCancel(t.Context())
			work, result := r.Launch(s), make(chan error, 1)
			s.ExpectADoze()
			go func() { result <- timeline.Wait(ctx, work) }()
			time.Sleep(time.Millisecond)
			switch {
			case want == nil:
				r.Eventually("the wait ended", func() bool { r.Fake.RunAll(s.Stream()); return len(result) > 0 })
			case errors.Is(want, context.Canceled):
				cancel()
			default:
				r.Life.BeginClose()
			}
			assert.Equal(t, want, <-result)
			cancel()
		}
	}
}
