package cl_test

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestBuildErrorHasTheLog(t *testing.T) {
	r := open(t)
	_, err := r.Build("kernel void k(global int *p) {\n  p[0] = missing;\n}", cl.FileName("k.cl"))
	r.fails(err, cl.ErrBuild, "k.cl:2:10:", "error", "missing")
	if e, ok := errors.AsType[*cl.Error](err); !ok || e.Code != -11 || strings.Count(e.Error(), strings.TrimSpace(e.Log)) != 1 {
		t.Errorf("got %#v", err)
	}
	r.fails(errOf(r.Build(addSource, cl.CompilerFlags("-no-such-flag"))), cl.ErrBuild, "-no-such-flag")
	if log := cl.Must(r.Build("#warning careful\n" + addSource)).Log(); !strings.Contains(log, "careful") {
		t.Errorf("the log is %q", log)
	}
}

func TestKernelsAreFoundByName(t *testing.T) {
	r := open(t)
	program := cl.Must(r.Build(addSource + endlessSource))
	same(t, program.KernelNames(), []string{"add", "endless"})
	r.fails(errOf(program.Kernel("ad")), cl.ErrInvalid, "ad")
	r.fails(errOf(r.BuildKernel(addSource+endlessSource)), cl.ErrInvalid, "[add endless]")
}

func TestDefinesAndBinaries(t *testing.T) {
	r := open(t)
	program := cl.Must(r.Build(`kernel void k(global int *p) { p[0] = N; p[1] = TWICE(3); p[2] = sizeof(TEXT); p[3] = FLAG; }`,
		cl.Define("N", -4), cl.Define("TWICE(x)", "(2 * (x))"), cl.Define("TEXT", `"a\"b"`), cl.CompilerFlags("-DFLAG"), cl.NoBoundsChecks()))
	binary := cl.Must(program.Binary())

	other := open(t)
	b := other.ints(0, 0, 0, 0)
	cl.Must(other.q.Task(cl.Must(cl.Must(other.LoadBinary(binary)).Kernel("k")), b))
	other.holds(b, -4, 6, 4, 1)
	binary[len(binary)/2]++
	r.fails(errOf(r.LoadBinary(binary)), cl.ErrBuild)
}

func TestChoosingADevice(t *testing.T) {
	r := open(t)
	devices, _ := cl.Devices() // a broken driver on this machine leaves the built-in device first
	first := devices[0]
	for _, choice := range []string{"0", "CPU", strings.ToUpper(first.Platform), first.Name[1:]} {
		dev := cl.Must(cl.Open(cl.Choose(choice)))
		if dev.Info().Name != first.Name {
			t.Errorf("%q chose %s", choice, dev.Info().Name)
		}
		r.ok(dev.Close())
	}
	t.Setenv("TREFOIL_DEVICE", "abacus")
	r.fails(errOf(cl.Open()), cl.ErrNoDevice, "abacus", first.Name)
	r.ok(cl.Must(cl.Open(cl.Choose("cpu"))).Close())
	r.fails(errOf(cl.Open(cl.Choose("0"), cl.Target("vax"))), cl.ErrNoDevice, "vax")
}

func TestProgramThatImportsOnlyThisPackageIsStatic(t *testing.T) {
	devicetest.NeedBuiltIn(t, "no need of a shared library")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static programs")
	}
	path := filepath.Join(t.TempDir(), "saxpy")
	build := exec.Command(testenv.Need(t, "go"), "build", "-buildvcs=false", "-o", path, "../examples/saxpy")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	file := cl.Must(elf.Open(path))
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
			t.Errorf("the program has a %v segment", segment.Type)
		}
	}
	if out := cl.Must(exec.Command(path).Output()); string(out) != "[12.5 25 37.5 50]\n" {
		t.Errorf("the program printed %q", out)
	}
}
