package trace

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Handle is what the recorder keeps of an object. Nil is an object that it never saw.
type Handle struct {
	ID   ID
	Kind Kind
	Size uint64

	flags      atomic.Uint64
	held       atomic.Bool // the recorder has a reference to this event
	lost       atomic.Bool // and the program has released that one too
	references int         // the program's; under the recorder's lock
	address    uintptr
	forgotten  bool // under the lock too
	*details        // nil for an event
}

type details struct {
	mu        sync.Mutex
	parent    *Handle
	text      string
	options   string            // of a program's last build
	constants map[uint32][]byte // that specialise a program's next build
	args      []Arg
	reachable []*Handle
	mappings  []mapping
	unfinished
	// Given is a queue's list of properties, as the program gave it.
	Given []uint64
}

// Arg is a kernel's argument.
type Arg struct {
	Memory *Handle
	Area   Area // zero for all of it
	// Native is the face's own name for the memory. Like the rest, it is kept only for a capture.
	Native any
	Value  []byte
	Local  uint64
}

// Identity returns the ID.
func (h *Handle) Identity() ID {
	if h == nil {
		return 0
	}
	return h.ID
}

// Properties returns the flags that the program gave; for an event, its queue's profiling bit.
func (h *Handle) Properties() uint64 { return h.flags.Load() }

// SetProperties turns a queue's flags on or off.
func (r *Recorder) SetProperties(queue *Handle, bits uint64, on bool) {
	if on {
		queue.flags.Or(bits)
	} else {
		queue.flags.And(^bits)
	}
	r.Put(&Properties{queue.ID, queue.Properties()})
}

// Held reports whether the driver's count for an event includes the recorder's reference.
func (h *Handle) Held() bool { return h != nil && h.held.Load() }

// SetArg follows an argument that the driver has accepted.
func (h *Handle) SetArg(index int, arg Arg) {
	if h == nil || h.Kind != Kernel {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if index >= len(h.args) {
		h.args = append(h.args, make([]Arg, index+1-len(h.args))...)
	}
	h.args[index] = arg
}

// remembered is how many released objects are kept, to catch a release too many.
const remembered = 1024

// handles finds objects by the addresses that a C program knows them by.
type handles struct {
	live     map[uintptr]*Handle
	recent   [256]atomic.Pointer[Handle] // some of those, to be found without the lock
	shared   allocations
	released [remembered]*Handle
	next     int
	blind    bool
}

// Created records a new object. Its address is zero if references are not counted.
func (r *Recorder) Created(address uintptr, parent *Handle, o Object) *Handle {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last++
	o.ID, o.Parent = r.last, parent.Identity()
	return r.adoptWith(address, o, &details{parent: parent, text: o.Text})
}

// Cloned records a copy of a kernel.
func (r *Recorder) Cloned(address uintptr, kernel *Handle, site int) *Handle {
	if kernel == nil {
		return r.Created(address, nil, Object{Kind: Kernel, Site: site})
	}
	clone := r.Created(address, kernel.parent, Object{Kind: Kernel, Site: site, Text: kernel.text})
	kernel.mu.Lock()
	defer kernel.mu.Unlock()
	clone.args, clone.reachable = slices.Clone(kernel.args), kernel.reachable
	return clone
}

// Built records a call that builds.
func (r *Recorder) Built(program *Handle, c Call, options string) {
	r.Put(&Build{c, program.Identity(), options})
	if program != nil {
		program.mu.Lock()
		defer program.mu.Unlock()
		program.options = options
		program.specialise()
	}
}

func (r *Recorder) adopt(address uintptr, event Object) *Handle {
	h := r.adoptWith(address, event, nil)
	h.held.Store(true)
	return h
}

func (r *Recorder) adoptWith(address uintptr, o Object, d *details) *Handle {
	h := &Handle{ID: o.ID, Kind: o.Kind, Size: o.Size, references: 1, address: address, details: d}
	h.flags.Store(o.Flags)
	if address != 0 {
		if old := r.handles.live[address]; old != nil {
			r.forget(old)
		}
		if r.handles.live[address] = h; h.Kind == Shared {
			r.handles.shared.add(h)
		}
	}
	putSpare(r, &r.spare.object, o)
	return h
}

func (r *Recorder) forget(h *Handle) {
	delete(r.handles.live, h.address)
	if h.forgotten = true; h.Kind == Shared {
		r.handles.shared.remove(h)
	}
	r.handles.slot(h.address).CompareAndSwap(h, nil)
	putSpare(r, &r.spare.forget, Forget{h.ID})
}

// Find returns the object at an address if it is of one of the kinds.
func (r *Recorder) Find(address uintptr, kinds ...Kind) *Handle {
	slot := r.handles.slot(address)
	h := slot.Load()
	if h == nil || h.address != address {
		r.mu.Lock()
		if h = r.handles.live[address]; h != nil {
			slot.Store(h)
		}
		r.mu.Unlock()
	}
	if h == nil || !slices.Contains(kinds, h.Kind) {
		return nil
	}
	return h
}

func (t *handles) slot(address uintptr) *atomic.Pointer[Handle] {
	return &t.recent[uint64(address)*0x9e3779b97f4a7c15>>56]
}

// Count records a retain or a release, which must not have reached the driver yet.
func (r *Recorder) Count(address uintptr, kinds []Kind, change Reference) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.handles
	h := t.live[address]
	if h == nil || !slices.Contains(kinds, h.Kind) {
		return
	}
	change.ID = h.ID
	putSpare(r, &r.spare.reference, change)
	switch h.references += change.Change; {
	case h.references < 0:
		h.lost.Store(true)
	case h.references == 0 && t.blind:
		r.forget(h)
	case h.references == 0:
		r.remember(h)
	}
}

func (r *Recorder) remember(h *Handle) {
	t := &r.handles
	if old := t.released[t.next]; old != nil && old != h && !old.forgotten && old.references <= 0 {
		r.forget(old)
	}
	t.released[t.next], t.next = h, (t.next+1)%remembered
}

// SeesAll reports whether nothing has Bypassed the recorder.
func (r *Recorder) SeesAll() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.handles.blind
}

// Bypassed says that the program can make objects and commands behind the recorder's back.
// Such an object may take a released one's address, so those are no longer remembered.
func (r *Recorder) Bypassed(function string) {
	r.Put(&Note{Text: "calls of the extension function " + function + " are not traced"})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handles.blind = true
	for range remembered {
		r.remember(nil)
	}
}
