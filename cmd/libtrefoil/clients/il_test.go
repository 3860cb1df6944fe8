//go:build linux

package clients

import (
	"fmt"
	"path/filepath"
	"testing"
)

// moduleFlag tells il.c where its SPIR-V is.
func moduleFlag() string {
	path, _ := filepath.Abs("../../../internal/compiler/spirv/testdata/scale.spv")
	return fmt.Sprintf("-DMODULE=%q", path)
}

func TestSPIRV(t *testing.T) { runCases(t, "il.c", moduleFlag()) }

func TestSPIRVIsCapturedWithItsConstants(t *testing.T) {
	r, program := newTracer(t), compile(t, "cc", "il.c", moduleFlag())
	match(t, r.run(t, 0, "trace", "--capture", "scale:2", "-o", "il", program, "constants_hold_from_the_next_build"), `captured a launch of scale`)
	match(t, r.run(t, 0, "run", "--runs", "1", "il.scale.cl"), `numbers +10 +10 +10`)
}
