package cpp

import (
	"os"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

func preprocess(text string, expanded bool) (out *Output, log *source.Log) {
	log = new(source.Log)
	log.Run(func() {
		out = Run("a.cl", text, &Config{
			Expanded:   expanded,
			Headers:    map[string]string{"once.h": "#pragma once\n__FILE__"},
			Predefined: func(string) (string, bool) { return "", false },
			Supports:   func(_, _ string) bool { return false },
		}, log)
	})
	return out, log
}

func spellAll(o *Output) string {
	var words []string
	for _, t := range o.Tokens {
		if text := o.Spell(t); text != "" {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

// cases returns the paragraphs of testdata/expansion.txt: a source, and after "=>" its tokens.
func cases(t testing.TB) (pairs [][2]string) {
	text, err := os.ReadFile("testdata/expansion.txt")
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		input, want, _ := strings.Cut(paragraph, "\n=> ")
		pairs = append(pairs, [2]string{input, want})
	}
	return pairs
}

func TestExpansion(t *testing.T) {
	for _, c := range cases(t) {
		out, log := preprocess(c[0], false)
		if log.String() != "" {
			t.Fatal(log)
		}
		again, _ := preprocess(string(out.Text()), true)
		if got := spellAll(out); got != c[1] || spellAll(again) != c[1] {
			t.Errorf("%s\ngot    %s\nreread %s\nwant   %s", c[0], got, spellAll(again), c[1])
		}
	}
}

func FuzzPreprocess(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, log := preprocess(text, false); strings.Contains(log.String(), "\nerror: internal") || strings.HasPrefix(log.String(), "error: internal") {
			t.Fatal(log)
		}
	})
}

func BenchmarkPreprocess(b *testing.B) {
	text := "#define ROL(x, n) rotate((x), (uint)(n))\n#define STEP(a, b, k, s) { a += k; a = ROL(a ^ b, s) + b; }\n" +
		strings.Repeat("void round(uint *w) // mixes a block\n{\n  w[0] = w[1] + 0x5a827999;\n  STEP(w[2], w[3], 0x6ed9eba1, 7);\n}\n", 10_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		preprocess(text, false)
	}
}
