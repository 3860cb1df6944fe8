package trace

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Enqueue is a command that the driver has accepted, as a face describes it.
// Its methods add to it, and Reset readies it for another.
type Enqueue struct {
	Command
	Blocked bool
	// Handle is that of the event, if the program has it and counts its references.
	Handle uintptr
	// Ticket is the recorder's own reference to the event, if there is one.
	Ticket Ticket
}

// Reset keeps the room of the lists.
func (e *Enqueue) Reset() {
	*e = Enqueue{Command: Command{After: e.After[:0], Accesses: e.Accesses[:0], Global: e.Global[:0], Local: e.Local[:0]}}
}

// Touch adds an access, unless the memory is unknown.
func (e *Enqueue) Touch(m *Handle, mode Mode, area Area) {
	if m == nil || area.Count() == 0 {
		return
	}
	e.Accesses = append(e.Accesses, Access{m.ID, mode, area})
	if e.Bytes = area.Count(); m.Kind == Image {
		e.Bytes *= m.Size
	}
}

// TouchAcross adds a copy between an image and the run of a buffer that holds as many bytes.
func (e *Enqueue) TouchAcross(image, buffer *Handle, imageMode Mode, pixels Area, offset uint64) {
	if e.Touch(image, imageMode, pixels); e.Bytes != 0 {
		e.Touch(buffer, Read+Write-imageMode, Span(offset, e.Bytes))
	}
}

// Launch adds a kernel's arguments and sizes.
func (e *Enqueue) Launch(kernel *Handle, global, local []uint64) {
	e.Global, e.Local = append(e.Global, global...), append(e.Local, local...)
	if kernel == nil {
		return
	}
	e.Kernel = kernel.ID
	kernel.mu.Lock()
	defer kernel.mu.Unlock()
	for i := range kernel.args {
		if arg := &kernel.args[i]; arg.Memory != nil {
			e.Accesses = append(e.Accesses, Access{arg.Memory.ID, Argument + Mode(i), arg.Area})
		}
	}
	for _, m := range kernel.reachable {
		e.Accesses = append(e.Accesses, Access{Memory: m.ID, Mode: Read})
	}
}

type mapping struct {
	pointer uintptr
	mode    Mode
	area    Area
}

// Map adds the access of a mapping, and keeps it for Unmap.
func (e *Enqueue) Map(m *Handle, pointer uintptr, flags uint64, area Area) {
	if m == nil {
		return
	}
	mode := Read
	if flags&^driver.MAP_READ != 0 {
		mode = Write
	}
	e.Touch(m, mode, area)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mappings = append(m.mappings, mapping{pointer, mode, area})
}

// Unmap adds the access that stores a mapping, if it was for writing.
func (e *Enqueue) Unmap(m *Handle, pointer uintptr) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.mappings, func(other mapping) bool { return other.pointer == pointer }); i >= 0 {
		if m.mappings[i].mode == Write {
			e.Touch(m, Write, m.mappings[i].area)
		}
		m.mappings = slices.Delete(m.mappings, i, i+1)
	}
}

// Enqueued records a command and gives it its ID. It does not call the driver, but leaves that to Tend.
func (r *Recorder) Enqueued(queue *Handle, e *Enqueue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last++
	e.ID, e.Queue = r.last, queue.ID
	r.out.put(&e.Command)
	// The program will hear from a function of its own by means that we cannot see.
	if e.Blocked || e.Type == driver.COMMAND_NATIVE_KERNEL {
		putSpare(r, &r.spare.observed, Observed{e.ID})
	}
	var event *Handle
	if e.Handle != 0 {
		event = r.adopt(e.Handle, Object{ID: e.ID, Kind: Event, Site: e.Site, Flags: queue.Properties() & driver.QUEUE_PROFILING_ENABLE})
	}
	if e.Ticket != nil {
		r.await(queue, pending{e.ID, e.Ticket, event})
	} else {
		putSpare(r, &r.spare.done, Done{ID: e.ID})
	}
}
