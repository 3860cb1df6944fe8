package amd64

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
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

// Few machines can run this, so its operands are checked by name: the sum, the unsigned bytes, the signed ones.
func TestVNNITakesItsOperandsInOrder(t *testing.T) {
	want := regexp.MustCompile(`(?s)vmovups (.mm\d+), .mmword ptr \[rdi\].*vmovups (.mm\d+), .mmword ptr \[rsi\].*vpdpbusd (.mm\d+), (.mm\d+), .mmword ptr \[rdi\+0x40\]`)
	for _, set := range []target.Target{target.AVX2, target.AVX512} {
		code, err := compile(mustParse(t, `func @f(%in ptr, %out ptr) i64 {
			%x = load i32x8 %in
			%sum = load i32x8 %out
			%next = index ptr %in, 64 scale=1
			%y = load i32x8 %next
			%dot = dotus i32x8 %x, %y, %sum
			store %out, %dot
			return 0
		}`), set, tuning{vnni: true})
		if err != nil {
			t.Fatal(err)
		}
		text := code.Listing()
		if m := want.FindStringSubmatch(text); m == nil || m[3] != m[2] || m[4] != m[1] || strings.Contains(text, "{vex}") != (set == target.AVX2) {
			t.Errorf("%s:\n%s", set, text)
		}
	}
}

// Only its sum can be what vpdpbusd keeps under a mask.
func TestVNNIMergesOnlyIntoItsSum(t *testing.T) {
	for kept, merges := range map[string]bool{"%sum": true, "%x": false, "%y": false} {
		code, err := compile(mustParse(t, `func @f(%in ptr, %out ptr) i64 {
			%x = load i32x16 %in
			%sum = load i32x16 %out
			%y = add i32x16 %x, %sum
			%c = lts boolx16 %x, %sum
			%dot = dotus i32x16 %x, %y, %sum
			%r = select i32x16 %c, %dot, `+kept+`
			store %out, %r
			return 0
		}`), target.AVX512, tuning{vnni: true})
		if err != nil {
			t.Fatal(err)
		}
		if text := code.Listing(); regexp.MustCompile(`vpdpbusd .*\{k`).MatchString(text) != merges {
			t.Errorf("keeping %s:\n%s", kept, text)
		}
	}
}
