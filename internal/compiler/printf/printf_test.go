package printf

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// program holds strings, whose addresses are their positions plus one.
type program []string

func (p *program) intern(s string) uint64 {
	*p = append(*p, s)
	return uint64(len(*p))
}

func (p *program) read(address uint64) (string, bool) {
	if address-1 >= uint64(len(*p)) {
		return "", false
	}
	return (*p)[address-1], true
}

// record encodes a call. A slice is a vector.
func (p *program) record(format string, args ...any) []byte {
	words := []uint64{0, p.intern(format)}
	for _, arg := range args {
		lanes := reflect.ValueOf(arg)
		if lanes.Kind() != reflect.Slice {
			lanes = reflect.Append(reflect.Zero(reflect.SliceOf(lanes.Type())), lanes)
		}
		head, class := len(words), abi.Address
		words = append(words, 0)
		for _, v := range lanes.Seq2() {
			switch {
			case v.CanInt():
				class, words = abi.Signed, append(words, uint64(v.Int()))
			case v.CanUint():
				class, words = abi.Unsigned, append(words, v.Uint())
			case v.CanFloat():
				class, words = abi.Float, append(words, math.Float64bits(v.Float()))
			default:
				words = append(words, p.intern(v.String()))
			}
		}
		words[head] = uint64(class) | uint64(lanes.Type().Elem().Size())<<8 | uint64(lanes.Len())<<16
	}
	words[0] = uint64(len(words) * word)
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	return data
}

func (p *program) text(t *testing.T, records []byte) string {
	t.Helper()
	var out strings.Builder
	if err := Format(records, p.read, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestConversions(t *testing.T) {
	inf, negativeZero := math.Inf(1), math.Copysign(0, -1)
	for _, c := range []struct {
		format, want string
		args         []any
	}{
		{"plain 100%%", "plain 100%", nil},
		{"%4d|%-4d|%04d|%+d|% d|%-04d|", "   7|7   |-007|+7| 7|7   |", []any{7, 7, -7, 7, 7, 7}},
		{"%.3i|%06.3d|%.0d|%+.0d", "007|  -007||+", []any{7, -7, 0, 0}},
		{"%u %hhu %hhd %hx %lx", "4294967295 255 -1 ffff ffffffffffffffff", []any{-1, -1, 255, -1, -1}},
		{"%ld %zu %+tu %lld", "-9223372036854775808 5000000000 3 4", []any{math.MinInt64, 5000000000, 3, 4}},
		{"%o %#o %#.3o %#.0o %#x %#X %#x %#06x", "11 011 011 0 0xff 0XFF 0 0x00ff", []any{9, 9, 9, 0, 255, 255, 0, 255}},
		{"%f %.0f %#.0f %08.2f %-7.1f|%+.1f", "1.500000 2 2. -0001.50 1.5    |-0.0", []any{1.5, 2.5, 2.5, -1.5, 1.5, negativeZero}},
		{"%e %.0E %#.0e %.2e", "1.250000e+02 1E-07 3.e+00 1.00e+100", []any{125.0, 1e-7, 3.0, 1e100}},
		{"%g %g %g %G %g %.0g", "100000 1e+06 0.0001 1.5E-05 0 3e+01", []any{1e5, 1e6, 1e-4, 1.5e-5, 0.0, 26.0}},
		{"%#g %#.2g %.3g %g", "1.00000 10. 1e+03 123.457", []any{1.0, 10.0, 999.7, 123.4567}},
		{"%a %A %.2a %#a %010a %a", "0x1.ep+3 0X1.4P-1 0x1.00p+10 0x1.p+0 0x00001p+1 0x0p+0", []any{15.0, 0.625, 1024.0, 1.0, 2.0, 0.0}},
		{"%f %E %05g %+a %F", "inf -INF   inf +inf NAN", []any{inf, -inf, inf, inf, -math.NaN()}},
		{"%c%3c%-3c|%c", "a  bc  |\xe9", []any{'a', 'b', 'c', 0xe9}},
		{"%s|%5s|%-5s|%.2s|%s|%s", "%d|  abc|abc  |ab||(null)", []any{"%d", "abc", "abc", "abc", "", 0}},
		{"%p %6p", "0x1f40   0x10", []any{8000, 16}},
		{"%*d|%*d|%.*f|%.*f", "  1|1  |0.5|0.500000", []any{3, 1, -3, 1, 1, 0.5, -1, 0.5}},
		{"%5.1v2hlf", "  1.0, -2.5", []any{[]float32{1, -2.5}}},
		{"%#v3hhx %v2hd %v2hlu", "0xff,0,0x1 -3,4 4294967295,1", []any{[]int8{-1, 0, 1}, []int16{-3, 4}, []int32{-1, 1}}},
		{"%v2lg %v2x %v2d", "0.1,2 ff,1 8589934592,0", []any{[]float64{0.1, 2}, []int8{-1, 1}, []int64{1 << 33, 0}}},
		{"%v16hhu", "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0", []any{make([]uint8, 16)}},

		{"%d %f %d %v4d", "2 3.000000 1 1,2", []any{2.5, 3, []int32{1, 2}, []int32{1, 2}}},
		{"%d %d %y %", "1 %d %y %", []any{1}},
		{"%99999999999999999999d %vd %d", "%99999999999999999999d %vd 3", []any{1, 2, 3}},
	} {
		var p program
		if got := p.text(t, p.record(c.format, c.args...)); got != c.want {
			t.Errorf("%q gives %q, not %q", c.format, got, c.want)
		}
	}
}

func TestUnwrittenSpaceIsSkipped(t *testing.T) {
	var p program
	gap := make([]byte, 3*word)
	if got := p.text(t, slices.Concat(p.record("%d ", 1), gap, p.record("%s", "two"), gap)); got != "1 two" {
		t.Errorf("got %q", got)
	}
}

func TestDamageSparesEarlierRecords(t *testing.T) {
	var p program
	first, second := p.record("first "), p.record("%*.*v4d %s %a %v2x", 1, 2, []int32{1, 2, 3, 4}, "s", 1.5, []int8{1, 2})
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		damaged := slices.Clone(second)
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		if got := p.text(t, slices.Concat(first, damaged)); !strings.HasPrefix(got, "first ") {
			t.Fatalf("got %q", got)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }

func TestWriteErrorIsReturned(t *testing.T) {
	var p program
	if err := Format(p.record("x"), p.read, fullDisk{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
