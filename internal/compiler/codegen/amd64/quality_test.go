package amd64

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	expectation = regexp.MustCompile(`(?m)// (avx2|avx512|both)( loop)?( lacks)?: (.*)$`)
	backwards   = regexp.MustCompile(`^\s*[0-9a-f]+  j\w+ (\S+)`)
)

// firstLoop is the part of a listing from a label to the first jump back to one.
func firstLoop(listing string) string {
	end := 0
	for line := range strings.Lines(listing) {
		end += len(line)
		if jump := backwards.FindStringSubmatch(line); jump != nil {
			if start := strings.Index(listing[:end], jump[1]+":"); start >= 0 {
				return listing[start:end]
			}
		}
	}
	return ""
}

// Each paragraph of a file is a module, with comments that say which regular
// expressions its listing, or that of its first loop, has or lacks.
func TestQualityOfCode(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ir")
	if len(paths) == 0 {
		t.Fatal("no test files")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for module := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n\n") {
			for _, v := range []variant{avx2, avx512} {
				checkExpectations(t, v, module)
			}
		}
	}
}

func checkExpectations(t *testing.T, v variant, module string) {
	m := mustParse(t, module)
	code, err := compile(m, v.target, v.tuning)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range expectation.FindAllStringSubmatch(module, -1) {
		listing := code.Listing()
		if e[2] != "" {
			listing = firstLoop(listing)
		}
		if (e[1] == v.name || e[1] == "both") && (listing == "" || regexp.MustCompile(e[4]).MatchString(listing) == (e[3] != "")) {
			t.Errorf("%s for %s fails %q:\n%s", m.Funcs[0].Name, v.name, e[0], listing)
		}
	}
}
