// Package installed adds the machine's OpenCL platforms to package cl, without
// cgo. A program that imports it opens a GPU by default, where there is one:
//
//	import _ "github.com/trefoil-cl/trefoil/cl/installed"
//
// Importing it makes a program dynamically linked, but loads no driver until a
// device is looked for. Its functions lead to and from OpenCL's own handles, for
// libraries such as CLBlast. docs/devices.md is the manual.
package installed

// Drivers disagree about failure, user events and callbacks, and several crash or
// hang on them. So a driver is shown none of those. A command passes two stages:
//
//  1. Admission, a task of package sched, waits until the command's dependencies
//     have been admitted. User events, Go functions, failure and cancellation act
//     here. With nothing in the way, which is usual, it happens within the enqueue.
//  2. The driver runs it, ordered by its own queues and events. It is then in
//     flight, and nothing on the host can hold it up.
//
// Go functions and staged transfers are hosted: they run within the first stage.
