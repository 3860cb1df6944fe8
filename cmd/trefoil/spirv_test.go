package main

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestScriptsWithSPIRV(t *testing.T) {
	testenv.Need(t, "clang-15")
	testenv.Need(t, "llvm-spirv-15")
	runScripts(t, "testdata/spirv")
}
