package trace

import (
	"os"
	"sync"
	"time"
)

// Recorder writes one process's trace. It is safe for concurrent use, and holds
// no lock that recording needs while it calls a driver, which may call the program back.
type Recorder struct {
	mu      sync.Mutex
	out     *writer
	path    string
	last    ID
	names   map[string]int
	sites   int
	handles handles
	capture captureRequest
	reaper
	// These are written often, and would otherwise escape to the heap.
	spare struct {
		call      Call
		object    Object
		reference Reference
		forget    Forget
		wait      Wait
		waited    Waited
		observed  Observed
		done      Done
	}
}

// Start begins a trace at path or, if that is taken, at another name of its [Family].
// Time zero is now. If the objects are managed, they are not counted.
func Start(path string, managed bool) (*Recorder, error) {
	capture, err := parseCapture(os.Getenv(CaptureVariable))
	if err != nil {
		return nil, err
	}
	hostName, _ := os.Hostname() // it is only a label
	process := &Process{os.Getpid(), hostName, os.Args, rank(), time.Now().UnixNano(), managed}
	file, err := create(Ranked(path))
	if err != nil {
		return nil, err
	}
	r := &Recorder{path: file.Name(), last: HostMemory, names: map[string]int{}, capture: capture}
	r.handles.live, r.handles.shared.blocks = map[uintptr]*Handle{}, map[block][]*Handle{}
	if r.out, err = newWriter(file); err != nil {
		file.Close()
		return nil, err
	}
	r.out.put(process)
	return r, nil
}

// Put writes a record that needs nothing else done.
func (r *Recorder) Put(record Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.put(record)
}

// Name returns the number of a function's name.
func (r *Recorder) Name(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names[text] == 0 {
		r.names[text] = len(r.names) + 1
		r.out.put(&Name{text})
	}
	return r.names[text]
}

// Site numbers a new site.
func (r *Recorder) Site(s Site) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.put(&s)
	r.sites++
	return r.sites
}

func putSpare[T any, P interface {
	*T
	Record
}](r *Recorder, spare P, value T) {
	*spare = value
	r.out.put(spare)
}

// Call records a call that is neither a command nor a build.
func (r *Recorder) Call(c Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	putSpare(r, &r.spare.call, c)
}

// Observe records that the program knows, or will be told, of a command's end.
func (r *Recorder) Observe(id ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	putSpare(r, &r.spare.observed, Observed{id})
}

// BeginWait records a call that is about to block.
func (r *Recorder) BeginWait(w Wait) ID {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last++
	w.ID = r.last
	putSpare(r, &r.spare.wait, w)
	return w.ID
}

// EndWait records that it has returned, and collects the times of what has ended.
func (r *Recorder) EndWait(w Waited) {
	r.mu.Lock()
	putSpare(r, &r.spare.waited, w)
	r.mu.Unlock()
	r.Reap()
}
