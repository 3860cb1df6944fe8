package array_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

func sorts[T array.Number](r *rig, spread int64) {
	sort := cl.Must(array.NewSort[T](r.dev))
	defer sort.Close()
	for _, n := range append(r.lengths(), 5003) {
		data := random[T](n, spread)
		keys := upload(r, data)
		r.done(sort.Run(r.q, keys))
		slices.Sort(data)
		holds(r, keys, data)
	}
}

func TestSort(t *testing.T) {
	r := open(t)
	sorts[int8](r, 200)
	sorts[uint16](r, 1<<16)
	sorts[int32](r, 1<<32)
	sorts[uint64](r, 1<<61)
	sorts[float32](r, 1<<40)
	sorts[float64](r, 1<<61)
}

func TestSpecialFloatsSortInTheirTotalOrder(t *testing.T) {
	r := open(t)
	want := []uint32{0xffc00000, 0xff800000, 0xbf800000, 0x80000001, 0x80000000, 0, 1, math.Float32bits(1), 0x7f800000, 0x7fc00000}
	bits := upload(r, slices.Concat(want[5:], want[:5]))
	r.done(cl.Must(array.NewSort[float32](r.dev)).Run(r.q, cl.Must(cl.Reinterpret[float32](bits))))
	holds(r, bits, want)
}

func sortsStably[K array.Number](r *rig, sort *array.SortByKey[K, float64], data []K) {
	r.Helper()
	order := make([]float64, len(data))
	for i := range order {
		order[i] = float64(i)
	}
	keys, values := upload(r, data), upload(r, order)
	r.done(sort.Run(r.q, keys, values))
	slices.SortFunc(order, func(a, b float64) int { return cmp.Or(cmp.Compare(data[int(a)], data[int(b)]), cmp.Compare(a, b)) })
	holds(r, values, order)
	holds(r, keys, slices.Sorted(slices.Values(data)))
}

func TestSortByKeyIsStable(t *testing.T) {
	r := open(t)
	sort := cl.Must(array.NewSortByKey[int16, float64](r.dev))
	for _, n := range r.lengths() {
		sortsStably(r, sort, random[int16](n, 300))
	}
}

// A short sort looks first at the top bits of the keys' range, which say little about keys that crowd together.
func TestSortOfKeysInClusters(t *testing.T) {
	r := open(t)
	sort := cl.Must(array.NewSortByKey[int64, float64](r.dev))
	for outlier := range 63 {
		for _, spread := range []int64{0, 3, 1 << (outlier / 2)} {
			sortsStably(r, sort, append(random[int64](200, spread), 1<<outlier, -1<<outlier))
		}
	}
	// A long one deals its keys into buckets, of which these leave most empty, or fill one with a cluster.
	for _, spread := range []int64{0, 3, 1 << 20} {
		sortsStably(r, sort, append(random[int64](70_000, spread), math.MaxInt64, math.MinInt64))
	}
}
