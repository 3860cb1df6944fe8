//go:build linux

package clients

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestPackagesRunWhereTheyAreUnpacked(t *testing.T) {
	if testing.Short() {
		t.Skip("compressing takes seconds")
	}
	dpkg := testenv.Need(t, "dpkg-deb")
	makeTarget(t, "dist")
	dir, client := t.TempDir(), compile(t, "cc", "squares.c")
	output(t, exec.Command("tar", "-C", dir, "-xf", needFile(t, filepath.Join(buildDir, "trefoil-*.tar.gz"))))
	output(t, exec.Command(dpkg, "--extract", needFile(t, filepath.Join(buildDir, "trefoil_*.deb")), dir))

	for _, pattern := range []string{"trefoil-*/trefoil", "usr/bin/trefoil"} {
		expect(t, command(t, needFile(t, filepath.Join(dir, pattern)), "exec", client), squares)
	}
	library := strings.TrimSpace(output(t, exec.Command("cat", filepath.Join(dir, "etc/OpenCL/vendors/trefoil.icd"))))
	c := command(t, client)
	c.Env = append(c.Env, "OCL_ICD_VENDORS="+filepath.Join(dir, library))
	expect(t, c, squares)
	output(t, exec.Command("grep", "spf13/cobra", filepath.Join(dir, "usr/share/doc/trefoil/NOTICES")))
	output(t, exec.Command("bash", "-n", filepath.Join(dir, "usr/share/bash-completion/completions/trefoil")))
}
