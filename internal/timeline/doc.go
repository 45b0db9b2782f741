// Package timeline numbers the operations of a vendor's stream, finds out how far the device has
// got, and waits for it.
//
// # Numbers
//
// An operation is queued between [Timeline.Begin] and [Timeline.End], and [Timeline.Count] gives it
// the next number. A [Fence] is a timeline and a number, and has passed once the device is known to
// have finished that operation.
//
// An event after every launch would add half to its cost, so progress is read from the stream
// itself: when the stream is idle, every number has passed. That fails once later work keeps the
// stream busy. So whoever cares about a number says so with [Timeline.Want], and the next operation
// first records a checkpoint, which is a vendor's event that stands for all the numbers so far.
//
// Queueing blocks while the vendor's queue is full, with the timeline's lock held. No wait may
// depend on that lock, so a wait that must cover "all that is on the stream now", other code's work
// included, asks for a number that has not been given out yet. See [Timeline.Tail].
//
// # Waiting
//
// [Wait] spins briefly. If the last wait took only a few milliseconds, it dozes between polls for as
// long. Then it parks with a watch on its number. [Then] and [Notify] leave a watch with no goroutine
// behind it. Whoever learns that a number has passed fires its watches. Each device has one waiter, a
// goroutine that polls the timelines that have watches, at the pace of pace.go. For a wait that
// lasts, the waiter sets an alarm, through which the device itself ends the wait, and then polls only
// as a backstop.
//
// # Locks
//
// In the order in which they are taken:
//
//  1. alarm.mu, held by the thread that sleeps for an alarm. Only the timeline's release takes it too.
//  2. Timeline.mu, held while an operation is queued. It may be held for as long as a kernel runs,
//     so waits take it with their context, or only try it. No two are held at once.
//  3. Timeline.pollMu, held while the vendor is asked for progress. Waits only try it.
//  4. The leaves, under which neither the vendor nor a watch is called: waiter.mu, Device.mu,
//     callbacks.mu and AfterQueue.mu.
//
// A watch's function may run under 1 to 3, or on the vendor's callback thread. It takes only leaves,
// and hands anything else to a worker.
package timeline
