package opt_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

const separator = "-- optimised --\n"

// fileFacts is what every file's launch knows: the work-group size, and the word at byte 64 of the input.
var fileFacts = opt.Facts{Env: map[int64]uint64{56: 4}, Words: map[opt.Word]uint32{{Param: 1, Offset: 64}: 0x120b04fd}}

// fileCases are the launches of a file's entry point, which takes an output, an input and a number.
func fileCases() (cases []randkernel.Case) {
	data := make([]byte, 4096)
	for i := range data {
		data[i] = byte(61 + 7*i + i>>8)
	}
	for _, n := range []byte{0, 1, 2, 7} {
		cases = append(cases, randkernel.Case{Global: []int{8}, Local: []int{4}, Args: []randkernel.Arg{
			{Kind: randkernel.Output, Data: data}, {Kind: randkernel.Input, Data: data}, {Kind: randkernel.Value, Data: []byte{n, 0, 0, 0}},
		}})
	}
	return cases
}

// Each file holds a module, the separator, and what the passes of its directory make of it.
func TestFiles(t *testing.T) {
	pipelines := map[string][]opt.Pass{"item": opt.ItemPasses, "gang": opt.GangPasses, "canonical": canonicalise}
	paths, _ := filepath.Glob("testdata/*/*.ir")
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			input, want, _ := strings.Cut(string(text), separator)
			m, err := ir.Parse(input)
			if err != nil {
				t.Fatal(err)
			}
			directory := filepath.Base(filepath.Dir(path))
			optimise(t, m, pipelines[directory], &fileFacts, fileCases()...)
			got := ""
			for _, f := range m.Funcs {
				got += f.String()
				if directory == "canonical" {
					checkCanonical(t, f)
				}
			}
			if *update {
				err = os.WriteFile(path, []byte(input+separator+got), 0o644)
			} else if got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
