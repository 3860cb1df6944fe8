package array

import "github.com/trefoil-cl/trefoil/cl"

// A sorter is a radix sort, a byte at a time from the least significant.
// On a CPU, short buffers and keys of eight bytes have quicker ways.
type sorter[K, V Number] struct {
	plan
	offsets *Scan[uint32]
	unit    int
}

// A sample sort deals the keys into so many buckets, whose bounds it takes from a sample of this size.
const buckets, sampleSize = 128, 4096

func (s *sorter[K, V]) init(dev *cl.Device, hasValues bool) (err error) {
	s.plan = newPlan(dev)
	const entry, besides = 4, 48 // bytes of local memory, as gpu/sort.cl declares it
	s.unit = s.tile(sizeOf[K]()+entry, besides)
	if s.offsets, err = s.newOffsets(); err != nil {
		return err
	}
	// Only a CPU has samplesort.cl and shortsort.cl.
	return s.build("samplesort.cl", declare[K](), "typedef "+scalarOf[V]().name+" value_t;\n", define("HAS_VALUES", truth(hasValues)),
		define("TILE", s.unit), define("BUCKETS", buckets), define("SAMPLE", sampleSize),
		Sum[uint32]().define(s.shape), s.source("sort.cl"), s.source("shortsort.cl"))
}

// elements are the buffers of some keys and of their values, which may be nil.
type elements struct{ keys, values any }

func (s *sorter[K, V]) run(c *chain, keys *cl.Buffer[K], values *cl.Buffer[V]) (cl.Event, error) {
	n := keys.Len()
	own, spare := elements{keys: keys}, elements{keys: scratch[K](c, n)}
	if values != nil {
		own.values, spare.values = values, scratch[V](c, n)
	}
	if s.cpu && n <= 2*s.unit {
		c.launch(s.kernels["sort_short"], s.walkers(1), own.keys, own.values, spare.keys, spare.values, n)
		return c.end()
	}

	const digits = 256
	cut := s.split(n, s.unit)
	places := scratch[uint32](c, digits*cut.pieces)
	pass := func(kind string, dst, src elements, by any) {
		c.launch(s.kernels["tally"+kind], s.walkers(cut.pieces), places, src.keys, n, cut.length, by)
		s.offsets.enqueue(c, places, places, digits*cut.pieces, "exclusive")
		c.launch(s.kernels["scatter"+kind], s.walkers(cut.pieces), dst.keys, dst.values, src.keys, src.values, places, n, cut.length, by)
	}
	if s.cpu && sizeOf[K]() == 8 {
		sample, bucketOf := scratch[K](c, 2*sampleSize), scratch[uint8](c, n)
		c.launch(s.kernels["take_sample"], s.walkers(1), sample, keys, n)
		c.launch(s.kernels["find_buckets"], s.walkers(cut.pieces), bucketOf, keys, sample, n, cut.length)
		pass("_buckets", spare, own, bucketOf)
		c.launch(s.kernels["sort_buckets"], s.walkers(buckets), own.keys, own.values, spare.keys, spare.values, places, cut.pieces)
		return c.end()
	}
	// One-byte keys take a second pass, which changes nothing, to get back to their own buffer.
	for i := range max(sizeOf[K](), 2) {
		pass("", spare, own, 8*(i%sizeOf[K]()))
		own, spare = spare, own
	}
	return c.end()
}

// Sort puts a buffer in ascending order. Among floats, −0 comes before 0, and a
// NaN goes first or last according to its sign.
type Sort[T Number] struct{ sorter[T, T] }

// NewSort builds a sort.
func NewSort[T Number](dev *cl.Device) (*Sort[T], error) {
	s := new(Sort[T])
	return built(s, s.init(dev, false))
}

// Run enqueues sorting keys in place.
func (s *Sort[T]) Run(q *cl.Queue, keys *cl.Buffer[T]) (cl.Event, error) {
	return s.run(s.newChain("Sort", q), keys, nil)
}

// SortByKey is a stable Sort that moves a value with each key.
type SortByKey[K, V Number] struct{ sorter[K, V] }

// NewSortByKey builds a sort by key.
func NewSortByKey[K, V Number](dev *cl.Device) (*SortByKey[K, V], error) {
	s := new(SortByKey[K, V])
	return built(s, s.init(dev, true))
}

// Run enqueues sorting keys and values in place.
func (s *SortByKey[K, V]) Run(q *cl.Queue, keys *cl.Buffer[K], values *cl.Buffer[V]) (cl.Event, error) {
	c := s.newChain("SortByKey", q)
	c.requireLen("values", values, keys.Len())
	c.require(any(keys) != any(values), "keys is values")
	return s.run(c, keys, values)
}
