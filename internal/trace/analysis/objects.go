package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

type object struct {
	trace.Object
	site       *Site
	parent     *object
	references int
	changes    []change // in order of first appearance

	options  string           // a program's
	uses     map[string][]use // a program's kernels' arguments, once they are needed
	accesses []*access        // to memory, that may yet race
	queue    *queue
}

// A change is the retains, or the releases, at one site.
type change struct {
	site      *Site
	by, times int
}

func (r *reading) create(record *trace.Object) {
	o := &object{Object: *record, site: r.site(record.Site), parent: r.objects[record.Parent], references: 1}
	switch o.Kind {
	case trace.Queue:
		o.queue = r.newQueue(o)
	case trace.UserEvent:
		r.newUserEvent(o)
	}
	r.objects[o.ID] = o
}

var kindNames = []string{"context", "queue", "buffer", "image", "sampler", "program", "kernel", "event", "user event", "pipe"}

func (o *object) String() string {
	switch {
	case o.ID == trace.HostMemory:
		return "host memory"
	case o.Kind == trace.Kernel:
		return "kernel " + o.Text
	case o.Kind == trace.Buffer:
		return fmt.Sprintf("a buffer of %d bytes", o.Size)
	case o.Kind == trace.Shared:
		return fmt.Sprintf("shared memory of %d bytes", o.Size)
	case o.Kind == trace.Image || o.Kind == trace.Event:
		return "an " + kindNames[o.Kind]
	}
	return "a " + numbered(kindNames, int(o.Kind)+1, "thing")
}

func (r *reading) count(record *trace.Reference) {
	o, site := r.objects[record.ID], r.site(record.Site)
	if o == nil {
		return
	}
	if o.references += record.Change; o.references < 0 && record.Change < 0 {
		r.find(findingKey{"release", site, o.site}, func() (string, []Step) {
			return o.String() + " was released more often than it was retained", append(o.history(), Step{"released once too often", site})
		})
		return
	}
	if o.Kind == trace.Shared && !record.Enqueued {
		r.findUnfinishedUse(o, site)
	}
	at := slices.IndexFunc(o.changes, func(c change) bool { return c.site == site && c.by == record.Change })
	if at < 0 {
		at, o.changes = len(o.changes), append(o.changes, change{site, record.Change, 0})
	}
	o.changes[at].times++
}

func (o *object) history() []Step {
	steps := []Step{{"made", o.site}}
	for _, c := range o.changes {
		text := "retained"
		if c.by < 0 {
			text = "released"
		}
		if c.times > 1 {
			text += fmt.Sprintf(" %d times", c.times)
		}
		steps = append(steps, Step{text, c.site})
	}
	return steps
}

func (r *reading) findLeaks() {
	for _, o := range slices.SortedFunc(maps.Values(r.objects), func(a, b *object) int { return cmp.Compare(a.ID, b.ID) }) {
		if o.references > 0 {
			r.find(findingKey{"leak", o.site, nil}, func() (string, []Step) {
				return fmt.Sprintf("%v was never freed; its reference count ends at %d", o, o.references), o.history()
			})
		}
	}
}
