//go:build linux

package clients

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// Each language's client squares 0 to 99 behind a user event, on an out-of-order queue, and prints the sum.
const squares = "328350\n"

func TestC(t *testing.T) { expect(t, command(t, compile(t, "cc", "squares.c")), squares) }

func TestWithoutLoader(t *testing.T) {
	makeTarget(t, "platform")
	c := command(t, compile(t, "cc", "squares.c", "-L"+buildDir, "-Wl,--no-as-needed,-rpath,"+buildDir, "-ltrefoil"))
	c.Env = append(c.Env, "OCL_ICD_VENDORS="+t.TempDir())
	expect(t, c, squares)
}

func TestCPlusPlus(t *testing.T) {
	needFile(t, "/usr/include/CL/opencl.hpp")
	expect(t, command(t, compile(t, "c++", "squares.cpp")), squares)
}

func TestFortran(t *testing.T) {
	expect(t, command(t, compile(t, "gfortran", "squares.f90", "-std=f2018")), squares)
}

// python returns an interpreter that has PyOpenCL.
func python(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import pyopencl").Run() == nil {
			return python
		}
	}
	testenv.Missing(t, "PyOpenCL")
	return ""
}

// The client also has children of multiprocessing do the same, after their parent has.
func TestPython(t *testing.T) {
	expect(t, command(t, python(t), "-Wignore::DeprecationWarning", "testdata/squares.py"), strings.Repeat(squares, 4))
}

// The client also provokes the faults that the JVM handles by signals.
func TestJava(t *testing.T) { runJava(t, squares, "Squares") }

func runJava(t *testing.T, want string, args ...string) {
	jna, classes := needFile(t, "/usr/share/java/jna.jar"), t.TempDir()
	output(t, exec.Command(testenv.Need(t, "javac"), "-Xlint:all,-path", "-Werror", "-cp", jna, "-d", classes, "testdata/Squares.java", "testdata/Faults.java"))
	c := command(t, testenv.Need(t, "java"), append([]string{"-cp", jna + ":" + classes}, args...)...)
	if out, err := c.Output(); err != nil || string(out) != want { // newer JVMs warn of JNA
		t.Errorf("%s: %v\n%s", c, err, out)
	}
}

func TestClinfo(t *testing.T) {
	out := output(t, command(t, testenv.Need(t, "clinfo")))
	if !strings.Contains(out, "OpenCL 3.1 Trefoil") || strings.Contains(out, ": error ") || strings.Contains(out, "size mismatch") {
		t.Error(out)
	}
}

func TestHandles(t *testing.T) { runCases(t, "handles.c") }

func TestCalls(t *testing.T) { runCases(t, "calls.c") }

func TestHost(t *testing.T) { runCases(t, "host.c") }

func TestCommandBuffers(t *testing.T) { runCases(t, "command_buffer.c") }

func TestSharedVirtualMemory(t *testing.T) { runCases(t, "svm.c") }
