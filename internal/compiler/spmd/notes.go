package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Note says why a source line is slower than it might be.
type Note struct {
	Pos    ir.Pos
	Reason Reason
}

// Reason is a cause of slow vector code.
type Reason uint8

// The reasons.
const (
	Gathers Reason = iota
	Scatters
	DivergentLoop
	DivergentBranch
	SerialAtomic
	Divides
	Calls
	Spills // found by a back end
)

func (r Reason) String() string {
	return [...]string{
		Gathers:         "gather: neighbouring work-items read from places that are not adjacent",
		Scatters:        "scatter: neighbouring work-items write to places that are not adjacent",
		DivergentLoop:   "divergent loop: a gang goes round until its last work-item has left",
		DivergentBranch: "divergent branch: a gang runs both sides when its work-items disagree",
		SerialAtomic:    "atomic: it is made for one work-item after another",
		Divides:         "integer division by a value that is not constant has no vector instruction",
		Calls:           "call: the function is too large to inline, so its arguments pass through memory",
		Spills:          "spills: the loop has more live values than there are registers",
	}[r]
}

func (w *widener) note(r Reason) {
	n := Note{w.Pos, r}
	if last := len(w.notes) - 1; !w.fallback && !w.Blocks[w.At].Cold && (last < 0 || w.notes[last] != n) {
		w.notes = append(w.notes, n)
	}
}
