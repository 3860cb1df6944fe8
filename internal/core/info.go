package core

import (
	"crypto/sha256"
	"fmt"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// The Info methods answer OpenCL's queries with values that Answer can encode.

// handle is an object in an answer. Zero is a null pointer.
type handle uintptr

// nameVersion is cl_name_version.
type nameVersion struct {
	Version uint32
	Name    [64]byte
}

// binaries is the answer to PROGRAM_BINARIES, which is written through the caller's pointers.
type binaries [][]byte

func version(major, minor, patch uint32) uint32 { return major<<22 | minor<<12 | patch }

func versioned(v uint32, names ...string) []nameVersion {
	list := make([]nameVersion, len(names))
	for i, name := range names {
		list[i].Version = v
		copy(list[i].Name[:len(list[i].Name)-1], name)
	}
	return list
}

// uuid makes an identifier from a name, in the version of RFC 9562 whose meaning is the vendor's.
func uuid(name string) []byte {
	id := sha256.Sum256([]byte(vendor + " " + name))
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	return id[:driver.UUID_SIZE]
}

func deviceHandles(devices []*Device) []handle {
	handles := make([]handle, len(devices))
	for i, d := range devices {
		handles[i] = handle(d.Handle)
	}
	return handles
}

func unknownQuery(of string, param uint32) (any, error) {
	return nil, driver.Errorf(driver.INVALID_VALUE, "%#x is not a query of %s", param, of)
}

func bytesOf[T any](s ...T) []byte { return bytesAt(driver.HostOf(s)) }

func bytesAt(h driver.Host) []byte { return unsafe.Slice((*byte)(h.Pointer), h.Size) }

func encode(value any) []byte {
	switch v := value.(type) {
	case bool:
		if v {
			return bytesOf[uint32](driver.TRUE)
		}
		return bytesOf[uint32](driver.FALSE)
	case int32:
		return bytesOf(v)
	case uint32:
		return bytesOf(v)
	case uint64:
		return bytesOf(v)
	case handle:
		return bytesOf(v)
	case driver.ImageFormat:
		return bytesOf(v)
	case string:
		return append([]byte(v), 0)
	case []byte:
		return v
	case []uint64:
		return bytesOf(v...)
	case []handle:
		return bytesOf(v...)
	case []nameVersion:
		return bytesOf(v...)
	case binaries:
		return bytesOf(make([]uintptr, len(v))...)
	}
	panic(fmt.Sprintf("core: no encoding for %T", value))
}

// Answer writes what an Info method returned to out, unless that is null, in C's
// form. It returns the size of the answer.
func Answer(value any, out driver.Host) (uint64, error) {
	encoded := encode(value)
	size := uint64(len(encoded))
	if out.Pointer == nil {
		return size, nil
	}
	if out.Size < size {
		return 0, driver.Errorf(driver.INVALID_VALUE, "the answer takes %d bytes, but there is room for %d", size, out.Size)
	}
	if list, ok := value.(binaries); ok {
		for i, to := range unsafe.Slice((**byte)(out.Pointer), len(list)) {
			if to != nil {
				copy(unsafe.Slice(to, len(list[i])), list[i])
			}
		}
		return size, nil
	}
	copy(unsafe.Slice((*byte)(out.Pointer), size), encoded)
	return size, nil
}
