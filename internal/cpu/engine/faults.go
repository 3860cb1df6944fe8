package engine

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// explain turns whatever ended a run into one of the package's errors.
func (v *Variant) explain(err error) error {
	var wild *interp.Fault
	var trap *jit.Fault
	switch {
	case errors.Is(err, ErrFault):
		return err
	case errors.Is(err, interp.ErrStopped), errors.Is(err, jit.ErrCancelled):
		return ErrCancelled
	case errors.As(err, &trap) && trap.Illegal:
		return fmt.Errorf("%w in kernel %s: %w", ErrCompiler, v.kernel.Name, err)
	case errors.As(err, &trap) && trap.Overflow:
		return v.fault(v.lines.PosAt(trap.Offset), "stack overflow")
	case errors.As(err, &trap):
		return v.fault(v.lines.PosAt(trap.Offset), "invalid access to address %#x", trap.Address)
	case errors.As(err, &wild):
		return v.fault(wild.Pos, "invalid access to address %#x", wild.Address)
	}
	return fmt.Errorf("%w: kernel %s: %w", ErrResources, v.kernel.Name, err)
}

func (p *Program) place(pos ir.Pos) string {
	return fmt.Sprintf("%s:%d", p.module.Files[pos.File()], pos.Line())
}

func (v *Variant) fault(pos ir.Pos, format string, args ...any) error {
	where := ""
	if pos != 0 {
		where = " at " + v.kernel.program.place(pos)
	}
	return fmt.Errorf("%w in %s%s: %s", ErrFault, v.kernel.Name, where, fmt.Sprintf(format, args...))
}

// outOfBounds names the first work-item of a gang that failed a check.
func (v *Variant) outOfBounds(l *abi.Launch, found *spmd.Violation) error {
	c := &v.layout.Checks[found.Check-1]
	var lane, offset int64
	for lanes := found.Lanes; lanes != 0; lanes &= lanes - 1 {
		lane = int64(bits.TrailingZeros64(lanes))
		if offset = found.Offset + lane*c.Stride; c.Object == "" || offset < 0 || offset > found.Size-c.Bytes {
			break
		}
	}
	id := found.Item
	id[v.layout.LaneDim] += found.Lane + uint64(lane)
	id[v.layout.RowDim] += found.Row + uint64(c.Row)
	if v.layout.Linear {
		id = fromLinear(l, id)
	}
	item := strings.ReplaceAll(strings.Trim(fmt.Sprint(id[:l.Dims]), "[]"), " ", ", ")
	verb := "reads"
	if c.Writes {
		verb = "writes"
	}
	if c.Object == "" {
		return v.fault(c.Pos, "work-item (%s) %s %s memory outside every object that its pointer can refer to", item, verb, c.Space)
	}
	element := c.Element
	if element == 0 {
		element = c.Bytes
	}
	index := max(offset, found.Size) / element
	if offset < 0 {
		index = (offset - element + 1) / element
	}
	return v.fault(c.Pos, "work-item (%s) %s %s at index %d, but its length is %d", item, verb, c.Object, index, found.Size/element)
}
