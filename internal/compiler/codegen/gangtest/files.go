package gangtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

const separator = "-- becomes --\n"

// Files checks the files that match a pattern. Each holds a module in gang form,
// the separator, and the text that translate makes of the module.
func Files(t *testing.T, pattern string, translate func(*testing.T, *ir.Module) string) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			must(t, err)
			source, want, _ := strings.Cut(string(text), separator)
			m, err := ir.Parse(source)
			must(t, err)
			must(t, ir.Verify(m, ir.Gang))
			if got := translate(t, m); *update {
				must(t, os.WriteFile(path, []byte(source+separator+got), 0o644))
			} else if got != want {
				t.Errorf("it now becomes:\n%s", got)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
