package sched

import (
	"os"
	"runtime"
	"time"
)

// To the Go runtime a kernel is a system call. Its monitor thread takes the processor from a goroutine in
// one if no processor is idle, or if the goroutine has not yielded for 10 ms. After that it wakes every
// 70 µs for a while, each time holding up a thread that all the others then wait for. These avoid both causes.

// SpareProcessor gives the Go runtime one processor more than it has cores, unless
// $GOMAXPROCS says how many. Only a program should call it, and not a library within another's.
func SpareProcessor() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

const maxStint = 5 * time.Millisecond

// A stint is the time for which a goroutine has gone from one piece of work to the next without a rest.
type stint struct{ began, latest int64 }

// yieldIfDue follows a piece of work that began at start.
func (s *stint) yieldIfDue(start int64) {
	if start-s.latest > int64(maxSpin) {
		s.began = start
	}
	if s.latest = Now(); s.latest-s.began > int64(maxStint) {
		runtime.Gosched()
		s.began = Now()
	}
}
