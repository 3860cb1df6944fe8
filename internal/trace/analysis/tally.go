package analysis

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Tally sums the calls or commands of one name.
type Tally struct {
	Name         string
	Count        int
	Total, Worst int64
	Bytes        uint64
	Site         *Site // of the first that failed
	Kernel       bool
	// Sizes has a kernel's first few different work sizes, and then an ellipsis.
	Sizes []string

	lastGlobal, lastLocal []uint64
	// Durations are counted by their leading bits, which bounds the memory and leaves the median within 0.1%.
	histogram map[int64]bucket
}

type bucket struct {
	count  int
	latest int64
}

const leadingBits, maxSizes = 11, 3

func (t *Tally) add(duration int64) {
	t.Count++
	t.Total += duration
	t.Worst = max(t.Worst, duration)
	if t.histogram == nil {
		t.histogram = map[int64]bucket{}
	}
	dropped := max(bits.Len64(uint64(duration))-leadingBits, 0)
	key := duration >> dropped << dropped
	t.histogram[key] = bucket{t.histogram[key].count + 1, duration}
}

// Median is the middle duration, or the lower of the middle two.
func (t *Tally) Median() int64 {
	seen := 0
	for _, key := range slices.Sorted(maps.Keys(t.histogram)) {
		if seen += t.histogram[key].count; 2*seen >= t.Count {
			return t.histogram[key].latest
		}
	}
	return 0
}

func (t *Tally) addSizes(global, local []uint64) {
	if len(t.Sizes) > maxSizes || slices.Equal(global, t.lastGlobal) && slices.Equal(local, t.lastLocal) {
		return
	}
	t.lastGlobal, t.lastLocal = global, local
	text := product(global)
	if len(local) > 0 {
		text += "/" + product(local)
	}
	switch {
	case slices.Contains(t.Sizes, text):
	case len(t.Sizes) == maxSizes:
		t.Sizes = append(t.Sizes, "...")
	default:
		t.Sizes = append(t.Sizes, text)
	}
}

func product(sizes []uint64) string {
	words := make([]string, len(sizes))
	for i, size := range sizes {
		words[i] = strconv.FormatUint(size, 10)
	}
	return strings.Join(words, "x")
}

type tallies map[string]*Tally

func (ts *tallies) get(name string) *Tally {
	if *ts == nil {
		*ts = tallies{}
	}
	t := (*ts)[name]
	if t == nil {
		t = &Tally{Name: name}
		(*ts)[name] = t
	}
	return t
}

func (ts tallies) sorted() []*Tally {
	return slices.SortedFunc(maps.Values(ts), func(a, b *Tally) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
}

func failure(code int32) string {
	if code == 0 {
		return ""
	}
	return driver.Code(code).Error()
}

// A path is a chain of commands, held by its last. A long one folds its beginning into totals.
type path struct {
	before *path
	name   string
	length int64 // of the whole chain
	depth  int
	folded tallies // if not nil, the whole chain
}

const maxDepth = 4096

func (p *path) total() int64 {
	if p == nil {
		return 0
	}
	return p.length
}

func longer(a, b *path) *path {
	if b.total() > a.total() {
		return b
	}
	return a
}

func (p *path) then(name string, duration int64) *path {
	if p == nil {
		return &path{name: name, length: duration}
	}
	if p.depth == maxDepth {
		p.folded, p.before, p.depth = p.totals(), nil, 0
	}
	return &path{before: p, name: name, length: p.length + duration, depth: p.depth + 1}
}

func (p *path) totals() (sums tallies) {
	add := func(name string, count int, total int64) {
		t := sums.get(name)
		t.Count, t.Total = t.Count+count, t.Total+total
	}
	for ; p != nil && p.folded == nil; p = p.before {
		add(p.name, 1, p.length-p.before.total())
	}
	if p != nil {
		for name, t := range p.folded {
			add(name, t.Count, t.Total)
		}
	}
	return sums
}
