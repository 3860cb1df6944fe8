package engine

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

// Each kernel in testdata takes these arguments, and each buffer has 16 words
// for every item. The source begins with this text.
const preamble = `
#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n, int m)
#define X ((int)(get_global_id(0) - get_global_offset(0)))
#define Y ((int)(get_global_id(1) - get_global_offset(1)))
#define WIDTH ((int)get_global_size(0))
#define HEIGHT ((int)get_global_size(1))
#define ITEMS (WIDTH * HEIGHT)
#define I (Y * WIDTH + X)
#define LID ((int)(get_local_id(1) * get_local_size(0) + get_local_id(0)))
#define GROUP ((int)(get_local_size(0) * get_local_size(1)))
#line 1
`

var launchShapes = []randkernel.Case{
	{Global: []int{1}, Local: []int{1}},
	{Global: []int{333}, Local: []int{37}, Offset: []int{1<<31 - 101}},
	{Global: []int{512}, Local: []int{256}},
	{Global: []int{96, 24}, Local: []int{32, 8}},
	{Global: []int{3, 42}, Local: []int{1, 21}},
	{Global: []int{85, 13}, Local: []int{64, 4}},
}

// TestPatterns runs the forms that the vectoriser treats specially, in ranges that fill gangs and that do not.
func TestPatterns(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.cl")
	if len(files) == 0 {
		t.Fatal("testdata is empty")
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		first, _, _ := strings.Cut(string(source), "\n")
		_, options, _ := strings.Cut(first, "// @options ")
		p := build(t, preamble+string(source), options)
		for _, kernel := range p.Kernels() {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".cl")+"/"+kernel.Name, func(t *testing.T) {
				for i, c := range launchShapes {
					if testing.Short() && (i+len(kernel.Name))%2 == 0 {
						continue
					}
					c.Kernel, c.Args = kernel.Name, patternArgs(c.Global)
					all := ways()
					for j := range all {
						all[j].Bounds = (i/2+j)%2 == 0
					}
					if !agrees(t, p, c, all) {
						break
					}
				}
			})
		}
	}
}

func patternArgs(global []int) []randkernel.Arg {
	items := 1
	for _, n := range global {
		items *= n
	}
	input, random := make([]uint32, 16*items), rand.New(rand.NewPCG(1, 2))
	for i := range input {
		input[i] = random.Uint32()
	}
	return []randkernel.Arg{
		{Kind: randkernel.Output, Data: make([]byte, 64*items)},
		{Kind: randkernel.Input, Data: words(input...)},
		{Kind: randkernel.Value, Data: words(uint32(items - items/7))},
		{Kind: randkernel.Value, Data: words(uint32(items/5 + 1))},
	}
}
