package gotrace

import (
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

func (c *tracedContext) NewSharedBuffer(flags, size uint64, host driver.Host) (buffer driver.Mem, address uint64, err error) {
	sharer, ok := c.Context.(driver.Sharer)
	if !ok {
		return nil, 0, driver.ErrCannotShare
	}
	buffer, err = create(c.t, "NewBuffer", nil, trace.Object{Kind: trace.Buffer, Flags: flags, Size: size}, func() (inner driver.Mem, err error) {
		inner, address, err = sharer.NewSharedBuffer(flags, size, host)
		return inner, err
	}, wrapMemory)
	return buffer, address, err
}

func (k *kernel) SetReachable(buffers []driver.Mem) error {
	reacher, ok := k.Kernel.(driver.Reacher)
	if !ok {
		return driver.ErrCannotShare
	}
	if err := reacher.SetReachable(UnwrapAll(buffers)); err != nil {
		return err
	}
	var reachable []*trace.Handle
	for _, buffer := range buffers {
		reachable = append(reachable, handleOf(buffer))
	}
	k.handle.SetReachable(reachable)
	return nil
}
