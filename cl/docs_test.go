package cl_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// TestDocsQuoteRunnableCode keeps each Go block of the manual a piece of an example that the tests run.
func TestDocsQuoteRunnableCode(t *testing.T) {
	read := func(path string) string { return string(cl.Must(os.ReadFile(path))) }
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := words(read("example_test.go") + read("array/example_test.go") + read("../examples/saxpy/main.go"))
	for _, page := range []string{"../docs/events.md", "../docs/go.md"} {
		blocks := regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(read(page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no examples", page)
		}
		for _, block := range blocks {
			if !strings.Contains(examples, words(block[1])) {
				t.Errorf("no example has this code from %s:\n%s", page, block[1])
			}
		}
	}
}
