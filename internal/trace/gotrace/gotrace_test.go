package gotrace_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
)

// A long sort makes its launches from deeper in the library than anything else does.
func TestCallsFromDeepInTheLibraryKeepTheirLines(t *testing.T) {
	path := filepath.Join(testenv.TempDir(t), "t")
	dev := cl.Must(cl.Open(cl.Choose("0"), cl.Trace(path)))
	defer dev.Close()
	sort, keys := cl.Must(array.NewSort[int16](dev)), cl.Must(cl.NewBuffer[int16](dev, 1<<17))
	_, _, line, _ := runtime.Caller(0)
	cl.Must(sort.Run(dev.Queue(), keys))
	cl.Must(sort.Run(dev.Queue(), keys))
	launches := map[int]int{}
	cl.Must(analysis.Files([]string{path}, analysis.Options{Span: func(_ *analysis.Process, s *analysis.Span) {
		if s.Name == "Launch" {
			launches[s.Site.Line-line]++
		}
	}}))
	if len(launches) != 2 || launches[1] == 0 || launches[1] != launches[2] {
		t.Errorf("the launches, by line after %d, are %v", line, launches)
	}
}
