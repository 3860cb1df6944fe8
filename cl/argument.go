package cl

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Local is the argument for a local pointer: so many elements, shared by each work-group.
type Local[T any] int

// A typedArgument is a *Buffer, an *Image or a *Local.
type typedArgument interface {
	argumentType() (kind abi.ArgKind, element reflect.Type)
}

func (*Local[T]) argumentType() (abi.ArgKind, reflect.Type) {
	return abi.ArgLocal, reflect.TypeFor[T]()
}

var samplerType = reflect.TypeFor[Sampler]()

// classify returns the kind of parameter that a Go type is for, and the type of its elements if it has any.
func classify(t reflect.Type) (abi.ArgKind, reflect.Type) {
	named := t
	if t.Kind() == reflect.Pointer {
		named = t.Elem()
	}
	switch {
	case t == samplerType:
		return abi.ArgSampler, nil
	case named.PkgPath() == samplerType.PkgPath(): // and so not a type that embeds one of ours
		if typed, ok := reflect.New(named).Interface().(typedArgument); ok {
			if kind, element := typed.argumentType(); (kind == abi.ArgLocal) == (named == t) {
				return kind, element
			}
		}
	}
	return abi.ArgValue, nil
}

// A binding is how to pass values of one Go type to one parameter.
type binding struct {
	goType reflect.Type
	pass   passing
	size   int // of a value, or an element of local memory
}

type passing uint8

const (
	passBytes passing = iota
	passInt           // narrowed, if it fits
	passFloat         // rounded
	passNull
	passMemory
	passLocal
	passSampler
)

var wanted = [...]string{
	abi.ArgValue: "a value", abi.ArgGlobal: "a *cl.Buffer", abi.ArgConstant: "a *cl.Buffer",
	abi.ArgLocal: "a cl.Local", abi.ArgImage: "a *cl.Image", abi.ArgSampler: "a cl.Sampler",
}

// bind checks a Go type, which is nil for an untyped nil, against a parameter.
func bind(t reflect.Type, a *abi.Arg) (binding, error) {
	want := a.Kind
	if want == abi.ArgConstant {
		want = abi.ArgGlobal
	}
	if t == nil {
		if want != abi.ArgGlobal {
			return binding{}, fmt.Errorf("it takes %s, not nil", wanted[want])
		}
		return binding{pass: passNull}, nil
	}
	kind, element := classify(t)
	if kind != want {
		return binding{}, fmt.Errorf("it takes %s, not %s", wanted[want], t)
	}
	switch kind {
	case abi.ArgGlobal:
		return binding{t, passMemory, 0}, matchElement(element, a.Layout)
	case abi.ArgLocal:
		return binding{t, passLocal, int(element.Size())}, matchElement(element, a.Layout)
	case abi.ArgImage:
		return binding{t, passMemory, 0}, nil
	case abi.ArgSampler:
		return binding{t, passSampler, 0}, nil
	}
	return bindValue(t, a.Layout)
}

func bindValue(t reflect.Type, l *abi.Layout) (binding, error) {
	if err := checkPlain(t, t.String()); err != nil || l == nil {
		return binding{t, passBytes, int(t.Size())}, err
	}
	switch scalar := l.Elem == nil; {
	case scalar && t == reflect.TypeFor[int]() && (l.Scalar == abi.Signed || l.Scalar == abi.Unsigned):
		return binding{t, passInt, l.Size}, nil
	case scalar && t == reflect.TypeFor[float64]() && l.Scalar == abi.Float && l.Size < 8:
		return binding{t, passFloat, l.Size}, nil
	}
	return binding{t, passBytes, l.Size}, matchValue(t, l)
}

// bindingFor returns what an earlier launch found, if there has been one with that type.
func (k *Kernel) bindingFor(i int, t reflect.Type) *binding {
	for j := range k.accepted[i] {
		if b := &k.accepted[i][j]; b.goType == t {
			return b
		}
	}
	return nil
}

func (k *Kernel) accept(i int, t reflect.Type) (*binding, error) {
	b, err := bind(t, &k.signature.Args[i])
	if err == nil {
		k.accepted[i] = append(k.accepted[i], b)
	}
	return &b, err
}

// setArguments gives the driver a launch's arguments. The caller holds k.mu.
func (k *Kernel) setArguments(c *call, kernel driver.Kernel, args []any) (err error) {
	if k.reaches || len(args) != len(k.accepted) {
		if args, err = k.setReachable(c, kernel, args); err != nil {
			return err
		}
		if len(args) != len(k.accepted) {
			return driver.Errorf(driver.INVALID_KERNEL_ARGS, "got %d arguments for the %d parameters of %v", len(args), len(k.accepted), k)
		}
	}
	for i := range args {
		t := reflect.TypeOf(args[i])
		b := k.bindingFor(i, t)
		if b == nil {
			b, err = k.accept(i, t)
		}
		if err == nil {
			err = k.setArgument(c, kernel, i, b, dataWord(&args[i]))
		}
		if err != nil {
			return driver.Errorf(driver.INVALID_ARG_VALUE, "argument %d (%s): %w", i, declaration(&k.signature.Args[i]), err)
		}
	}
	return nil
}

// dataWord returns the pointer that an interface holds, or the address of any
// other value in it. Reading arguments this way leaves them on the caller's stack.
func dataWord(v *any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(v))[1] }

func (k *Kernel) setArgument(c *call, kernel driver.Kernel, i int, b *binding, data unsafe.Pointer) error {
	switch b.pass {
	case passNull:
		return kernel.SetMem(i, nil)
	case passMemory:
		if data == nil {
			return errors.New("it is a nil pointer; only an untyped nil stands for null")
		}
		m := (*memory)(data)
		mem := c.use(m)
		if c.err != nil {
			return c.err
		}
		if m.length == 0 {
			mem = nil
		}
		return kernel.SetMem(i, mem)
	case passLocal:
		size := c.scale("the count", *(*int)(data), b.size)
		if c.err != nil {
			return c.err
		}
		return kernel.SetLocal(i, size)
	case passSampler:
		sampler := c.sampler(k.device, *(*Sampler)(data))
		if c.err != nil {
			return c.err
		}
		return kernel.SetSampler(i, sampler)
	}
	value, err := c.valueBytes(*b, k.signature.Args[i].Layout, data)
	if err != nil {
		return err
	}
	return kernel.SetValue(i, value)
}

// valueBytes gives a value the type that it was bound to.
func (c *call) valueBytes(b binding, l *abi.Layout, data unsafe.Pointer) ([]byte, error) {
	switch b.pass {
	case passInt:
		v := int64(*(*int)(data))
		if !holds(l, v) {
			return nil, fmt.Errorf("it cannot hold %d", v)
		}
		return c.copyOf(unsafe.Pointer(&v), b.size), nil // devices are little-endian
	case passFloat:
		exact := *(*float64)(data)
		rounded := float32(exact)
		v := math.Float32bits(rounded)
		if b.size == 2 {
			half := HalfOf(exact)
			rounded, v = half.Float32(), uint32(half)
		}
		if math.IsInf(float64(rounded), 0) && !math.IsInf(exact, 0) {
			return nil, fmt.Errorf("it cannot hold %g", exact)
		}
		return c.copyOf(unsafe.Pointer(&v), b.size), nil
	}
	return c.copyOf(data, b.size), nil
}

func holds(integer *abi.Layout, v int64) bool {
	spare := 64 - 8*integer.Size
	signed, unsigned := v<<spare>>spare == v, v >= 0 && uint64(v)<<spare>>spare == uint64(v)
	return signed && (integer.Signless || integer.Scalar == abi.Signed) || unsigned && (integer.Signless || integer.Scalar == abi.Unsigned)
}

// copyOf copies a value to the call's own memory, so that the value does not escape.
func (c *call) copyOf(value unsafe.Pointer, size int) []byte {
	c.bytes = append(c.bytes[:0], unsafe.Slice((*byte)(value), size)...)
	return c.bytes
}
