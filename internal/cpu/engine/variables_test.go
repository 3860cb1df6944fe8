package engine

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

const withVariables = preamble + `
uint counts[64] = {5}, hidden[2], *kept;
KERNEL(add) { counts[I] += n; if (I == 0) kept = hidden + 1, hidden[1]++; }
KERNEL(show) { out[I] = counts[I] + 1000 * *kept; }
KERNEL(overrun) { counts[I + 1] = 1; }
KERNEL(follow) { kept[n] = 0; }
`

func runWithVariables(t *testing.T, p *Program, kernel, items int, n uint32) ([]byte, error) {
	c := randkernel.Case{Global: []int{items}, Args: patternArgs([]int{items})}
	c.Args[2].Data = words(n)
	outputs, err := launch(t, p.Kernel(kernel), c)
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

func TestVariablesBelongToTheirProgram(t *testing.T) {
	const add, show = 0, 1
	source := build(t, withVariables, "-cl-std=CL2.0")
	all := append(ways(), Options{}, Options{Bounds: true}, Options{Target: target.Available()[0], Sanitize: true})
	all[0].Bounds = true
	for _, o := range all {
		p, err := Load(source, o)
		if err != nil {
			t.Fatal(err)
		}
		// The two sizes get different variants.
		_, first := runWithVariables(t, p, add, 64, 10)
		_, second := runWithVariables(t, p, add, 1, 100)
		out, err := runWithVariables(t, p, show, 64, 0)
		if err = errors.Join(first, second, err); err != nil || !bytes.HasPrefix(out, words(2115, 2010)) {
			t.Errorf("on %v: got %.8x, error %v", o, out, err)
		}
	}
}

func TestVariablesAreChecked(t *testing.T) {
	const add, overrun, follow = 0, 2, 3
	source := build(t, withVariables, "-cl-std=CL2.0")
	for _, o := range ways() {
		o.Bounds = true
		p, err := Load(source, o)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			kernel int
			n      uint32
			want   string
		}{
			{overrun, 0, "work-item (63) writes counts at index 64"},
			{add, 1, ""},
			{follow, 0, ""},
			{follow, 1 << 20, "writes global memory outside"},
		} {
			if _, err := runWithVariables(t, p, step.kernel, 64, step.n); (err == nil) != (step.want == "") || err != nil && !strings.Contains(err.Error(), step.want) {
				t.Errorf("on %v, kernel %d gave %v, want %q", o, step.kernel, err, step.want)
			}
		}
	}
}
