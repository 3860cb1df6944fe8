//go:build linux

package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// mpiSettings let mpirun start as root, as in a container, and keep it to this machine.
var mpiSettings = []string{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_plm=isolated",
	"OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader"}

func TestRanksHaveTheirOwnCoresAndShareTheCache(t *testing.T) {
	needFile(t, "/usr/lib/*/openmpi/include/mpi.h")
	program, cache := compile(t, "mpicc", "../../../../examples/mpi/integral.c"), t.TempDir()
	ranks := min(runtime.NumCPU(), 2)
	// Only large kernels are cached. The integral of this one is 1/2 + 1/3 + ...
	polynomial, want := "0", 0.0
	for degree := 1.0; degree <= 60; degree++ {
		polynomial, want = polynomial+" + x"+strings.Repeat(" * x", int(degree)-1), want+1/(degree+1)
	}
	run := func() os.FileInfo {
		c := command(t, testenv.Need(t, "mpirun"), "-n", fmt.Sprint(ranks), "--use-hwthread-cpus", "--bind-to", "hwthread",
			"-x", "TREFOIL_CACHE="+cache, program, polynomial)
		c.Env = append(c.Env, mpiSettings...)
		expect(t, c, fmt.Sprintf("%.6f; ranks: %d, compute units: %[2]d\n", want, ranks))
		entries, _ := filepath.Glob(filepath.Join(cache, "*"))
		if len(entries) != 1 {
			t.Fatalf("the cache holds %v, not one entry for all ranks", entries)
		}
		info, _ := os.Stat(entries[0])
		return info
	}
	if !os.SameFile(run(), run()) {
		t.Error("the second job compiled its kernel again")
	}
}
