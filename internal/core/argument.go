package core

import (
	"fmt"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// arg returns the description of an argument.
func (k *Kernel) arg(index int) (*abi.Arg, error) {
	if uint(index) >= uint(len(k.args)) {
		return nil, driver.Errorf(driver.INVALID_ARG_INDEX, "kernel %s has %d arguments, so none with index %d", k.signature.Name, len(k.args), index)
	}
	return &k.signature.Args[index], nil
}

func (k *Kernel) refuse(index int, code driver.Code, format string, args ...any) error {
	a := &k.signature.Args[index]
	return driver.Errorf(code, "argument %d of %s, %s %s, %s", index, k.signature.Name, a.TypeName, a.Name, fmt.Sprintf(format, args...))
}

func (k *Kernel) store(index int, value []byte) {
	copy(k.block[k.signature.Args[index].Offset:], value)
	if a := &k.args[index]; !a.set {
		a.set = true
		k.unset--
	} else if a.loose {
		a.loose = false
		k.loose--
	}
}

// SetValue implements driver.Kernel.
func (k *Kernel) SetValue(index int, value []byte) error {
	switch a, err := k.arg(index); {
	case err != nil:
		return err
	case a.Kind != abi.ArgValue:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "does not take a plain value")
	case len(value) != a.Size:
		return k.refuse(index, driver.INVALID_ARG_SIZE, "takes %d bytes, not %d", a.Size, len(value))
	}
	k.store(index, value)
	return nil
}

// SetMem implements driver.Kernel.
func (k *Kernel) SetMem(index int, mem driver.Mem) error {
	a, err := k.arg(index)
	if err != nil {
		return err
	}
	if !takesMem(a.Kind) {
		return k.refuse(index, driver.INVALID_ARG_VALUE, "does not take a buffer or an image")
	}
	if mem == nil && a.Kind != abi.ArgImage {
		k.args[index].mem = nil
		k.store(index, bytesOf(abi.Buffer{}))
		return nil
	}
	m, err := k.Context().own(mem, "object")
	if err != nil {
		return k.refuse(index, driver.CodeOf(err), "is refused: %v", err)
	}
	if a := &k.args[index]; a.mem == m && a.life == m.life {
		return nil
	}
	address := uint64(uintptr(m.data))
	switch im := m.image; {
	case (im != nil) != (a.Kind == abi.ArgImage) || im != nil && im.shape != a.Image:
		return k.refuse(index, driver.INVALID_MEM_OBJECT, "does not take this type of memory object")
	case im == nil:
		k.store(index, bytesOf(abi.Buffer{Address: address, Size: m.size}))
	case m.flags&driver.MEM_WRITE_ONLY != 0 && a.Access != abi.WriteOnly:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "cannot read a write-only image")
	case m.flags&driver.MEM_READ_ONLY != 0 && a.Access != abi.ReadOnly:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "cannot write a read-only image")
	default:
		k.store(index, bytesOf(abi.Image{
			Address: address, RowPitch: im.pitch.Row, SlicePitch: im.pitch.Slice,
			Width: uint32(im.size[0]), Height: uint32(im.size[1]), Depth: uint32(im.size[2]),
			Order: uint16(im.format.Order), ChannelType: uint16(im.format.Type),
			Size: extent(im.inBytes(im.size), im.pitch),
		}))
	}
	k.args[index].mem, k.args[index].life = m, m.life
	return nil
}

// SetLocal implements driver.Kernel. A launch judges the total.
func (k *Kernel) SetLocal(index int, size uint64) error {
	switch a, err := k.arg(index); {
	case err != nil:
		return err
	case a.Kind != abi.ArgLocal:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "does not take local memory")
	}
	const beyondAnyDevice = 1 << 40 // and small enough that no sum wraps
	k.args[index].local = min(size, beyondAnyDevice)
	k.localBytes, k.localAsked = 0, 0
	for i, a := range k.args {
		if k.signature.Args[i].Kind == abi.ArgLocal && (a.set || i == index) {
			k.store(i, bytesOf(abi.Buffer{Address: k.localBytes, Size: a.local}))
			k.localBytes += abi.RoundUp(a.local, abi.Alignment)
			k.localAsked += a.local
		}
	}
	return nil
}

// SetSampler implements driver.Kernel.
func (k *Kernel) SetSampler(index int, sampler driver.Sampler) error {
	s, _ := sampler.(*Sampler)
	switch a, err := k.arg(index); {
	case err != nil:
		return err
	case a.Kind != abi.ArgSampler:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "does not take a sampler")
	case s == nil || !s.Alive():
		return k.refuse(index, driver.INVALID_SAMPLER, "needs a sampler")
	case s.context != k.Context():
		return k.refuse(index, driver.INVALID_CONTEXT, "cannot take another context's sampler")
	}
	k.store(index, bytesOf(s.bits))
	return nil
}

// SetArg is clSetKernelArg. The function find returns the object that a handle names, or nil.
func (k *Kernel) SetArg(index int, value driver.Host, find func(handle uintptr) any) error {
	a, err := k.arg(index)
	switch {
	case err != nil:
		return err
	case a.Kind == abi.ArgLocal && value.Pointer != nil:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "takes only a size, so its value must be null")
	case a.Kind == abi.ArgLocal:
		return k.SetLocal(index, value.Size)
	case a.Kind == abi.ArgValue && value.Size != uint64(a.Size):
		return k.refuse(index, driver.INVALID_ARG_SIZE, "takes %d bytes, not %d", a.Size, value.Size)
	case a.Kind == abi.ArgValue && value.Pointer == nil:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "needs a value")
	case a.Kind == abi.ArgValue:
		return k.SetValue(index, bytesAt(value))
	case value.Size != uint64(unsafe.Sizeof(handle(0))):
		return k.refuse(index, driver.INVALID_ARG_SIZE, "takes a handle, not %d bytes", value.Size)
	}
	var named any
	null := value.Pointer == nil || *(*uintptr)(value.Pointer) == 0
	if !null {
		named = find(*(*uintptr)(value.Pointer))
	}
	if a.Kind == abi.ArgSampler {
		s, _ := named.(*Sampler)
		return k.SetSampler(index, s)
	}
	if null {
		return k.SetMem(index, nil)
	}
	m, _ := named.(*Mem)
	return k.SetMem(index, m)
}

// MoveArgs keeps the arguments in block from now on, which has Signature().ArgBytes
// bytes. Once a plain value has been set, the caller may change it there, at its Offset.
func (k *Kernel) MoveArgs(block []byte) {
	copy(block, k.block)
	k.block = block
}

// ArgInfo answers clGetKernelArgInfo, whatever options the program was built with.
func (k *Kernel) ArgInfo(index int, param uint32) (any, error) {
	a, err := k.arg(index)
	if err != nil {
		return nil, err
	}
	switch param {
	case driver.KERNEL_ARG_NAME:
		return a.Name, nil
	case driver.KERNEL_ARG_TYPE_NAME:
		return a.TypeName, nil
	case driver.KERNEL_ARG_ADDRESS_QUALIFIER:
		return addressQualifiers[a.Kind], nil
	case driver.KERNEL_ARG_ACCESS_QUALIFIER:
		return accessQualifiers[a.Access], nil
	case driver.KERNEL_ARG_TYPE_QUALIFIER:
		var qualifiers uint64
		if a.Const {
			qualifiers |= driver.KERNEL_ARG_TYPE_CONST
		}
		if a.Restrict {
			qualifiers |= driver.KERNEL_ARG_TYPE_RESTRICT
		}
		if a.Volatile {
			qualifiers |= driver.KERNEL_ARG_TYPE_VOLATILE
		}
		return qualifiers, nil
	}
	return unknownQuery("a kernel argument", param)
}

var addressQualifiers = [...]uint32{
	abi.ArgValue:    driver.KERNEL_ARG_ADDRESS_PRIVATE,
	abi.ArgGlobal:   driver.KERNEL_ARG_ADDRESS_GLOBAL,
	abi.ArgConstant: driver.KERNEL_ARG_ADDRESS_CONSTANT,
	abi.ArgLocal:    driver.KERNEL_ARG_ADDRESS_LOCAL,
	abi.ArgImage:    driver.KERNEL_ARG_ADDRESS_GLOBAL,
	abi.ArgSampler:  driver.KERNEL_ARG_ADDRESS_PRIVATE,
}

var accessQualifiers = [...]uint32{
	abi.AccessNone: driver.KERNEL_ARG_ACCESS_NONE,
	abi.ReadOnly:   driver.KERNEL_ARG_ACCESS_READ_ONLY,
	abi.WriteOnly:  driver.KERNEL_ARG_ACCESS_WRITE_ONLY,
	abi.ReadWrite:  driver.KERNEL_ARG_ACCESS_READ_WRITE,
}
