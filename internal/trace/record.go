// Package trace records what a program asks of OpenCL, and defines the file that holds it.
//
// A [Recorder] runs inside the program and only writes down facts. Package
// analysis draws the conclusions, later or in another process, so that they
// cost the program nothing and survive its crash.
//
// A file is a line with the format's name and version, and then records: a tag
// byte, a length, and the fields, all numbers being varints. A zero tag ends it.
// A reader skips the tags and trailing fields that it does not know, so adding
// either needs no new version. Times are nanoseconds since the Process began its trace.
package trace

// ID names an object, a command or a wait within one file. Zero is one that the recorder did not see made.
type ID uint64

// Record is one of the structs of this file.
type Record interface {
	// fields passes each field to c, in the order of the format, and returns the tag.
	fields(c *codec) byte
}

// blank makes a record for each tag.
var blank = [...]func() Record{
	1: fresh[Process], 2: fresh[Name], 3: fresh[Site], 4: fresh[Call], 5: fresh[Object], 6: fresh[Reference],
	7: fresh[Forget], 8: fresh[Build], 9: fresh[Command], 10: fresh[Done], 11: fresh[Wait], 12: fresh[Waited],
	13: fresh[Observed], 14: fresh[Signal], 15: fresh[Exit], 16: fresh[Note], 17: fresh[Properties],
}

func fresh[T any, P interface {
	*T
	Record
}]() Record {
	return P(new(T))
}

// Process is the first record.
type Process struct {
	PID     int
	Host    string
	Args    []string
	Rank    int   // in an MPI job, or -1
	Began   int64 // in nanoseconds since 1970
	Managed bool  // a collector frees the objects, and the exit goes unrecorded
}

func (r *Process) fields(c *codec) byte {
	number(c, &r.PID)
	c.text(&r.Host)
	for i := range list(c, &r.Args) {
		c.text(&r.Args[i])
	}
	number(c, &r.Rank)
	number(c, &r.Began)
	c.flag(&r.Managed)
	return 1
}

// Name gives the next number, from 1, to the name of a function.
type Name struct{ Text string }

func (r *Name) fields(c *codec) byte {
	c.text(&r.Text)
	return 2
}

// Site gives the next number, from 1, to a place in the program: a line, or a return address in a module.
type Site struct {
	Function, File string
	Line           int
	Module         string
	Address        uint64 // as the module's own tables count
	Modified       int64  // the module's time, in seconds since 1970
}

func (r *Site) fields(c *codec) byte {
	c.text(&r.Function)
	c.text(&r.File)
	number(c, &r.Line)
	c.text(&r.Module)
	number(c, &r.Address)
	number(c, &r.Modified)
	return 3
}

// Call is a call that has returned.
type Call struct {
	Name, Site, Thread int
	Begin, Duration    int64
	Code               int32 // OpenCL's
}

func (r *Call) fields(c *codec) byte {
	number(c, &r.Name)
	number(c, &r.Site)
	number(c, &r.Thread)
	number(c, &r.Begin)
	number(c, &r.Duration)
	number(c, &r.Code)
	return 4
}

// Kind is a kind of object.
type Kind uint8

// The kinds.
const (
	Context Kind = iota
	Queue
	Buffer
	Image
	Sampler
	Program
	Kernel
	Event
	UserEvent
	Pipe
	Shared // an allocation of shared virtual memory
)

// Object is a new object, of which the program holds one reference.
type Object struct {
	ID   ID
	Kind Kind
	Site int
	// Parent is the buffer or shared memory that a buffer lies in, or a kernel's program.
	Parent       ID
	Flags        uint64 // a queue's properties as the program gave them, or the flags of memory
	Offset, Size uint64 // of a buffer; an image's Size is that of a pixel
	// Text is a queue's device, a program's source, or a kernel's name.
	Text string
}

func (r *Object) fields(c *codec) byte {
	number(c, &r.ID)
	number(c, &r.Kind)
	number(c, &r.Site)
	number(c, &r.Parent)
	number(c, &r.Flags)
	number(c, &r.Offset)
	number(c, &r.Size)
	c.text(&r.Text)
	return 5
}

// Reference is a retain or a release.
type Reference struct {
	ID           ID
	Site, Change int
	Enqueued     bool // it is a command that frees shared memory
}

func (r *Reference) fields(c *codec) byte {
	number(c, &r.ID)
	number(c, &r.Site)
	number(c, &r.Change)
	c.flag(&r.Enqueued)
	return 6
}

// Forget says that no Reference will name a released object again.
type Forget struct{ ID ID }

func (r *Forget) fields(c *codec) byte {
	number(c, &r.ID)
	return 7
}

// Build is a call that builds, compiles or links.
type Build struct {
	Call
	Program ID
	Options string
}

func (r *Build) fields(c *codec) byte {
	r.Call.fields(c)
	number(c, &r.Program)
	c.text(&r.Options)
	return 8
}

// Command is a call that enqueued something. Its event has the same ID.
type Command struct {
	Call
	ID, Queue ID
	Type      uint32 // a COMMAND_ constant, or zero
	After     []ID
	Accesses  []Access
	Bytes     uint64 // that it moves

	Kernel        ID
	Global, Local []uint64
}

func (r *Command) fields(c *codec) byte {
	r.Call.fields(c)
	number(c, &r.ID)
	number(c, &r.Queue)
	number(c, &r.Type)
	numbers(c, &r.After)
	for i := range list(c, &r.Accesses) {
		r.Accesses[i].fields(c)
	}
	number(c, &r.Bytes)
	number(c, &r.Kernel)
	numbers(c, &r.Global)
	numbers(c, &r.Local)
	return 9
}

// Done is the end of a command, with the device's own times if it gave any.
type Done struct {
	ID      ID
	Status  int32
	Queued  uint64 // given now and then, to relate the clocks
	Started uint64
	Length  int64
}

func (r *Done) fields(c *codec) byte {
	number(c, &r.ID)
	number(c, &r.Status)
	number(c, &r.Queued)
	number(c, &r.Started)
	number(c, &r.Length)
	return 10
}

// Wait is the start of a call that blocks.
type Wait struct {
	Call
	ID    ID
	After []ID
	Queue ID   // of a blocking command, or the one to finish
	All   bool // it waits for the whole queue
}

func (r *Wait) fields(c *codec) byte {
	r.Call.fields(c)
	number(c, &r.ID)
	numbers(c, &r.After)
	number(c, &r.Queue)
	c.flag(&r.All)
	return 11
}

// Waited is the end of a Wait.
type Waited struct {
	ID       ID
	Duration int64
	Met      bool // what it waited for has ended
}

func (r *Waited) fields(c *codec) byte {
	number(c, &r.ID)
	number(c, &r.Duration)
	c.flag(&r.Met)
	return 12
}

// Observed says that the program has seen a command end, or has arranged to be told.
type Observed struct{ ID ID }

func (r *Observed) fields(c *codec) byte {
	number(c, &r.ID)
	return 13
}

// Signal is the setting of a user event.
type Signal struct{ ID ID }

func (r *Signal) fields(c *codec) byte {
	number(c, &r.ID)
	return 14
}

// Exit says that the process has begun an orderly exit. Its destructors may add more records.
type Exit struct{}

func (*Exit) fields(*codec) byte { return 15 }

// Note is something that the recorder has to tell the reader.
type Note struct {
	Text    string
	Capture bool // it gives the outcome of one
}

func (r *Note) fields(c *codec) byte {
	c.text(&r.Text)
	c.flag(&r.Capture)
	return 16
}

// Properties is a change to a queue's flags.
type Properties struct {
	Queue ID
	Flags uint64
}

func (r *Properties) fields(c *codec) byte {
	number(c, &r.Queue)
	number(c, &r.Flags)
	return 17
}
