package compiler

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func workloads(t testing.TB) []Source {
	paths, _ := filepath.Glob("../../bench/kernels/*.cl")
	if len(paths) == 0 {
		t.Fatal("found no kernels")
	}
	var sources []Source
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, Source{filepath.Base(path), string(text)})
	}
	return sources
}

func TestWorkloadsBuildAndReopen(t *testing.T) {
	for _, src := range workloads(t) {
		t.Run(src.Name, func(t *testing.T) {
			p, log, err := Build(src, "-DTILE=16")
			if err != nil || log != "" {
				t.Fatalf("%v\n%s", err, log)
			}
			if err := ir.Verify(p.Module(), ir.Item); err != nil {
				t.Fatal(err)
			}
			reopened, err := Open(p.Binary())
			if err != nil {
				t.Fatal(err)
			}
			if reopened.Hash() != p.Hash() || reopened.Module().String() != p.Module().String() {
				t.Error("the binary gives another program")
			}
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, src := range workloads(b) {
		b.Run(src.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := Build(src, "-DTILE=16"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
