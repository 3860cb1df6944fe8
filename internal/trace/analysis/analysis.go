// Package analysis turns traces into statistics, a timeline and findings.
//
// It reads each file once, and keeps only the objects that are alive and the
// commands that the program does not yet know to have ended.
package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

// Result is what a set of traces shows. Times are in nanoseconds.
type Result struct {
	Processes []*Process
	// Commands has the kernels and the other commands, the longest first.
	Commands []*Tally
	// Blocked and Failed count calls by name, and Builds by site.
	Blocked, Failed, Builds []*Tally
	Findings                []*Finding
	Notes                   []string
	// Captures counts the launches that were saved, or could not be.
	Captures int
	// Damaged says that a trace could not be read to its end.
	Damaged bool

	commands, blocked, failed, builds tallies
}

// Process is one trace.
type Process struct {
	trace.Process
	Label string
	// Tracks names the rows of the timeline.
	Tracks   []string
	Commands int
	Elapsed  int64
	// Path is the longest chain of commands that had to follow one another, by name.
	Path []*Tally
}

// Span is a call or a command on the timeline, with times from its process's start.
type Span struct {
	Process, Track  int
	Name            string
	Start, Duration int64
	Site            *Site
	Failure         string
	// After lists the commands in a command's wait list.
	After []Link
}

// Link is the start of a dependency's arrow.
type Link struct {
	Track           int
	Start, Duration int64
}

// Options say what the caller wants besides the Result.
type Options struct {
	// Span receives the timeline, in no particular order.
	Span func(*Process, *Span)
	// Running says that the processes have not ended.
	Running bool
}

// Files analyses the traces at some paths together.
func Files(paths []string, options Options) (*Result, error) {
	result, lines := new(Result), lineTables{}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		err = result.add(file, lines, options)
		file.Close()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	result.Commands, result.Blocked = result.commands.sorted(), result.blocked.sorted()
	result.Failed, result.Builds = result.failed.sorted(), result.builds.sorted()
	return result, nil
}

// A reading is the state of one trace's analysis.
type reading struct {
	*Result
	Options
	process *Process
	index   int
	lines   lineTables
	exited  bool

	names    []string
	sites    []*Site
	threads  map[int]*lanes
	objects  map[trace.ID]*object
	findings map[findingKey]*Finding
	graph
}

func (result *Result) add(file io.Reader, lines lineTables, options Options) error {
	r := &reading{
		Result: result, Options: options, process: &Process{Label: "a process"}, index: len(result.Processes), lines: lines,
		threads: map[int]*lanes{}, objects: map[trace.ID]*object{}, findings: map[findingKey]*Finding{},
		graph: graph{nodes: map[trace.ID]*node{}, waits: map[trace.ID]*wait{}},
	}
	r.objects[trace.HostMemory] = &object{Object: trace.Object{ID: trace.HostMemory}}
	for record, err := range trace.Records(file) {
		if errors.Is(err, trace.ErrDamaged) {
			r.exited, r.Damaged = false, true
			r.note("the trace is damaged or cut short; this covers its beginning")
		} else if err != nil {
			return err
		} else {
			r.take(record)
		}
	}
	r.findHangs()
	if r.exited {
		r.findLeaks()
	} else if !r.process.Managed && !r.Running {
		r.note("the process did not exit normally, so leaks were not looked for")
	}
	r.process.Path = r.longest.totals().sorted()
	r.Processes = append(r.Processes, r.process)
	return nil
}

func (r *reading) take(record trace.Record) {
	switch record := record.(type) {
	case *trace.Process:
		r.process.Process, r.process.Label = *record, label(record)
	case *trace.Name:
		r.names = append(r.names, record.Text)
	case *trace.Site:
		r.sites = append(r.sites, &Site{Site: *record, lines: r.lines})
	case *trace.Call:
		r.call(record)
	case *trace.Build:
		r.build(record)
	case *trace.Object:
		r.create(record)
	case *trace.Reference:
		r.count(record)
	case *trace.Forget:
		delete(r.objects, record.ID)
	case *trace.Command:
		r.call(&record.Call)
		r.enqueue(record)
	case *trace.Done:
		r.end(record)
	case *trace.Signal:
		r.signal(r.nodes[record.ID])
	case *trace.Observed:
		r.learn(r.nodes[record.ID])
	case *trace.Wait:
		r.beginWait(record)
	case *trace.Waited:
		r.endWait(record)
	case *trace.Properties:
		if q := r.queueOf(record.Queue); q != nil {
			q.Flags = record.Flags
		}
	case *trace.Exit:
		r.exited = true
	case *trace.Note:
		r.note(record.Text)
		if record.Capture {
			r.Captures++
		}
	}
}

func label(p *trace.Process) string {
	name := "process"
	if len(p.Args) > 0 {
		name = filepath.Base(p.Args[0])
	}
	if p.Rank >= 0 {
		return fmt.Sprintf("%s (rank %d)", name, p.Rank)
	}
	return fmt.Sprintf("%s (pid %d)", name, p.PID)
}

func (r *reading) note(text string) {
	if text = r.process.Label + ": " + text; !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

func numbered[T any](list []T, number int, otherwise T) T {
	if number < 1 || number > len(list) {
		return otherwise
	}
	return list[number-1]
}

func (r *reading) name(number int) string { return numbered(r.names, number, "?") }
func (r *reading) site(number int) *Site  { return numbered(r.sites, number, nil) }

func (r *reading) call(c *trace.Call) {
	s := Span{Name: r.name(c.Name), Start: c.Begin, Duration: c.Duration, Site: r.site(c.Site), Failure: failure(c.Code)}
	s.Track = r.place(r.hostLanes(c.Thread), s.Start, s.Duration)
	if c.Code != 0 {
		r.fail(s.Name, c.Code, s.Site)
	}
	r.emit(s)
}

func (r *reading) fail(name string, code int32, site *Site) {
	t := r.failed.get(name + ": " + failure(code))
	t.Site = cmp.Or(t.Site, site)
	t.add(0)
}

func (r *reading) build(b *trace.Build) {
	r.call(&b.Call)
	r.builds.get(r.name(b.Name) + " at " + r.site(b.Site).String()).add(b.Duration)
	if program := r.objects[b.Program]; program != nil {
		program.options, program.uses = b.Options, nil
	}
}
