package trace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestACaptureKeepsItsOptionsAndTypes(t *testing.T) {
	const source = "kernel void k(global half4 *y, constant uint *x, float a) {} // @param y"
	t.Setenv(CaptureVariable, "k:2")
	path := filepath.Join(testenv.TempDir(t), "t")
	r := must(Start(path, true))
	program := r.Created(0, nil, Object{Kind: Program, Text: source})
	r.Built(program, Call{}, "-DA=\"two  spaces\"\n-DB")
	kernel, buffer := r.Created(0, program, Object{Kind: Kernel, Text: "k"}), r.Created(0, nil, Object{Kind: Buffer})
	for i, arg := range []Arg{{Memory: buffer, Value: make([]byte, 8)}, {Memory: buffer, Value: make([]byte, 8)}, {Value: make([]byte, 4)}} {
		kernel.SetArg(i, arg)
	}
	if r.Capture(kernel, nil, []uint64{1}, nil) != nil {
		t.Fatal("the first launch was captured")
	}
	r.Capture(kernel, nil, []uint64{8, 2}, nil).Finish(nil)
	want := `kernel void k(global half4 *y, constant uint *x, float a) {} // (at)param y
// @kernel k
// @global 8 2
// @options -DA="two  spaces" -DB
// @arg y inout half 4 file=t.k/y.bin
// @arg x in uint 2 file=t.k/x.bin
// @arg a value float 1 file=t.k/a.bin
`
	if got := string(must(os.ReadFile(path + ".k.cl"))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestACaptureSaysThatItLacksTheProgramsVariables(t *testing.T) {
	t.Setenv(CaptureVariable, "k")
	path := filepath.Join(testenv.TempDir(t), "t")
	r := must(Start(path, true))
	program := r.Created(0, nil, Object{Kind: Program, Text: "constant int step = 2; int total; kernel void k() { total += step; }"})
	r.Built(program, Call{}, "-cl-std=CL2.0")
	r.Capture(r.Created(0, program, Object{Kind: Kernel, Text: "k"}), nil, []uint64{1}, nil).Finish(nil)
	for _, file := range []string{path, path + ".k.cl"} {
		if want := `initial values of the program's variables ["total"]`; !strings.Contains(string(must(os.ReadFile(file))), want) {
			t.Errorf("%s does not say: %s", file, want)
		}
	}
}
