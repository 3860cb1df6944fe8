package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestOnPoCL(t *testing.T) { devicetest.RepeatOnPoCL(t) }

func TestTwoDevicesShareTheJob(t *testing.T) {
	const limit = 100_000
	var out strings.Builder
	if err := run(&out, []string{"0", os.Getenv("TREFOIL_DEVICE")}, limit, 4096); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	var first, second int
	_, _ = fmt.Sscan(lines[1], &first)
	_, _ = fmt.Sscan(lines[2], &second)
	if !strings.HasSuffix(lines[0], "starts at 77031 and has 350 steps.") || first == 0 || second == 0 || first+second != limit {
		t.Errorf("it printed\n%s", &out)
	}
}
