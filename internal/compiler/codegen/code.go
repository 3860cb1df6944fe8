package codegen

import (
	"sort"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Code is a module as machine code.
type Code struct {
	// Bytes are the instructions, entered at offset 0, and then their constants.
	// They run at the start of any page.
	Bytes []byte
	Text  int // how many of the bytes are instructions
	Frame int // a bound on the bytes of stack that a call needs
	Lines []Line

	Spills, Reloads int      // the stores and loads that allocation added
	SpillLines      []ir.Pos // the lines that spill within hot innermost loops

	// Listing prints the instructions with their source lines. It keeps the module alive.
	Listing func() string
}

// Line says where the code from an offset up to the next Line comes from.
type Line struct {
	Offset int32
	Pos    ir.Pos
}

// PosAt is the source line of the instruction at an offset.
func (c *Code) PosAt(offset int) ir.Pos {
	i := sort.Search(len(c.Lines), func(i int) bool { return int(c.Lines[i].Offset) > offset })
	if i == 0 {
		return 0
	}
	return c.Lines[i-1].Pos
}
