package sanitize

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A pointer names its object by a tag in the bits that no address uses. The tag
// stays with it through calls, memory and integers, so an access is judged against
// the very object that it was meant for. Addresses that a kernel finds in memory,
// as those of pixels, have no tag and may be in any object of their address space.
//
// A tag means nothing to another launch or to the host. So a kernel that keeps pointers
// in global memory has none for global objects, and nor has a variable that an initialiser points to.

// maxTag leaves room for the tag of a generic pointer.
const maxTag = 1<<(ir.SpaceShift-interp.TagShift) - 2

// Untag returns the address that a kernel's pointer stands for.
func Untag(pointer uint64) uint64 { return pointer & (1<<interp.TagShift - 1) }

type object struct {
	name        string
	space       ir.Space
	start, size uint64 // a private variable starts at an offset
	element     uint64 // or 0 if unknown
	permission  Permission
	mappings    []Mapping
	restricted  bool    // by either of those
	shadow      *shadow // nil if it cannot race
}

func (o *object) end() uint64 { return o.start + o.size }

func (m *monitor) argWord(offset int) uint64 { return word(m.launch.Args + uint64(offset)) }

// addUntagged notes the memory that a kernel can reach without a tag.
func (m *monitor) addUntagged(variables Variables) {
	m.untagged = append(m.untagged, &object{name: "a constant", space: ir.Constant, start: variables.Start, size: variables.Size})
	for i, v := range m.variables {
		if address := variables.Addresses[i]; v.Space == ir.Global {
			m.untagged = append(m.untagged, &object{name: v.Name, space: v.Space, start: address, size: uint64(v.Size)})
		}
		for _, p := range v.Pointers {
			m.pointedAt[variables.Addresses[p.Global]] = true
		}
	}
	if m.launch.Print != 0 {
		capacity := word(m.launch.Print + uint64(unsafe.Offsetof(abi.PrintBuffer{}.Capacity)))
		m.untagged = append(m.untagged, &object{space: ir.Global, start: m.launch.Print, size: uint64(unsafe.Sizeof(abi.PrintBuffer{})) + capacity})
	}
	for i, arg := range m.signature.Args {
		if arg.Kind == abi.ArgImage {
			size := m.argWord(arg.Offset + int(unsafe.Offsetof(abi.Image{}.Size)))
			pixels := &object{name: arg.Name, space: ir.Global, start: m.argWord(arg.Offset), size: size}
			m.restrict(pixels, i)
			m.untagged = append(m.untagged, pixels)
		}
	}
}

func (m *monitor) restrict(o *object, arg int) {
	if uint(arg) < uint(len(m.rules.Args)) {
		o.permission = m.rules.Args[arg]
	}
	for _, mapping := range m.rules.Mappings {
		if mapping.Address < o.end() && o.start < mapping.Address+mapping.Size {
			o.mappings = append(o.mappings, mapping)
		}
	}
	o.restricted = o.permission != ReadWrite || len(o.mappings) > 0
}

var argSpaces = [...]ir.Space{
	abi.ArgValue: ir.Constant, abi.ArgGlobal: ir.Global, abi.ArgConstant: ir.Constant, abi.ArgLocal: ir.Local, abi.ArgImage: ir.Constant,
}

// Tag implements interp.Monitor.
func (m *monitor) Tag(described interp.Object) int {
	o := &object{name: cmp.Or(described.Name, "an unnamed object"), space: described.Space, start: described.Address, size: described.Size}
	if described.Arg != interp.NoArg {
		arg := &m.signature.Args[described.Arg]
		o.space, o.size = argSpaces[arg.Kind], uint64(arg.Size)
		if arg.Kind != abi.ArgValue && arg.Kind != abi.ArgImage {
			o.size = m.argWord(arg.Offset + int(unsafe.Offsetof(abi.Buffer{}.Size)))
			if m.restrict(o, described.Arg); arg.Layout != nil {
				o.element = uint64(arg.Layout.Size)
			}
		}
		if o.start == 0 {
			return 0 // so that it is still null
		}
		if arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant {
			if m.launch.Loose&abi.ArgBit(described.Arg) != 0 && m.findShared(o.start, o.space) != nil {
				return 0
			}
			if m.allocationOf(o.start) != nil || m.keepsPointers && o.space == ir.Global {
				m.untagged = append(m.untagged, o)
				return 0
			}
		}
		// Pointers to one buffer must compare equal.
		if i := slices.IndexFunc(m.objects, func(p *object) bool {
			return p.start == o.start && p.size == o.size && p.space == o.space && p.permission == o.permission
		}); i >= 0 {
			return i + 1
		}
	} else if o.space == ir.Global && m.keepsPointers || o.space != ir.Private && m.pointedAt[o.start] {
		return 0
	}
	if o.space == ir.Constant {
		o.permission, o.restricted = ReadOnly, true
	}
	if m.objects = append(m.objects, o); len(m.objects) > maxTag {
		return 0
	}
	return len(m.objects)
}

// Start implements interp.Monitor.
func (m *monitor) Start() unsafe.Pointer {
	m.shareShadows()
	m.startClock()
	m.extents = make([]extent, len(m.objects)+2)
	for i, o := range m.objects {
		m.extents[i+1] = o.extent()
	}
	return unsafe.Pointer(m)
}

func (o *object) restrictsReads() bool { return o.permission == WriteOnly || len(o.mappings) > 0 }

// shareShadows gives one shadow to the objects that overlap, if any of them can be written.
func (m *monitor) shareShadows() {
	objects := slices.DeleteFunc(slices.Concat(m.objects, m.untagged, m.shared), func(o *object) bool {
		return o.space == ir.Private || o.size == 0 || o.start == m.launch.Print
	})
	slices.SortFunc(objects, func(a, b *object) int { return cmp.Compare(a.start, b.start) })
	for len(objects) > 0 {
		n, end, writable := 0, objects[0].end(), false
		for ; n < len(objects) && objects[n].start < end; n++ {
			end, writable = max(end, objects[n].end()), writable || objects[n].permission != ReadOnly && objects[n].space != ir.Constant
		}
		if writable {
			s := newShadow(objects[0].start, end, objects[0].space == ir.Local)
			for _, o := range objects[:n] {
				o.shadow = s
			}
		}
		objects = objects[n:]
	}
}

// Access implements interp.Monitor.
func (m *monitor) Access(number int, pointer uint64) uint64 {
	if len(m.rewrites) > 0 {
		m.settle()
	}
	site, address := &m.sites[number], Untag(pointer)
	var o *object
	if tag := pointer>>interp.TagShift - 1; tag < uint64(len(m.objects)) {
		o = m.objects[tag]
	} else if o = m.find(pointer, site); o == nil {
		m.strays(site, pointer)
		return 0
	}
	offset := address - o.start
	if o.space == ir.Private {
		offset -= m.private
	}
	if offset > o.size || site.Bytes > o.size-offset {
		m.overruns(site, o, int64(offset))
		return 0
	}
	if o.restricted && (site.Action >= interp.Write || o.restrictsReads()) {
		m.checkPermission(site, o, address)
	}
	switch {
	case o.shadow == nil:
	case site.Parts == nil:
		m.track(number, o, address, site.Bytes)
	default:
		for _, p := range site.Parts {
			m.track(number, o, address+p.Offset, p.Bytes)
		}
	}
	return address
}

// find returns the object in which an untagged address lies, or nil.
func (m *monitor) find(address uint64, site *interp.Site) *object {
	for _, objects := range [...][]*object{m.untagged, m.objects} {
		for _, o := range objects {
			if fits := o.space == site.Space || o.space == ir.Global && site.Space == ir.Constant; fits && o.space != ir.Private && address-o.start < o.size {
				return o
			}
		}
	}
	return m.findShared(address, site.Space)
}

func (m *monitor) checkPermission(site *interp.Site, o *object, address uint64) {
	writes := site.Action >= interp.Write
	switch {
	case writes && o.permission == ReadOnly:
		m.forbidden(writeToReadOnly, site, o, address, "which is read-only")
	case site.Action != interp.Write && o.permission == WriteOnly:
		m.forbidden(readOfWriteOnly, site, o, address, "which is write-only")
	}
	for _, mapping := range o.mappings {
		if (writes || mapping.Writable) && address < mapping.Address+mapping.Size && mapping.Address < address+site.Bytes {
			m.forbidden(accessToMapped, site, o, max(address, mapping.Address), "which the host has mapped")
		}
	}
}

func word(address uint64) uint64 { return binary.LittleEndian.Uint64(memory(address, 8)) }

// memory returns bytes that lie within an object.
//
//go:nocheckptr
func memory(address, size uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
}
