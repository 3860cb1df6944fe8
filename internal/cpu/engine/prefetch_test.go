package engine

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

//go:embed testdata/prefetch.cl
var prefetchPatterns string

var arrangements = []spmd.Arrangement{spmd.Together, spmd.Alone}

func TestPrefetchingChangesNoResult(t *testing.T) {
	p := build(t, preamble+prefetchPatterns, "")
	for _, kernel := range p.Kernels() {
		t.Run(kernel.Name, func(t *testing.T) {
			for i, c := range launchShapes[:3] {
				c.Kernel, c.Args = kernel.Name, patternArgs(c.Global)
				var all []Options
				for j, o := range ways() {
					for _, items := range arrangements {
						o.Bounds, o.Choice = (i+j)%2 == 0, spmd.Choice{Items: items, Prefetch: true}
						all = append(all, o)
					}
				}
				agrees(t, p, c, all)
			}
		})
	}
}

func TestPrefetchingIsOfferedWhereItChangesCode(t *testing.T) {
	p := build(t, preamble+prefetchPatterns+`
KERNEL(plain) {
    for (int i = 0; i < n; i++)
        out[I] += in[i];
}`, "")
	for _, kernel := range p.Kernels() {
		// compiled returns whether the code has prefetches, and its rivals.
		compiled := func(choice spmd.Choice) (bool, []spmd.Choice) {
			k := load(t, p, kernel.Name, Options{Target: target.AVX2})
			v := Variant{kernel: k, key: k.keyOf(k.largeLaunch(1, [3]int{}), make([]byte, k.ArgBytes), 1), choice: choice}
			generated, err := k.generate(v.job(), ir.Gang)
			if err != nil {
				t.Fatal(err)
			}
			return strings.Contains(generated.Module.String(), " prefetch "), generated.Rivals
		}
		anywhere := false
		for _, items := range arrangements {
			choice := spmd.Choice{Items: items}
			unasked, rivals := compiled(choice)
			asked, _ := compiled(choice.Prefetching())
			if offered := slices.Contains(rivals, choice.Prefetching()); unasked || asked != offered {
				t.Errorf("%s, %+v: offered %t, prefetches if asked %t, and unasked %t", kernel.Name, choice, offered, asked, unasked)
			}
			anywhere = anywhere || asked
		}
		if anywhere != (kernel.Name != "plain") {
			t.Errorf("%s: prefetches %t", kernel.Name, anywhere)
		}
	}
}
