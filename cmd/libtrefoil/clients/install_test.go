//go:build linux

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestInstallAndExec(t *testing.T) {
	built := filepath.Join(buildDir, "trefoil")
	makeTarget(t, built)
	client := compile(t, "cc", "squares.c")
	withVendors := func(dir string, c *exec.Cmd) *exec.Cmd {
		c.Env = append(c.Env, "OCL_ICD_VENDORS="+dir)
		return c
	}
	refused := func(c *exec.Cmd, status int, want string) {
		t.Helper()
		if out, _ := c.CombinedOutput(); c.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
			t.Errorf("%s gave status %d and %q, want %d and %q", c, c.ProcessState.ExitCode(), out, status, want)
		}
	}
	none := t.TempDir()
	expect(t, withVendors(none, command(t, built, "exec", "--", client)), squares)
	refused(command(t, built, "exec", "sh", "-c", "exit 7"), 7, "")
	refused(command(t, built, "exec"), 1, "no program was given")
	refused(command(t, built, "install", "--prefix="), 1, "the prefix is empty")

	prefix := filepath.Join(t.TempDir(), "with space")
	output(t, command(t, built, "install", "--prefix", prefix))
	output(t, command(t, filepath.Join(prefix, "bin/trefoil"), "install", "--prefix", prefix)) // onto itself
	expect(t, withVendors(filepath.Join(prefix, "etc/OpenCL/vendors"), command(t, client)), squares)

	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(prefix, moved); err != nil {
		t.Fatal(err)
	}
	expect(t, withVendors(none, command(t, filepath.Join(moved, "bin/trefoil"), "exec", client)), squares)

	if err := os.Remove(filepath.Join(moved, "lib/trefoil/libtrefoil-core.so")); err != nil {
		t.Fatal(err)
	}
	refused(command(t, filepath.Join(moved, "bin/trefoil"), "exec", client), 1, "make builds them")
	refused(withVendors(filepath.Join(moved, "lib/trefoil/libtrefoil.so"), command(t, client)), 1, "trefoil: cannot load")
	output(t, command(t, built, "uninstall", "--prefix", moved))
	expect(t, exec.Command("find", moved, "-type", "f"), "")
	refused(command(t, built, "uninstall", "--prefix", moved), 1, "nothing is installed")

	root := t.TempDir()
	output(t, command(t, built, "install", "--root", root))
	expect(t, exec.Command("cat", filepath.Join(root, "etc/OpenCL/vendors/trefoil.icd")), "/usr/local/lib/trefoil/libtrefoil.so\n")
	output(t, command(t, built, "uninstall", "--root", root))
	expect(t, exec.Command("find", root, "-type", "f"), "")
}
