package spirv_test

import (
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

var mutations = flag.Int("mutations", 4000, "how many modules TestWrongOperandsAreSurvived tries")

// samples returns the modules that the tools of this machine can make.
func samples(t testing.TB) [][]byte {
	modules := [][]byte{[]byte(readFile(t, "testdata/scale.spv"))}
	if _, err := exec.LookPath("spirv-as"); err == nil {
		for _, f := range append(fragments(t, "testdata/values.txt"), fragments(t, "testdata/errors.txt")...) {
			modules = append(modules, []byte(f.module(t)))
		}
	}
	if _, err := exec.LookPath("llvm-spirv-15"); err == nil {
		paths, _ := filepath.Glob("testdata/clang/*.cl")
		for _, path := range append(paths, "testdata/images.cl") {
			module, _ := spirvtest.Compile(t, readFile(t, path), "-cl-std=CL2.0", "-O2")
			modules = append(modules, []byte(module))
		}
	}
	return modules
}

// survive wants a module to give either an error, or IR that verifies.
func survive(t *testing.T, module []byte) {
	p, log, err := compiler.Build(compiler.Source{Text: "\x03\x02\x23\x07" + string(module[min(len(module), 4):])}, "")
	if strings.Contains(log, "internal compiler error") {
		t.Errorf("%s%x", log, module)
	}
	if err == nil {
		if err := ir.Verify(p.Module(), ir.Item); err != nil {
			t.Errorf("%v\n%x", err, module)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, module := range samples(f) {
		f.Add(module)
	}
	f.Fuzz(survive)
}

// Random bytes seldom get past the framing, so this puts valid ids and opcodes in the wrong places.
func TestWrongOperandsAreSurvived(t *testing.T) {
	const header, lastCoreOpcode = 20, 404
	modules, random := samples(t), rand.New(rand.NewPCG(1, uint64(*mutations)))
	for range *mutations {
		module := slices.Clone(modules[random.IntN(len(modules))])
		for range 1 + random.IntN(3) {
			// The end of a module is where its own instructions are.
			words := (len(module) - header) / 4
			word := module[header+4*max(random.IntN(words), random.IntN(words), random.IntN(words)):]
			limit := binary.LittleEndian.Uint16(module[12:])
			if word[2] != 0 {
				limit = lastCoreOpcode
			}
			binary.LittleEndian.PutUint16(word, uint16(random.IntN(int(limit))))
		}
		survive(t, module)
	}
}
