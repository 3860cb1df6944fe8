package array

import "github.com/trefoil-cl/trefoil/cl"

// A sorter is a radix sort, a byte at a time from the least significant.
type sorter[K, V Number] struct {
	plan
	offsets *Scan[uint32]
	unit    int
}

func (s *sorter[K, V]) init(dev *cl.Device, hasValues bool) (err error) {
	s.plan = newPlan(dev)
	const entry, besides = 4, 48 // bytes of local memory, as gpu/sort.cl declares it
	s.unit = s.tile(sizeOf[K]()+entry, besides)
	if s.offsets, err = s.newOffsets(); err != nil {
		return err
	}
	return s.build("sort.cl", declare[K](), "typedef "+scalarOf[V]().name+" value_t;\n", define("HAS_VALUES", truth(hasValues)),
		define("TILE", s.unit), Sum[uint32]().define(s.shape))
}

func (s *sorter[K, V]) run(c *chain, keys *cl.Buffer[K], values *cl.Buffer[V]) (cl.Event, error) {
	const digits = 256
	n, passes := keys.Len(), sizeOf[K]()
	keyPair, valuePair := [2]*cl.Buffer[K]{keys, scratch[K](c, n)}, [2]any{}
	if values != nil {
		valuePair = [2]any{values, scratch[V](c, n)}
	}
	cut := s.split(n, s.unit)
	if s.cpu && n <= 2*s.unit {
		c.launch(s.kernels["sort_alone"], s.walkers(1), keys, valuePair[0], keyPair[1], valuePair[1], n)
		return c.end()
	}
	places := scratch[uint32](c, digits*cut.pieces)
	// One-byte keys take a second pass, which changes nothing, to get back to their own buffer.
	for pass := range max(passes, 2) {
		from, to, shift := pass%2, 1-pass%2, 8*(pass%passes)
		c.launch(s.kernels["tally"], s.walkers(cut.pieces), places, keyPair[from], n, cut.length, shift)
		s.offsets.enqueue(c, places, places, digits*cut.pieces, "exclusive")
		c.launch(s.kernels["scatter"], s.walkers(cut.pieces),
			keyPair[to], valuePair[to], keyPair[from], valuePair[from], places, n, cut.length, shift)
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
