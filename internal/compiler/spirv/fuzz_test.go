package spirv_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

// FuzzReader wants any bytes to give either an error, or IR that verifies.
func FuzzReader(f *testing.F) {
	f.Add([]byte(readFile(f, "testdata/scale.spv")))
	if _, err := exec.LookPath("spirv-as"); err == nil {
		for _, fragment := range append(fragments(f, "testdata/values.txt"), fragments(f, "testdata/errors.txt")...) {
			f.Add([]byte(fragment.module(f)))
		}
	}
	if _, err := exec.LookPath("llvm-spirv-15"); err == nil {
		paths, _ := filepath.Glob("testdata/clang/*.cl")
		for _, path := range paths {
			module, _ := spirvtest.Compile(f, readFile(f, path), "-cl-std=CL2.0", "-O2")
			f.Add([]byte(module))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, log, err := compiler.Build(compiler.Source{Text: "\x03\x02\x23\x07" + string(data[min(len(data), 4):])}, "")
		if strings.Contains(log, "internal compiler error") {
			t.Fatal(log)
		}
		if err == nil {
			if err := ir.Verify(p.Module(), ir.Item); err != nil {
				t.Fatal(err)
			}
		}
	})
}
