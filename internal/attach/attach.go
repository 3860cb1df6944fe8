// Package attach joins package cl to the packages below it, without their exporting
// what the others need. Each sets its own variables when it is initialised.
package attach

import "github.com/trefoil-cl/trefoil/internal/driver"

// Platforms loads the installed drivers, and says what is wrong with any that it
// leaves out. It is nil unless the program imports cl/installed.
var Platforms func() ([]driver.Platform, error)

// Installed is a context or an event of an installed driver.
type Installed interface {
	// Device is the one that the object belongs to.
	Device() driver.Device
}

// Face is what cl/installed and cl/array may do with the objects of package cl, whose types this package cannot name.
type Face interface {
	// With calls f on the driver's object behind a *Device, *Program, *Queue or Memory, which stays open meanwhile.
	With(op string, object any, f func(driver.Object) error) error
	// Open returns a *Device that takes over a context.
	Open(platform driver.Platform, device driver.Device, context driver.Context) (any, error)
	// Adopt makes a zero *Buffer take over memory of so many bytes.
	Adopt(buffer any, mem driver.Mem, size uint64) error
	// Event returns the Event for a driver's.
	Event(event driver.Event) any
	// Enqueue returns the Event of a command that f enqueues through a *Queue's view, on a []Memory.
	Enqueue(op string, queue, memories any, f func(driver.Queue, []driver.Mem, driver.Order) (driver.Event, error)) (any, error)
}

// CL is set by package cl.
var CL Face
