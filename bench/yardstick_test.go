package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

func needFile(t testing.TB, path string) string {
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, path)
	}
	return path
}

func buildYardstick(t testing.TB) string {
	needFile(t, "/usr/include/CL/cl.h")
	program, sources := filepath.Join(t.TempDir(), "yardstick"), must(filepath.Glob("yardstick/*.c"))(t)
	args := slices.Concat([]string{"-O2", "-Wall", "-Werror", "-pthread", "-o", program}, sources, []string{"-lOpenCL", "-lm"})
	if out, err := exec.Command(testenv.Need(t, "cc"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func folderOf(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// measure runs a folder's w.cl with a command that ends in the yardstick. It returns the time, and the outputs' sum of magnitudes.
func measure(t testing.TB, dir string, command ...string) (ms, sum float64) {
	row := must(exec.Command(command[0], append(command[1:], "-k", dir, "-t", "60", "kernel")...).Output())(t)
	if _, err := fmt.Sscanf(string(row), "kernel w %g ms sum=%g", &ms, &sum); err != nil {
		t.Fatalf("%s: %v", row, err)
	}
	return ms, sum
}

// The yardstick has a reader of its own for headers, so that it needs nothing of Trefoil's.
func TestTheYardstickMakesTheSameData(t *testing.T) {
	if testing.Short() {
		t.Skip("this starts two compilers")
	}
	t.Setenv("OCL_ICD_VENDORS", needFile(t, "/etc/OpenCL/vendors/pocl.icd"))
	dir := folderOf(t, map[string]string{"a b": "\x01\x02", "w.cl": `
// @kernel k
// @global 4*8+2
// @launches 3
// @options -DN=7
// @arg y inout float 34 fill=-1:1,5
// @arg x in int 34 fill=-16:0 step=16
// @arg a scalar short -2 step=3
// @arg b value int 2 fill=0:100
// @arg c value uchar 2 file=a%20b
kernel void k(global float *y, global const int *x, short a, int2 b, uchar2 c) {
	y[get_global_id(0)] += x[get_global_id(0)] * a + b.y * c.y + N;
}`})
	instance := prepare(t, must(workload.Load(filepath.Join(dir, "w.cl")))(t))
	must(instance.Run(t.Context()))(t)
	want := workload.Summarise(must(instance.Read(0))(t)).Magnitude
	if _, got := measure(t, dir, buildYardstick(t)); math.Abs(got/want-1) > 1e-9 {
		t.Errorf("the sum is %v, but %v through package cl", got, want)
	}
}
