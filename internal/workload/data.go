package workload

import (
	"math"
	"unsafe"

	"github.com/trefoil-cl/trefoil/cl"
)

// Type is one of OpenCL C's scalar types.
type Type uint8

// The types.
const (
	Char Type = iota
	Uchar
	Short
	Ushort
	Int
	Uint
	Long
	Ulong
	Float
	Double
	Half
)

var typeNames = []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "half"}

func (t Type) String() string { return typeNames[t] }

// Size is that of one element, in bytes.
func (t Type) Size() int { return [...]int{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2}[t] }

func (t Type) isFloat() bool { return t >= Float }

// Data is the contents of an argument.
type Data interface {
	// Bytes is the memory that holds the elements.
	Bytes() []byte
	len() int
	at(i int) float64
	set(i int, v float64)
	setWhole(i int, v uint64)
	element(i int) any
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Numbers is Data of one Go type.
type Numbers[T number] []T

func newData(t Type, count int) Data {
	return [...]func(int) Data{
		makeNumbers[int8], makeNumbers[uint8], makeNumbers[int16], makeNumbers[uint16],
		makeNumbers[int32], makeNumbers[uint32], makeNumbers[int64], makeNumbers[uint64],
		makeNumbers[float32], makeNumbers[float64], makeHalves,
	}[t](count)
}

func makeNumbers[T number](count int) Data { return make(Numbers[T], count) }

// Bytes implements Data.
func (n Numbers[T]) Bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(n))), len(n)*int(unsafe.Sizeof(n[0])))
}

func (n Numbers[T]) len() int          { return len(n) }
func (n Numbers[T]) at(i int) float64  { return float64(n[i]) }
func (n Numbers[T]) element(i int) any { return n[i] }

func (n Numbers[T]) setWhole(i int, v uint64) { n[i] = T(v) }

// set rounds down for an integer type, and wraps.
func (n Numbers[T]) set(i int, v float64) {
	if isFloat := T(1)/2 != 0; isFloat {
		n[i] = T(v)
	} else {
		n[i] = T(wholeOf(v))
	}
}

// wholeOf rounds down, to two's complement.
func wholeOf(v float64) uint64 {
	if v >= 1<<63 {
		return uint64(v)
	}
	return uint64(int64(math.Floor(v)))
}

type halves struct{ Numbers[uint16] }

func makeHalves(count int) Data { return halves{make(Numbers[uint16], count)} }

func (h halves) at(i int) float64     { return float64(cl.Half(h.Numbers[i]).Float32()) }
func (h halves) element(i int) any    { return cl.Half(h.Numbers[i]) }
func (h halves) set(i int, v float64) { h.Numbers[i] = uint16(cl.HalfOf(v)) }

// Initial returns what argument i holds before a run. The random numbers are
// those of bench/yardstick, so that both report the same sums.
func (w *Workload) Initial(i int) Data {
	a := &w.Args[i]
	if a.Role == Scalar {
		return a.valueIn(0)
	}
	data := newData(a.Type, a.Count)
	ranges := a.Fill
	if ranges == nil {
		if a.Step == 0 {
			return data
		}
		ranges = []Range{{}}
	}
	state := uint64(i) + 1
	for j, r := 0, 0; j < a.Count; j++ {
		state = state*6364136223846793005 + 1442695040888963407
		unit := float64(int64((state^state>>31)*0xd6e8feb86659fd93>>11)) * 0x1p-53
		// The conversions forbid fused multiply-adds, which would round otherwise.
		data.set(j, float64(float64(j)*a.Step)+ranges[r].Low+float64(unit*(ranges[r].High-ranges[r].Low)))
		if r++; r == len(ranges) {
			r = 0
		}
	}
	return data
}

// valueIn returns a scalar's value in one of the launches of a run.
func (a *Arg) valueIn(launch int) Data {
	data, growth := newData(a.Type, 1), float64(float64(launch)*a.Step)
	if a.Type.isFloat() {
		data.set(0, a.Value+growth)
	} else {
		data.setWhole(0, a.Whole+wholeOf(growth))
	}
	return data
}
