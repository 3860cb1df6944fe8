package array

import (
	"reflect"

	"github.com/trefoil-cl/trefoil/cl"
)

// A sorter is a radix sort, a byte at a time from the least significant.
type sorter[K, V Number] struct {
	plan
	offsets *Scan[uint32]
}

func (s *sorter[K, V]) init(dev *cl.Device) error {
	err := s.build(dev, "sort.cl", declare[K](), "typedef "+scalarOf[V]().name+" value_t;\n")
	if err == nil {
		s.offsets, err = s.newOffsets()
	}
	return err
}

func (s *sorter[K, V]) run(c *chain, keys *cl.Buffer[K], values *cl.Buffer[V]) (cl.Event, error) {
	const digits = 256
	n, passes := keys.Len(), int(reflect.TypeFor[K]().Size())
	pieces := splitFor(s.dev, n, 64*digits)
	places := scratch[uint32](c, digits*pieces.pieces)
	keyPair, valuePair := [2]*cl.Buffer[K]{keys, scratch[K](c, n)}, [2]any{}
	if values != nil {
		valuePair = [2]any{values, scratch[V](c, n)}
	}
	// One-byte keys take a second pass, which changes nothing, to get back to their own buffer.
	for pass := range max(passes, 2) {
		from, to, shift := pass%2, 1-pass%2, 8*(pass%passes)
		c.launch(s.kernels["tally"], pieces.items(), places, keyPair[from], n, pieces.length, shift)
		s.offsets.enqueue(c, places, places, digits*pieces.pieces, "exclusive")
		c.launch(s.kernels["scatter"], pieces.items(),
			keyPair[to], valuePair[to], keyPair[from], valuePair[from], places, n, pieces.length, shift)
	}
	return c.end()
}

// Sort puts a buffer in ascending order. Among floats, −0 comes before 0, and a
// NaN goes first or last according to its sign.
type Sort[T Number] struct{ sorter[T, T] }

// NewSort builds a sort.
func NewSort[T Number](dev *cl.Device) (*Sort[T], error) {
	s := new(Sort[T])
	return built(s, s.init(dev))
}

// Run enqueues sorting keys in place.
func (s *Sort[T]) Run(q *cl.Queue, keys *cl.Buffer[T]) (cl.Event, error) {
	return s.run(newChain("Sort", q), keys, nil)
}

// SortByKey is a stable Sort that moves a value with each key.
type SortByKey[K, V Number] struct{ sorter[K, V] }

// NewSortByKey builds a sort by key.
func NewSortByKey[K, V Number](dev *cl.Device) (*SortByKey[K, V], error) {
	s := new(SortByKey[K, V])
	return built(s, s.init(dev))
}

// Run enqueues sorting keys and values in place.
func (s *SortByKey[K, V]) Run(q *cl.Queue, keys *cl.Buffer[K], values *cl.Buffer[V]) (cl.Event, error) {
	c := newChain("SortByKey", q)
	c.requireLen("values", values, keys.Len())
	return s.run(c, keys, values)
}
