package installed

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Call fetches the buffers, calls f, and stores what it changed. Mapping them would
// not do: a buffer may be given twice, and kernels may be reading it meanwhile.
func (q *queue) Call(f driver.HostFunc, buffers []driver.Mem, o driver.Order) (driver.Event, error) {
	c := q.context
	mems, err := c.own(buffers)
	if err != nil {
		return nil, err
	}
	return q.host(&command{kind: driver.COMMAND_NATIVE_KERNEL, mems: mems}, &o, func(ctx context.Context) error {
		windows, contents := windowsOn(mems)
		for _, w := range windows {
			if err := c.move(clEnqueueReadBuffer, w.buffer, w.start, w.data, ctx.Done()); err != nil {
				return err
			}
			w.before = bytes.Clone(w.data)
		}
		// The twins' queue turns an error or a panic into a failure.
		_, failure := q.rules.Call(func(context.Context, [][]byte) error { return f(ctx, contents) }, nil, driver.Order{Block: true})
		for _, w := range windows {
			from, to := changed(w.before, w.data)
			if err := c.move(clEnqueueWriteBuffer, w.buffer, w.start+uint64(from), w.data[from:to], nil); failure == nil {
				failure = err
			}
		}
		return failure
	})
}

// A window is a run of a buffer's bytes that a function sees, through the buffer or sub-buffers that overlap.
type window struct {
	buffer       *mem
	start, end   uint64
	data, before []byte
}

// windowsOn returns the windows for some buffers, and each buffer's bytes within its window.
func windowsOn(mems []*mem) (windows []*window, contents [][]byte) {
	of := map[*mem]*window{}
	for _, m := range slices.SortedFunc(slices.Values(mems), func(a, b *mem) int { return cmp.Compare(a.origin, b.origin) }) {
		at := slices.IndexFunc(windows, func(w *window) bool { return w.buffer == m.whole() && m.origin < w.end })
		if at < 0 {
			at, windows = len(windows), append(windows, &window{buffer: m.whole(), start: m.origin})
		}
		w := windows[at]
		w.end, of[m] = max(w.end, m.origin+m.size), w
	}
	for _, w := range windows {
		if w.buffer.host != nil {
			w.data = unsafe.Slice((*byte)(w.buffer.host), w.buffer.size)[w.start:w.end]
		} else {
			w.data = make([]byte, w.end-w.start)
		}
	}
	for _, m := range mems {
		contents = append(contents, of[m].data[m.origin-of[m].start:][:m.size])
	}
	return windows, contents
}

// changed returns the range from the first byte that differs to the last.
func changed(before, after []byte) (from, to int) {
	to = len(after)
	for _, step := range []int{4096, 1} {
		for to-from >= step && bytes.Equal(before[from:from+step], after[from:from+step]) {
			from += step
		}
		for to-from >= step && bytes.Equal(before[to-step:to], after[to-step:to]) {
			to -= step
		}
	}
	return from, to
}
