package timeline

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A simulation is one wait, on a machine whose sleeps and alarms are late.
type simulation struct {
	length, expected time.Duration
	oversleep        time.Duration
	alarmDelay       time.Duration // 0 if it can have no alarm
}

type outcome struct {
	late, spun, next time.Duration
	sleeps           int
}

func (s simulation) run() (o outcome) {
	const start, poll = time.Hour, 2 * time.Microsecond
	p, age := pace{start, s.expected}, spinLimit(s.expected)
	var backstop, unfinished time.Duration
	for age < s.length {
		unfinished = age
		if pause := p.pause(start+age, backstop); pause == 0 {
			age, o.spun = age+poll, o.spun+poll
		} else {
			age, o.sleeps = age+pause+s.oversleep, o.sleeps+1
		}
		if backstop != 0 {
			age = min(age, s.length+s.alarmDelay)
		} else if s.alarmDelay != 0 && !p.dozes(start+age) && p.wantsAlarm(start+age) {
			backstop = blockingBackstop
		}
	}
	o.late, o.next = age-s.length, forecast(age, unfinished)
	return o
}

func TestAWaitThatRepeatsItselfComesToEndOnTime(t *testing.T) {
	const us = time.Microsecond
	for _, length := range []time.Duration{450 * us, 1000 * us, 2700 * us, 5000 * us, longestForecast} {
		for _, oversleep := range []time.Duration{0, 50 * us, 90 * us} {
			for _, before := range []time.Duration{0, length / 2, length + 230*us, 3 * length, time.Second} {
				s := simulation{length, before, oversleep, 200 * us}
				for range 3 {
					s.expected = s.run().next
				}
				for off, latest := range map[time.Duration]time.Duration{-20 * us: 25 * us, 0: 2 * us, 20 * us: 2 * us, length / 100: 2 * us} {
					s.length = length + off
					o := s.run()
					assert.LessOrEqual(t, o.late, latest, "%+v", s)
					assert.LessOrEqual(t, o.sleeps, 24, "%+v", s)
					assert.LessOrEqual(t, o.spun, 2*mostMargin, "%+v", s)
				}
			}
		}
	}
}

func TestALongWaitWithAnAlarmIsHardlyPolled(t *testing.T) {
	for expected, most := range map[time.Duration]outcome{
		0: {sleeps: 9}, time.Second: {sleeps: 2},
		200 * time.Microsecond: {sleeps: 9, spun: leastMargin}, 5 * time.Millisecond: {sleeps: 9, spun: 2 * mostMargin},
	} {
		o := simulation{length: 200 * time.Millisecond, expected: expected, alarmDelay: 300 * time.Microsecond}.run()
		assert.LessOrEqual(t, o.sleeps, most.sleeps, "after %v", expected)
		assert.LessOrEqual(t, o.spun, most.spun, "after %v", expected)
	}
}

func TestADozeIsAboutAsPromptAsAnAlarm(t *testing.T) {
	for length := spinTime; length < 2*longestDoze; length += 50 * time.Microsecond {
		for _, expected := range []time.Duration{longestDoze, longestDoze + 1, longestForecast} {
			s := simulation{length: length, expected: expected, alarmDelay: 300 * time.Microsecond}
			assert.LessOrEqual(t, s.run().late, 400*time.Microsecond, "%+v", s)
		}
	}
}

func TestWithNoAlarmLatenessIsBounded(t *testing.T) {
	for length := time.Millisecond; length < time.Minute; length = length * 3 / 2 {
		assert.LessOrEqual(t, simulation{length: length}.run().late, min(length/10, longestPoll))
	}
}

func TestTheSpinCoversOnlyAShortForecast(t *testing.T) {
	assert.Equal(t, []time.Duration{spinTime, 250 * time.Microsecond, spinTime},
		[]time.Duration{spinLimit(0), spinLimit(200 * time.Microsecond), spinLimit(time.Millisecond)})
}

func TestHousekeepingAndBackstopsPollSlowly(t *testing.T) {
	assert.Equal(t, []time.Duration{200 * time.Microsecond, 5 * time.Millisecond, 100 * time.Millisecond},
		[]time.Duration{unhurriedPause(0), unhurriedPause(10 * time.Millisecond), unhurriedPause(time.Hour)})
	assert.Greater(t, min(callbackBackstop, blockingBackstop), longestPoll, "an alarm must save polls")

	var ws watches
	for _, since := range []time.Duration{time.Second, time.Minute} {
		ws.add(&watch{seq: 1, unhurried: true, since: since})
	}
	assert.Equal(t, time.Second, ws.unhurriedSince, "each new watch would start the polling afresh")
}
