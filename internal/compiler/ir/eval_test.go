package ir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestEvalEdges(t *testing.T) {
	const minusOne, least = math.MaxUint64, 1 << 63
	for _, c := range []struct {
		op         Op
		to, from   Kind
		a, b, want uint64
	}{
		{OpDivS, I64, I64, least, minusOne, least},
		{OpDivS, I8, I8, 0xf9, 2, 0xfd},
		{OpDivU, I32, I32, 9, 0, 9},
		{OpRemS, I8, I8, 0xf9, 2, 0xff},
		{OpRemS, I32, I32, 9, 0, 0},
		{OpMulHiS, I64, I64, minusOne, 5, minusOne},
		{OpMulHiS, I64, I64, least, least, 1 << 62},
		{OpMulHiU, I16, I16, 0xffff, 0xffff, 0xfffe},
		{OpMulLowS, I64, I64, 0x1_ffff_ffff, 0x7_0000_0001, minusOne},
		{OpMulLowU, I64, I64, 0x1_ffff_ffff, 0x7_0000_0002, 0x1_ffff_fffe},
		{OpRotl, I8, I8, 0x81, 9, 0x03},
		{OpRotl, I64, I64, 5, 64, 5},
		{OpAddSatS, I8, I8, 0x80, 0xff, 0x80},
		{OpAddSatS, I64, I64, least - 1, 1, least - 1},
		{OpSubSatS, I16, I16, 0, 0x8000, 0x7fff},
		{OpAddSatU, I64, I64, minusOne - 1, 3, minusOne},
		{OpSubSatU, I8, I8, 1, 2, 0},
		{OpAbs, I8, I8, 0x80, 0, 0x80},
		{OpClz, I16, I16, 0, 0, 16},
		{OpCtz, I8, I8, 0, 0, 8},
		{OpSExt, I32, Bool, 1, 0, 0xffffffff},
		{OpFLt, I32, F32, 0, 1, 0xffffffff},
		{OpFMin, F32, F32, 0, 0x80000000, 0x80000000},
		{OpFMax, F32, F32, 0x7fc00000, 1, 1},
		{OpFNeg, F32, F32, 0x7f800001, 0, 0xff800001},
		{OpRint, F32, F32, 0x40200000, 0, 0x40000000},
		{OpRcpApprox, F32, F32, 0x40400000, 0, 0x3eaaa000},
		{OpRsqrtApprox, F32, F32, 0x80000000, 0, 0xff800000},
		{OpUToF, F32, I64, 1<<63 + 1<<39 + 1, 0, 0x5f000001},
		{OpSToF, F32, I64, least, 0, 0xdf000000},
		{OpFToU, I64, F32, 0x5f000001, 0, 1<<63 + 1<<40},
		{OpFToS, I32, F64, 0xc004000000000000, 0, 0xfffffffe},
		{OpFToHalf, I16, F32, 0x477ff000, 0, 0x7c00},
		{OpFToHalf, I16, F32, 0x477fefff, 0, 0x7bff},
	} {
		if got := Eval(c.op, c.to, c.from, c.a, c.b, 0); got != c.want {
			t.Errorf("%s %s %#x, %#x = %#x, want %#x", c.op, c.to, c.a, c.b, got, c.want)
		}
	}
}

func TestHalvesRoundToNearestEven(t *testing.T) {
	widen := func(h uint64) uint64 { return Eval(OpHalfToF, F32, I16, h, 0, 0) }
	if widen(0x3c00) != 0x3f800000 || widen(0x8001) != 0xb3800000 {
		t.Fatal("halves have the wrong scale")
	}
	for h := range uint64(0x7bff) {
		tie := F32.round((F32.float(widen(h)) + F32.float(widen(h+1))) / 2)
		for _, c := range [][2]uint64{{widen(h), h}, {tie - 1, h}, {tie, h + h&1}, {tie + 1, h + 1}} {
			if got := Eval(OpFToHalf, I16, F32, c[0], 0, 0); got != c[1] {
				t.Fatalf("%#x became %#x, want %#x", c[0], got, c[1])
			}
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// Products of short significands often land on a tie, which a tiny addend must break.
	short := func(exponent int) float64 {
		return F32.float(F32.round(math.Ldexp(float64(r.IntN(1<<14)-1<<13), exponent)))
	}
	for range 20000 {
		scale := pick(r, 0, -75, -80, 50)
		a, b, c := short(scale), short(scale), short(2*scale-r.IntN(100))
		exact := new(big.Float).SetPrec(1000).SetFloat64(a * b)
		want, _ := exact.Add(exact, big.NewFloat(c)).Float32()
		if got := Eval(OpFMA, F32, F32, F32.round(a), F32.round(b), F32.round(c)); F32.float(got) != float64(want) {
			t.Fatalf("fma(%x, %x, %x) = %x, want %x", a, b, c, F32.float(got), want)
		}
	}
}
