// Package cl runs OpenCL C kernels from Go. It needs no cgo and no driver: the
// built-in device compiles kernels to vector code and runs them on every core.
//
//	dev, err := cl.Open()
//	saxpy, err := dev.BuildKernel(source)
//	x, err := cl.Upload(dev, xs)
//	y, err := cl.Upload(dev, ys)
//	done, err := dev.Queue().Launch(saxpy, cl.Global(len(ys)), y, x, 2.5)
//	err = done.Wait(ctx)
//
// # Commands and events
//
// A call that takes a [Queue] and returns an [Event] enqueues a command and
// does not wait for it. Its error means that the command was refused and
// nothing changed; a failure while running arrives through the event.
// [Queue.After] makes a command wait for events, [Queue.Into] collects events in
// an [EventList], and [Queue.WithContext] lets a context cancel commands.
//
// # Lifetimes
//
// Close may be called at any time and any number of times. Pending commands keep
// what they use, later calls give [ErrClosed], and the collector reclaims
// whatever is not closed. No slice that this package hands out ever dangles.
//
// Everything is safe for concurrent use.
package cl
