//go:build linux

package clients

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/trefoil-cl/trefoil/cmd/libtrefoil/face" // so that a change to the runtime voids cached results
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// buildDir holds what make builds.
var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "trefoil-clients"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var made sync.Map // of make's targets to functions that make them once

func makeTarget(t testing.TB, target string) {
	t.Helper()
	testenv.Need(t, "make")
	testenv.Need(t, "cc")
	once, _ := made.LoadOrStore(target, sync.OnceValues(func() ([]byte, error) {
		// Walking tells go test that its cached results depend on these files.
		if err := fs.WalkDir(os.DirFS(".."), ".", func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return nil, err
		}
		return exec.Command("make", "-C", "../../..", "BUILD="+buildDir, target).CombinedOutput()
	}))
	if out, err := once.(func() ([]byte, error))(); err != nil {
		t.Fatalf("make %s: %v\n%s", target, err, out)
	}
}

// command prepares a program that sees only the built platform, and is killed if it hangs.
func command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	makeTarget(t, "platform")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	c := exec.CommandContext(ctx, program, args...)
	c.WaitDelay = time.Second
	c.Env = append(os.Environ(), "OCL_ICD_VENDORS="+filepath.Join(buildDir, "vendors"), "OCL_ICD_FILENAMES=",
		"XDG_CACHE_HOME="+filepath.Join(buildDir, "cache"), "TREFOIL_CHECK=")
	return c
}

// output runs a command that must succeed, and returns both its outputs.
func output(t testing.TB, c *exec.Cmd) string {
	t.Helper()
	out, err := c.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", c, err, out)
	}
	return string(out)
}

func expect(t *testing.T, c *exec.Cmd, want string) {
	t.Helper()
	if got := output(t, c); got != want {
		t.Errorf("%s printed\n%s\nwant\n%s", c, got, want)
	}
}

// needFile returns the first file that matches a pattern.
func needFile(t testing.TB, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(pattern)
	if found == nil {
		testenv.Missing(t, pattern)
	}
	return found[0]
}

// compile builds a file of testdata against the loader, with warnings as errors.
func compile(t testing.TB, compiler, file string, flags ...string) string {
	t.Helper()
	needFile(t, "/usr/include/CL/cl.h")
	source, err := filepath.Abs(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	c := exec.Command(testenv.Need(t, compiler), append(flags, "-Wall", "-Wextra", "-Werror", "-pthread", "-o", "client", source, "-lOpenCL")...)
	c.Dir = dir
	output(t, c)
	return filepath.Join(dir, "client")
}

// runCases runs each case of a C program that uses check.h, in a process of its own.
func runCases(t *testing.T, file string, flags ...string) {
	program := compile(t, "cc", file, flags...)
	for name := range strings.FieldsSeq(output(t, exec.Command(program))) {
		t.Run(name, func(t *testing.T) { expect(t, command(t, program, name), "ok\n") })
	}
}
