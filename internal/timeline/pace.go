package timeline

import "time"

// This file decides when to ask the vendor whether a wait is over. Each question costs CPU time, and
// each pause between two can make the wait late.
//
// A wait first spins. It is then polled, with pauses that are a share of its age, until an alarm is
// worth setting. An alarm costs little CPU, and goes off 0.1 to 0.3 ms late, which matters to a
// kernel of a few milliseconds. Programs repeat themselves, so a wait is expected to take as long as
// the stream's last one did, and is polled without a pause around that moment.
const (
	spinTime     = 120 * time.Microsecond
	longestSpin  = 400 * time.Microsecond
	shortestPoll = 10 * time.Microsecond
	// alarmAfter is the age at which a wait gets an alarm.
	alarmAfter = 500 * time.Microsecond
	// longestPoll bounds the lateness of a wait that can have no alarm.
	longestPoll = 8 * time.Millisecond
	// The pauses stop from a margin before a wait's expected end to a margin after. A sleep can last
	// that much too long, and a kernel's time varies by a few hundredths.
	leastMargin, mostMargin = 100 * time.Microsecond, 250 * time.Microsecond
	// longestDoze is the longest wait for which polling alone is about as prompt as an alarm.
	longestDoze = 4 * time.Millisecond
	// longestForecast is the longest wait to which an alarm's lateness matters.
	longestForecast = 20 * time.Millisecond
)

var epoch = time.Now()

// now reads the monotonic clock alone, which is half the cost of time.Now.
func now() time.Duration { return time.Since(epoch) }

// spinLimit spins through a wait that is expected to end soon after the usual spin would.
func spinLimit(expected time.Duration) time.Duration {
	if limit := expected + expected/4; limit <= longestSpin {
		return max(limit, spinTime)
	}
	return spinTime
}

// A pace is what the polling of a wait depends on.
type pace struct{ since, expected time.Duration }

func (p pace) margin() time.Duration { return min(max(p.expected/16, leastMargin), mostMargin) }

// dozes reports whether the wait is still its caller's to poll.
func (p pace) dozes(now time.Duration) bool {
	return p.expected > 0 && p.expected <= longestDoze && now-p.since < p.expected+p.margin()
}

func (p pace) wantsAlarm(now time.Duration) bool {
	return now-p.since >= alarmAfter || p.expected > longestForecast
}

// pause returns the time until the next poll. backstop is that time for a wait whose alarm is set,
// and is otherwise 0.
func (p pace) pause(now, backstop time.Duration) time.Duration {
	age, pause := now-p.since, backstop
	switch {
	case backstop != 0:
	case age >= alarmAfter:
		pause = min(age/10, longestPoll)
	case p.expected >= 4*alarmAfter: // it is unlikely to end this early
		pause = min(age, alarmAfter-age)
	default:
		pause = min(age/4, alarmAfter-age)
	}
	if p.expected > 0 && p.expected <= longestForecast {
		if left, margin := p.expected-age, p.margin(); left > margin {
			pause = min(pause, left-max(left/4, margin))
		} else if -left < margin {
			return 0
		}
	}
	return max(pause, shortestPoll)
}

// forecast returns what to expect after a wait that took so long, and whose work was last seen
// unfinished at that age. If a wait's own lateness counted, the next would be as late again.
func forecast(took, unfinished time.Duration) time.Duration {
	return min(max(unfinished, took-mostMargin), took)
}

// unhurriedPause is pause for a timeline that only housekeeping is watching.
func unhurriedPause(age time.Duration) time.Duration {
	return min(max(age/2, 200*time.Microsecond), 100*time.Millisecond)
}
