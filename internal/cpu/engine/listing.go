package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// Listing returns the kernel's optimised IR ("ir"), its vectorised IR ("gang"), its machine code
// ("asm") or what makes that slow ("explain"), for a large launch with this local size, or zeros for none.
func (k *Kernel) Listing(form string, dims int, local [3]int) (string, error) {
	stage, ok := map[string]ir.Stage{"ir": ir.Item, "gang": ir.Gang, "asm": ir.Legal, "explain": ir.Legal}[form]
	if !ok {
		return "", fmt.Errorf("unknown form %q: the forms are ir, gang, asm and explain", form)
	}
	if stage != ir.Item && k.program.options.Target == target.Interp {
		return "", fmt.Errorf("the interpreter has no %s form: name another target", form)
	}
	generated, err := k.generate(k.job(k.keyOf(k.largeLaunch(dims, local), make([]byte, k.ArgBytes), 1), nil), stage)
	switch {
	case err != nil:
		return "", err
	case form == "explain":
		return k.describe(generated), nil
	case stage == ir.Legal:
		return generated.Code.Listing(), nil
	}
	return generated.Module.String(), nil
}

func (k *Kernel) describe(g compiler.Generated) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: gangs of up to %d x %d x %d work-items on %s\n", k.Name, g.Gang[0], g.Gang[1], g.Gang[2], k.program.options.Target)
	if k.SubGroupSize == 1 {
		fmt.Fprintf(&text, "%s: each work-item is a sub-group by itself, since a loop may wait for another\n", k.Name)
	} else if g.Linear {
		fmt.Fprintf(&text, "%s: sub-groups straddle the rows of a work-group, unless each has a multiple of %d work-items\n", k.Name, k.SubGroupSize)
	}
	notes := g.Notes
	for _, pos := range g.Code.SpillLines {
		notes = append(notes, spmd.Note{Pos: pos, Reason: spmd.Spills})
	}
	slices.SortFunc(notes, func(a, b spmd.Note) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Reason, b.Reason)) })
	for _, n := range slices.Compact(notes) {
		if n.Pos != 0 {
			fmt.Fprintf(&text, "%s: %s\n", k.program.place(n.Pos), n.Reason)
		}
	}
	return text.String()
}

func (k *Kernel) largeLaunch(dims int, local [3]int) *abi.Launch {
	l := &abi.Launch{Dims: uint64(dims), Global: [3]uint64{1, 1, 1}}
	for d := range dims {
		l.Global[d] = 1024
	}
	if local = cmp.Or(local, k.Required); local[0] == 0 {
		k.chooseLocal(l, 1)
		return l
	}
	for d, n := range local {
		if l.Local[d] = uint64(max(n, 1)); n > 1 {
			l.Dims, l.Global[d] = max(l.Dims, uint64(d+1)), 1024*uint64(n)
		}
	}
	return l
}
