// Package testenv lets tests depend on outside programs and files.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program, or reports it Missing.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing skips the test for want of something, or fails it under CI=true,
// where everything must have been installed.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s, which is not installed", what)
}

// TempDir is t.TempDir for tests that also run under Wine 8, where Go cannot remove files.
func TempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "trefoil-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
