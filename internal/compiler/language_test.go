package compiler

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func sources(t testing.TB, pattern string) []Source {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	var found []Source
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, Source{filepath.ToSlash(path), string(text)})
	}
	return found
}

// optionsOf returns what follows "// @options " in a source.
func optionsOf(src Source) string {
	_, rest, _ := strings.Cut(src.Text, "// @options ")
	options, _, _ := strings.Cut(rest, "\n")
	return options
}

func build(t *testing.T, src Source, options string) *Program {
	t.Helper()
	p, log, err := Build(src, options)
	if err != nil || log != "" {
		t.Fatalf("%v\n%s", err, log)
	}
	if err := ir.Verify(p.Module(), ir.Item); err != nil {
		t.Fatal(err)
	}
	return p
}

// interpret runs one work-item of a kernel that takes a buffer of ints, which it returns, and perhaps a struct of two ints, 7 and 8.
func interpret(t *testing.T, p *Program, kernel int) []int32 {
	t.Helper()
	var pins runtime.Pinner
	defer pins.Unpin()
	address := func(at unsafe.Pointer) uint64 {
		pins.Pin(at)
		return uint64(uintptr(at))
	}
	m := p.Module()
	data, globals := make([][]byte, len(m.Globals)), make([]uint64, len(m.Globals))
	for i, g := range m.Globals {
		room := make([]byte, int(g.Size)+g.Align)
		start := address(unsafe.Pointer(&room[0]))
		skip := -start & uint64(g.Align-1)
		data[i], globals[i] = room[skip:], start+skip
		copy(data[i], g.Init)
	}
	for i, g := range m.Globals {
		for _, pointer := range g.Pointers {
			binary.LittleEndian.PutUint64(data[i][pointer.At:], globals[pointer.Global]+uint64(pointer.Addend))
		}
	}
	out, one := make([]int32, 1024), [3]uint64{1, 1, 1}
	given := [2]int32{7, 8}
	arg := &struct {
		abi.Buffer
		pair [2]int32
	}{abi.Buffer{Address: address(unsafe.Pointer(&out[0])), Size: 4 * uint64(len(out))}, given}
	l := &abi.Launch{Dims: 1, Global: one, Local: one, Groups: one, Block: one, Blocks: one, Total: 1, Chunk: 1, Args: address(unsafe.Pointer(arg))}
	pins.Pin(l)
	if err := interp.Load(m).RunKernel(kernel, l, globals); err != nil {
		t.Fatal(err)
	}
	if arg.pair != given {
		t.Errorf("the kernel changed the launch's argument to %v", arg.pair)
	}
	return out
}

// checkAll runs the kernels of a program that is written as testdata/run/check.h says.
func checkAll(t *testing.T, p *Program, src Source) {
	t.Helper()
	lines := strings.Split(src.Text, "\n")
	reached := map[int]bool{}
	for k := range p.Kernels() {
		for line, verdict := range interpret(t, p, k) {
			if reached[line] = reached[line] || verdict != 0; verdict > 1 {
				t.Errorf("%s:%d: %s", src.Name, line, strings.TrimSpace(lines[line-1]))
			}
		}
	}
	for i, text := range lines {
		if strings.Contains(text, "CHECK(") && !reached[i+1] {
			t.Errorf("%s:%d: never ran", src.Name, i+1)
		}
	}
}

func TestProgramsGiveTheirValues(t *testing.T) {
	for _, src := range sources(t, "testdata/run/*.cl") {
		t.Run(filepath.Base(src.Name), func(t *testing.T) {
			p := build(t, src, optionsOf(src))
			checkAll(t, p, src)
			reopen(t, p)
		})
	}
}

var (
	annotation = regexp.MustCompile(`/\* (error|warning): (.*?) \*/ *`)
	diagnostic = regexp.MustCompile(`(?m)^\S+:(\d+:\d+): (?:fatal )?(error|warning): (.*)$`)
)

// In testdata/errors a comment stands just before each token that must be reported, with a part of the message.
func TestDiagnosticsMatchTheirAnnotations(t *testing.T) {
	for _, src := range sources(t, "testdata/errors/*.cl") {
		t.Run(filepath.Base(src.Name), func(t *testing.T) {
			_, log, _ := Build(src, optionsOf(src))
			got := diagnostic.FindAllStringSubmatch(log, -1)
			for i, line := range strings.Split(src.Text, "\n") {
				for _, m := range annotation.FindAllStringSubmatchIndex(line, -1) {
					place, severity, part := strconv.Itoa(i+1)+":"+strconv.Itoa(m[1]+1), line[m[2]:m[3]], line[m[4]:m[5]]
					at := slices.IndexFunc(got, func(d []string) bool { return d[1] == place && d[2] == severity && strings.Contains(d[3], part) })
					if at < 0 {
						t.Errorf("missing %s: %s: %s", place, severity, part)
						continue
					}
					got = slices.Delete(got, at, at+1)
				}
			}
			for _, d := range got {
				t.Errorf("unexpected %s", d[0])
			}
		})
	}
}

func TestLogIsInClangsFormat(t *testing.T) {
	_, log, _ := Compile(Source{"a.cl", "\n#include \"b.h\"\n"}, "", map[string]string{"b.h": "#line 7\nint f(void) {\n\treturn x;\n}"})
	if want := "In file included from a.cl:2:\nb.h:8:9: error: use of undeclared identifier 'x'\n\treturn x;\n\t       ^\n"; log != want {
		t.Errorf("got\n%swant\n%s", log, want)
	}
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	const plain = "#define N 4\\\n2\nkernel void k(global int *p) {\n// note\n*p = N + __LINE__; }"
	for name, text := range map[string]string{
		"plain":   plain,
		"CRLF":    strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":      strings.ReplaceAll(plain, "\n", "\r"),
		"BOM":     "\xef\xbb\xbf" + plain,
		"Latin-1": strings.Replace(plain, "note", "caf\xe9", 1),
		"UTF-8":   strings.Replace(plain, "note", "café", 1),
		"NULs":    strings.Replace(plain, "{", "{\x00", 1) + "\x00\x00",
	} {
		if got := interpret(t, build(t, Source{name, text}, ""), 0)[0]; got != 47 {
			t.Errorf("%s: got %d", name, got)
		}
	}
}

func TestPragmaOnceKnowsAFileByAnyPath(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{"a.h": "#pragma once\n+1", "b.h": "#pragma once\n+2"} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const text = "kernel void k(global int *p) { *p = 0\n#include \"a.h\"\n#include <a.h>\n#include <b.h>\n#include \"b.h\"\n; }"
	if got := interpret(t, build(t, Source{Text: text}, `-I "`+dir+`"`), 0)[0]; got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestLimitsAreStated(t *testing.T) {
	doubling := func(body string) string {
		text := "#define M0(x) x\n"
		for i := 1; i <= 40; i++ {
			text += fmt.Sprintf("#define M%d(x) "+body+"\n", i, i-1)
		}
		return text + "M40(a)"
	}
	inBody := func(text string) string { return "int f(int x) { " + text + " }" }
	many := strings.Repeat
	for _, c := range [][2]string{
		{inBody("return " + many("(", 20_000)), "nesting is deeper"},
		{inBody("return " + many("!", 20_000)), "nesting is deeper"},
		{inBody(many("x=", 20_000)), "nesting is deeper"},
		{inBody(many("x?1:", 20_000)), "nesting is deeper"},
		{inBody(many("{", 20_000)), "nesting is deeper"},
		{inBody("int y = " + many("{", 20_000)), "nesting is deeper"},
		{inBody("return x" + many("+x", 70_000)), "chain of more than"},
		{many("struct {", 20_000), "nesting is deeper"},
		{"int " + many("*", 300) + "p;", "type is nested deeper"},
		{"constant int a[1<<20][1<<20];", "larger than"},
		{"constant char a[1<<29] = {1}; kernel void k(global int *p) { *p = a[*p]; }", "constant data is larger"},
		{"struct s { char a[1L<<35]; }; kernel void k(struct s a) {}", "arguments cannot be larger"},
		{"constant char a[] = {[0 ... 1<<30] = 1};", "range designators repeat more"},
		{inBody("return " + many("_Generic(", 20_000)), "nesting is deeper"},
		{"#if " + many("(", 2000), "nesting is deeper"},
		{"#define F(x) x\n" + many("F(", 1100) + many(")", 1100), "nesting is deeper"},
		{doubling("M%d(x x)"), "macro expansion makes more"},
		{"#define S(x) #x\n#define Q(x) S(x x)\n" + doubling("M%d(Q(x))"), "macro expansion makes more"},
		{strings.Replace(doubling("M%d(x x)"), "M40(a)", many("M17(a)", 100), 1), "tokens in all"},
		{`#include "self.h"`, "nested deeper"},
	} {
		p, log, err := Compile(Source{"a.cl", c[0]}, "", map[string]string{"self.h": `#include "self.h"`})
		if err == nil {
			_, log, _ = Link([]*Program{p}, "")
		}
		if d := diagnostic.FindStringSubmatch(log); d == nil || !strings.Contains(d[3], c[1]) {
			t.Errorf("%.40q: want %q, got %.300s", c[0], c[1], log)
		}
	}
}

// Values that are made and then dropped, as phis are, still count in Insts.
func TestManyVariablesOverManyLoopsStaySmall(t *testing.T) {
	const count = 1000
	var declarations, loops strings.Builder
	for i := range count {
		fmt.Fprintf(&declarations, "int v%d = %[1]d;\n", i)
		fmt.Fprintf(&loops, "for (int j = 0; j < p[1] + 2; j++) v%d += j;\nif (p[1]) goto l%[1]d;\nv%d++;\n"+
			"l%[1]d: switch (p[1]) { case 0: *p += v%[1]d; }\n", i, i*7%count)
	}
	p := build(t, Source{Text: "kernel void k(global int *p) {" + declarations.String() + loops.String() + "}"}, "")
	var want int32
	var increments [count]int32
	for i := range int32(count) {
		increments[i*7%count]++
		want += i + 1 + increments[i]
	}
	if got, size := interpret(t, p, 0)[0], len(p.Module().Funcs[0].Insts); got != want || size > 100*count {
		t.Errorf("got %d, want %d; and %d values were made", got, want, size)
	}
}

func TestManyVariablesOverManyBackwardGotosStaySmall(t *testing.T) {
	const count = 600
	for name, line := range map[string]func(i int) string{
		"one after another": func(i int) string {
			return fmt.Sprintf("l%d: if (++v%d < %d) goto l%[1]d;\n", i, i*7%count, i*7%count+3)
		},
		"overlapping":    func(i int) string { return fmt.Sprintf("l%d: if (p[1]) goto l%d; v%d += 3;\n", i, i&^3|i&1, i*7%count) },
		"never assigned": func(i int) string { return fmt.Sprintf("l%d: if (p[1] > v%[1]d) goto l%d; *p += 3;\n", i, i/2) },
	} {
		var declarations, body, sum strings.Builder
		for i := range count {
			fmt.Fprintf(&declarations, "int v%d = p[1] + %[1]d;\n", i)
			body.WriteString(line(i))
			fmt.Fprintf(&sum, "*p += v%d;\n", i)
		}
		p := build(t, Source{Text: "kernel void k(global int *p) {" + declarations.String() + body.String() + sum.String() + "}"}, "")
		const want = count*(count-1)/2 + 3*count
		if got, size := interpret(t, p, 0)[0], len(p.Module().Funcs[0].Insts); got != want || size > 100*count {
			t.Errorf("%s: got %d, want %d; and %d values were made", name, got, want, size)
		}
	}
}

func requireNoBug(t *testing.T, p *Program, err error) {
	if err == nil {
		err = ir.Verify(p.Module(), ir.Item)
	} else if !strings.Contains(err.Error(), "internal compiler error") {
		return
	}
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzBuild(f *testing.F) {
	header := sources(f, "testdata/run/check.h")[0].Text
	for _, src := range sources(f, "testdata/*/*.cl") {
		f.Add(strings.Replace(src.Text, `#include "check.h"`, header, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			t.Skip("reads files")
		}
		src := Source{Text: text}
		p, _, err := Build(src, optionsOf(src))
		if requireNoBug(t, p, err); err == nil {
			if _, err := Open(p.Binary()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
