package array

import "github.com/trefoil-cl/trefoil/cl"

// Random fills buffers with numbers from the Philox-4x32-10 generator. An
// element depends only on the seed and its index. They are not fit for secrets.
type Random[T Number] struct{ plan }

// NewUniform builds a generator of floats in [0, 1), or of integers over their whole range.
func NewUniform[T Number](dev *cl.Device) (*Random[T], error) {
	r := &Random[T]{newPlan(dev)}
	return built(r, r.build("random.cl", declare[T]()))
}

// NewNormal builds a generator of the normal distribution with mean 0 and variance 1.
func NewNormal[T Float](dev *cl.Device) (*Random[T], error) {
	r := &Random[T]{newPlan(dev)}
	return built(r, r.build("random.cl", declare[T](), "#define NORMAL\n"))
}

// Run enqueues filling dst.
func (r *Random[T]) Run(q *cl.Queue, dst *cl.Buffer[T], seed uint64) (cl.Event, error) {
	c, perBlock := r.newChain("Random", q), 16/max(sizeOf[T](), 4)
	c.launch(r.kernels["generate"], cl.Global(divideUp(dst.Len(), perBlock)), dst, dst.Len(), seed)
	return c.end()
}
