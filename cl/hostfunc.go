package cl

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Call enqueues a Go function as a command, which runs on a goroutine of its own.
//
//	q.Call(func(dst, src []float32) error { ... }, out, in)
//
// The function takes a []T for each *Buffer[T]. Before those it may take a
// context.Context, which ends if the command is cancelled. It may return an
// error; that, or a panic, fails the event.
//
// The slice of a buffer made by Wrap is the wrapped memory. Any other is a
// copy, whose changes are stored when the function returns. So a slice that the
// function keeps never dangles.
func (q *Queue) Call(function any, buffers ...Memory) (Event, error) {
	c := q.begin("Call")
	f, err := newHostFunc(function, buffers)
	if err != nil {
		c.fail(driver.Errorf(driver.INVALID_ARG_VALUE, "%w", err))
		return c.refuse()
	}
	if c.useAll(buffers); c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.Call(f.run, c.mems, c.order))
}

// A hostFunc is a function whose type has been checked against its buffers.
type hostFunc struct {
	function     reflect.Value
	takesContext bool
	slices       []hostSlice
}

type hostSlice struct {
	sliceType reflect.Type
	length    int
	host      unsafe.Pointer
}

func newHostFunc(function any, buffers []Memory) (*hostFunc, error) {
	f := &hostFunc{function: reflect.ValueOf(function)}
	if f.function.Kind() != reflect.Func || f.function.IsNil() {
		return nil, fmt.Errorf("the function is a %T, or nil", function)
	}
	t, first := f.function.Type(), 0
	if t.NumOut() > 1 || t.NumOut() == 1 && t.Out(0) != reflect.TypeFor[error]() {
		return nil, fmt.Errorf("%s must return an error or nothing", t)
	}
	if f.takesContext = t.NumIn() > 0 && t.In(0) == reflect.TypeFor[context.Context](); f.takesContext {
		first = 1
	}
	if t.NumIn()-first != len(buffers) || t.IsVariadic() {
		return nil, fmt.Errorf("%s does not take one slice for each of %d buffers", t, len(buffers))
	}
	for i, b := range buffers {
		kind, element := abi.ArgValue, reflect.Type(nil)
		if b != nil {
			kind, element = classify(reflect.TypeOf(b))
		}
		slice := t.In(first + i)
		if kind != abi.ArgGlobal || slice.Kind() != reflect.Slice || slice.Elem() != element {
			return nil, fmt.Errorf("buffer %d is a %T, but the function takes %s for it", i, b, slice)
		}
		m := b.base()
		f.slices = append(f.slices, hostSlice{slice, m.length, m.host})
	}
	return f, nil
}

func (f *hostFunc) run(ctx context.Context, buffers [][]byte) error {
	args := make([]reflect.Value, 0, 1+len(f.slices))
	if f.takesContext {
		args = append(args, reflect.ValueOf(&ctx).Elem())
	}
	for i, s := range f.slices {
		element, device := s.sliceType.Elem(), buffers[i]
		if s.host == unsafe.Pointer(unsafe.SliceData(device)) {
			args = append(args, reflect.SliceAt(element, s.host, s.length))
			continue
		}
		arg := reflect.MakeSlice(s.sliceType, s.length, s.length)
		copied := unsafe.Slice((*byte)(arg.UnsafePointer()), s.length*int(element.Size()))
		copy(copied, device)
		original := originals.Get().(*[]byte)
		*original = append((*original)[:0], copied...)
		defer storeChanges(device, copied, original, goUniform(element).size)
		args = append(args, arg)
	}
	if results := f.function.Call(args); len(results) == 1 && !results[0].IsNil() {
		return results[0].Interface().(error)
	}
	return nil
}

// originals holds spare *[]byte, for what buffers held before a function ran.
var originals = sync.Pool{New: func() any { return new([]byte) }}

// storeChanges writes only the numbers that the function changed, since other commands, or another
// of its own slices, may share the buffer. Each takes grain bytes. It gives back the original.
func storeChanges(device, now []byte, original *[]byte, grain int) {
	defer originals.Put(original)
	store := storeChanged[uint8]
	switch grain {
	case 2:
		store = storeChanged[uint16]
	case 4:
		store = storeChanged[uint32]
	case 8:
		store = storeChanged[uint64]
	}
	const block = 4096
	for start := 0; start < len(now); start += block {
		end := min(start+block, len(now))
		if before := (*original)[start:end]; !bytes.Equal(now[start:end], before) {
			store(device[start:end], now[start:end], before)
		}
	}
}

func storeChanged[N uint8 | uint16 | uint32 | uint64](device, now, before []byte) {
	numbers := func(b []byte) []N {
		return unsafe.Slice((*N)(unsafe.Pointer(&b[0])), len(now)/int(unsafe.Sizeof(N(0))))
	}
	to, old := numbers(device), numbers(before)
	for i, n := range numbers(now) {
		if n != old[i] {
			to[i] = n
		}
	}
}
