package workload

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

const header = `// A comment.
// @kernel k
// @options -DA=1  -DB
// @global 4*8+2 0x10
// @local 2 1
// @launches 1e+1
// @arg a inout float 8 fill=-1:1,.5 tol=1e-6 outliers=0.25
// @arg b in uchar 2*4*3 image=2 step=1
// @arg c scalar int -3 step=2
// @arg d local double 4
kernel void k() {} // @ not a header
`

func TestParse(t *testing.T) {
	want := Workload{
		Path: "k.cl", Kernel: "k", Options: "-DA=1  -DB", Global: []int{34, 16}, Local: []int{2, 1}, Launches: 10,
		Args: []Arg{
			{Name: "a", Line: 7, Role: InOut, Type: Float, Count: 8, Fill: []Range{{-1, 1}, {0.5, 0.5}}, Tolerance: 1e-6, Outliers: 0.25},
			{Name: "b", Line: 8, Role: In, Type: Uchar, Count: 24, ImageWidth: 2, Step: 1},
			{Name: "c", Line: 9, Role: Scalar, Type: Int, Count: 1, Whole: 1<<64 - 3, Step: 2},
			{Name: "d", Line: 10, Role: Local, Type: Double, Count: 4},
		},
	}
	for name, source := range map[string]string{
		"plain":           header,
		"CRLF":            strings.ReplaceAll(header, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(header, "\n", "\r"),
		"byte-order mark": "\ufeff// @launches 10\n" + strings.NewReplacer("// A comment.\n", "", "@launches", "").Replace(header),
		"spacing":         strings.NewReplacer("\n// @", " \n\t//@", "@arg ", "@arg\u00a0\t").Replace(header),
		"Latin-1":         "// caf\xe9" + header,
		"remarks":         strings.NewReplacer("0x10", "0x10 // rows", "step=2", "step=2 //each time").Replace(header),
		"suffixes":        strings.NewReplacer("4*8", "4u*8UL", "0x10", "0x10u", ".5", ".5f").Replace(header),
	} {
		want.Source = source
		if got, err := Parse("k.cl", source); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for line, want := range map[string]string{
		"@kernel other":                           "3:4: error: @kernel was already given on line 1",
		"@grid 4":                                 `3:4: error: unknown line "@grid"`,
		"@local":                                  "3:10: error: expected a size",
		"@local 1 1":                              "3:4: error: @local has 2 sizes but @global has 1",
		"@local 1 1 1 1":                          `3:17: error: unexpected "1"`,
		"@local 0":                                "3:11: error: 0 is not a whole number from 1",
		"@local 1.5":                              "1.5 is not a whole number",
		"@local 1,024":                            `"1,024" is not a number`,
		"@local 2*":                               `"2*" is not a number`,
		"@launches 1e9":                           "from 1 to 16777216",
		"@arg a":                                  "expected a role",
		"@arg a both float 1":                     `3:11: error: unknown role "both"`,
		"@arg a in float4 1":                      `unknown type "float4"`,
		"@arg a in float 1e30":                    "not a whole number",
		"@arg a in float 1 fill":                  "expected KEY=VALUE",
		"@arg a in float 1 fill=0:1,0:x":          `3:33: error: "x" is not a number`,
		"@arg a in float 1 fill=nan":              `"nan" is not a number`,
		"@arg a in float 1 fill=1e999":            "too large",
		"@arg a in float 1 tol=-1":                "negative",
		"@arg a in float 1 seed=1":                `unknown key "seed"`,
		"@arg a in int 4 image=1":                 "uchar or float, not int",
		"@arg a in float 12 image=2":              "not whole rows",
		"@arg a in float 12 image=0":              "not a whole number",
		"@arg a scalar uchar 256":                 "256 is not a value of type uchar",
		"@arg a scalar uint -1":                   "-1 is not a value of type uint",
		"@arg a scalar ulong 0x10000000000000000": "is not a value of type ulong",
		"@arg a scalar long -9223372036854775809": "is not a value of type long",
		"@arg a scalar long 1e999":                "too large",
		"@arg a scalar half 70000":                "70000 is not a value of type half",
		"@arg a scalar int 2.5":                   "2.5 is not a value of type int",
		"@arg a scalar int 1 fill=2":              "fill does not apply to a scalar",
	} {
		if _, err := Parse("k.cl", "// @kernel k\n// @global 8\n// "+line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := Parse("k.cl", ""); err == nil || !strings.HasPrefix(err.Error(), `k.cl:1:1: error: the file has no "// @kernel"`) {
		t.Errorf("an empty file: got %v", err)
	}
}

func TestScalarsAreExact(t *testing.T) {
	for text, want := range map[string]any{
		"ulong 0x9e3779b97f4a7c15":        uint64(0x9e3779b97f4a7c15),
		"ulong 18446744073709551615":      uint64(math.MaxUint64),
		"ulong 3*0x2000000000000001+1":    uint64(0x6000000000000004),
		"ulong 1e19+1e-9999999999 step=1": uint64(1e19 + 2),
		"long -9223372036854775807":       int64(-math.MaxInt64),
		"long 9007199254740993 step=-1":   int64(1<<53 - 1),
		"int 0.1*10 step=-0.25":           int32(0),
		"uchar 255 step=1":                uint8(1),
		"uint 0x1f":                       uint32(31),
		"float 0.1f step=1":               float32(2.1),
	} {
		w, err := Parse("k.cl", "// @kernel k\n// @global 8\n// @arg a scalar "+text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := w.Args[0].valueIn(2).element(0); got != want {
			t.Errorf("%s is %v in the third launch, want %v", text, got, want)
		}
	}
}

// The values are those that the C yardstick gives the same arguments.
func TestFills(t *testing.T) {
	w := Workload{Args: []Arg{
		{Type: Float, Count: 3, Fill: []Range{{-1, 1}, {7, 7}}},
		{Type: Int, Count: 3, Fill: []Range{{-16, 0}}, Step: 16},
		{Type: Ulong, Count: 1, Fill: []Range{{1, 9e18}}},
		{Type: Uchar, Count: 3, Step: 200},
		{Type: Short, Count: 2},
		{Type: Half, Count: 2, Step: 0.1},
	}}
	for i, want := range []Data{
		Numbers[float32]{-0.212700531, 7, 0.518032432}, Numbers[int32]{-9, 5, 23}, Numbers[uint64]{528617095032413376},
		Numbers[uint8]{0, 200, 144}, Numbers[int16]{0, 0}, halves{Numbers[uint16]{0, 0x2e66}},
	} {
		if got := w.Initial(i); !reflect.DeepEqual(got, want) {
			t.Errorf("argument %d: got %v, want %v", i, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	type floats = Numbers[float64]
	nan, inf := math.NaN(), math.Inf(1)
	for _, test := range []struct {
		arg       Arg
		got, want Data
		message   string
	}{
		{Arg{Type: Int}, Numbers[int32]{1, 5, 4}, Numbers[int32]{1, 2, 3}, "2 of 3 elements of a differ; the first is a[1] = 5, not 2"},
		{Arg{Type: Int, Tolerance: 1}, Numbers[int32]{1, 3}, Numbers[int32]{2, 2}, ""},
		{Arg{Type: Int, Outliers: 0.5}, Numbers[int32]{1, 9}, Numbers[int32]{1, 2}, ""},
		{Arg{Type: Ulong}, Numbers[uint64]{1<<60 + 1}, Numbers[uint64]{1 << 60}, "1 of 1"},
		{Arg{Type: Double}, floats{math.Copysign(0, -1)}, floats{0}, "1 of 1"},
		{Arg{Type: Double}, floats{-nan}, floats{nan}, ""},
		{Arg{Type: Double, Tolerance: 0.125}, floats{0.5, 5}, floats{0, 4}, ""},
		{Arg{Type: Double, Tolerance: 0.125}, floats{0.6, 5.1}, floats{0, 4}, "2 of 2"},
		{Arg{Type: Double, Tolerance: 1}, floats{nan, 1, 9}, floats{1, inf, 1}, "3 of 3"},
	} {
		test.arg.Name = "a"
		err := test.arg.Compare(test.got, test.want)
		if (err == nil) != (test.message == "") || err != nil && !strings.Contains(err.Error(), test.message) {
			t.Errorf("%v against %v: got %v, want %q", test.got, test.want, err, test.message)
		}
	}
}

func TestSummarise(t *testing.T) {
	got := Summarise(Numbers[float64]{-2, math.NaN(), 0, 8})
	if want := (Summary{Min: -2, Max: 8, Mean: 2, Magnitude: 10, NotFinite: 1, nonZero: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
