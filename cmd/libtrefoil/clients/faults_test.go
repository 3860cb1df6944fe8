//go:build linux

package clients

import (
	"strings"
	"testing"
)

// In each host, 100,000 kernels fault on four threads, with a good launch after each.

func TestFaultsInC(t *testing.T) { runCases(t, "faults.c") }

func TestFaultsInPython(t *testing.T) {
	out, _ := command(t, python(t), "-Wignore::DeprecationWarning", "testdata/faults.py").CombinedOutput()
	if !strings.HasPrefix(string(out), "ok\nFatal Python error: Segmentation fault") {
		t.Errorf("the client should pass, and then die in its own handler, but printed\n%s", out)
	}
}

// The JVM's heap and compiler are held still, so that the process's size says something of ours.
func TestFaultsInJava(t *testing.T) {
	runJava(t, "ok\n", "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "Faults")
}
