package ir

import (
	"os"
	"strings"
	"testing"
)

func TestTextRoundTrips(t *testing.T) {
	text, err := os.ReadFile("testdata/everything.ir")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := Verify(m, Item); err != nil {
		t.Error(err)
	}
	if got := m.String(); got != string(text) {
		t.Errorf("printed as\n%s", got)
	}
	for i := range text {
		if m, err := Parse(string(text[:i]) + string(text[i+1:])); (m == nil) == (err == nil) {
			t.Fatalf("without byte %d: module %v with error %v", i, m, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		stage      Stage
		body, want string
	}{
		{Item, "%a = frob i32 %x", `line 2: "frob" is not an operation`},
		{Item, "%a = add i32 %x, %y", "y is not declared"},
		{Item, "store %p, 1", "operand 2 needs a type"},
		{Item, "%a = add i32 %x, 1 wrap", `unexpected "wrap"`},
		{Item, "jump b\nb:\n%a = phi i32", "for each predecessor"},
		{Item, "%a = add i64 %x, 1", "b0: %2 = add i64 %0, 1: cannot give i64 from [i32 i64]"},
		{Item, "%a = add i32 %x", "has 1 operands, want 2"},
		{Item, "%a = add i32 %a, 1", "does not dominate"},
		{Item, "branch true, a, b\na:\n%a = abs i32 %x\njump b\nb:\nstore %p, %a", "does not dominate"},
		{Item, "branch true, a, a\na:", "two edges"},
		{Item, "return", "one terminator"},
		{Item, "jump entry\na:", "has a predecessor"},
		{Item, "%a = load bool %p", "cannot give bool"},
		{Item, "%a = shuffle i8x2 i8x2 0, i8x2 1, <0 4>", "cannot give"},
		{Item, "%a = any bool boolx4 true", "not allowed in item form"},
		{Gang, "store %p, localid.1", "not allowed in gang form"},
		{Gang, "%a = load f32x3 %p", "not allowed in gang form"},
		{Gang, "%a = flt i32x4 f32x4 0, f32x4 1", "cannot give"},
		{Legal, "%a = load f32x32 %p", "not allowed in legal form"},
		{Legal, "%a = add i8 1, 2", "not allowed in legal form"},
	} {
		m, err := Parse("func @f(%x i32, %p ptr) {\n" + c.body + "\nreturn\n}")
		if err == nil {
			err = Verify(m, c.stage)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.body, err, c.want)
		}
	}
}
