package engine

import (
	"encoding/binary"
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// key holds the facts of a launch that every variant is compiled for. They are
// few, and mostly the same for all launches of a kernel.
type key struct {
	loose                 uint64    // if accesses are checked
	local                 [3]uint16 // zeros if the kernel cannot observe work-groups, or they are singles
	long                  [3]bool
	ragged                [3]bool
	shortRow, share, dims uint8

	singles, smallIDs, smallBuffers, noOffset, unaliased, streams, shared bool
}

// longExtent is the length from which a dimension is worth running in lanes.
const longExtent = 8

// shortRow is the length below which a row cannot hold the widest gang.
const shortRow = 64

// modestExtent is the length below which the items that whole gangs leave over are worth knowing of.
const modestExtent = 512

// maxAliasChecks bounds the buffers that a launch compares pairwise.
const maxAliasChecks = 24

// Gangs are made of single-item work-groups if there are enough of those, and their private memory is modest.
const (
	minSingles       = 256
	maxSinglePrivate = 1 << 20
)

// hasSingles reports whether a launch's work-groups are independent items, which can share a gang.
func (k *Kernel) hasSingles(l *abi.Launch) bool {
	return k.grouped && !k.cooperates && l.Local[0]*l.Local[1]*l.Local[2] == 1 && l.Offset == [3]uint64{} &&
		l.Global[0]*l.Global[1]*l.Global[2] >= minSingles && k.PrivateBytes <= maxSinglePrivate && !k.program.options.Sanitize
}

func (k *Kernel) keyOf(l *abi.Launch, args []byte, workers int) key {
	key := key{dims: uint8(l.Dims), smallIDs: true, smallBuffers: l.Loose == 0, noOffset: l.Offset == [3]uint64{}}
	key.singles = k.hasSingles(l)
	for d := 0; d < len(l.Global) && k.SeesGroups(); d++ {
		key.ragged[d] = l.Groups[d]*l.Local[d] > l.Global[d]
	}
	grouped, longest := k.grouped && !key.singles || key.ragged != [3]bool{}, 0
	for d, n := range l.Global {
		key.smallIDs = key.smallIDs && n <= spmd.SmallLimit && l.Offset[d] <= spmd.SmallLimit-n
		if grouped {
			key.local[d] = uint16(l.Local[d])
		} else if key.long[d] = n >= longExtent; n > l.Global[longest] {
			longest = d
		}
	}
	// A single item of a short kernel loses nothing in the code for many.
	key.long[longest] = !grouped && (l.Global[longest] > 1 || k.steps != unbounded)
	if each := (l.Global[0]-1)/uint64(workers) + 1; !grouped && l.Dims == 1 && k.steps == unbounded && each < shortRow {
		// A few long items must reach every thread, even if that leaves lanes empty.
		if key.long[0] = each > 1; each > 1 {
			key.share = 1 << bits.Len64(each-1)
		}
	}
	if width := l.Global[0]; !grouped && l.Dims > 1 && width >= longExtent && width < shortRow {
		key.shortRow = 1 << (bits.Len64(width) - 1)
	}

	if l.SharedCount != 0 {
		key.shared, key.loose = true, l.Loose
	}
	key.unaliased = len(k.buffers) <= maxAliasChecks && l.Loose == 0
	var bytes uint64
	for i, offset := range k.buffers {
		a := bufferAt(args, offset)
		bytes += a.Size
		key.smallBuffers = key.smallBuffers && a.Size <= spmd.SmallLimit
		for j := 0; j < i && key.unaliased; j++ {
			b := bufferAt(args, k.buffers[j])
			key.unaliased = a.Address+a.Size <= b.Address || b.Address+b.Size <= a.Address
		}
	}
	if cache := k.program.options.CacheBytes; cache != 0 && bytes > 2*cache {
		// A small launch may touch only a little of large buffers.
		bytesPerItem := uint64(64)
		if k.steps == unbounded {
			bytesPerItem = 1024
		}
		key.streams = key.unaliased && l.Global[0]*l.Global[1]*l.Global[2] > cache/bytesPerItem
	}
	return key
}

func bufferAt(args []byte, offset int) abi.Buffer {
	return abi.Buffer{Address: binary.LittleEndian.Uint64(args[offset:]), Size: binary.LittleEndian.Uint64(args[offset+8:])}
}

// binding is a further fact that a variant may be compiled for: the value of a
// sampler, an image's format, or, once a kernel is hot, an integer or the size of a table that has not changed.
type binding struct {
	arg          int // or globalSize
	offset, size int // in the argument block; for globalSize the offset is the dimension
	value        uint64
}

const globalSize = -1

func (b *binding) read(l *abi.Launch, args []byte) uint64 {
	if b.arg == globalSize {
		return l.Global[b.offset]
	}
	var word [8]byte
	copy(word[:], args[b.offset:b.offset+b.size])
	return binary.LittleEndian.Uint64(word[:])
}

func allHold(bindings []binding, l *abi.Launch, args []byte) bool {
	for i := range bindings {
		if bindings[i].read(l, args) != bindings[i].value {
			return false
		}
	}
	return true
}

// bindingsOf returns the bindings that the first variant for a launch has, and those that a hot one may add.
func (k *Kernel) bindingsOf(l *abi.Launch, args []byte) (always, whenHot []binding) {
	add := func(list *[]binding, b binding) {
		b.value = b.read(l, args)
		*list = append(*list, b)
	}
	for i, arg := range k.Args {
		switch {
		case arg.Kind == abi.ArgSampler:
			add(&always, binding{arg: i, offset: arg.Offset, size: arg.Size})
		case arg.Kind == abi.ArgImage:
			add(&always, binding{arg: i, offset: arg.Offset + int(abi.ImageFormat), size: 4})
		case arg.Kind == abi.ArgValue && (arg.Layout.Scalar == abi.Signed || arg.Layout.Scalar == abi.Unsigned) && arg.Layout.Elem == nil:
			add(&whenHot, binding{arg: i, offset: arg.Offset, size: arg.Size})
		case isReadOnlyBuffer(&arg) && bufferAt(args, arg.Offset).Size <= spmd.MaxTableBytes:
			add(&whenHot, binding{arg: i, offset: arg.Offset + 8, size: 8})
		}
	}
	for d := 0; d < int(l.Dims); d++ {
		if k.readsRange || l.Dims > 1 && l.Global[d] < modestExtent && !k.grouped {
			add(&whenHot, binding{arg: globalSize, offset: d})
		}
	}
	return always, whenHot
}

func isReadOnlyBuffer(arg *abi.Arg) bool {
	return arg.Kind == abi.ArgConstant || arg.Kind == abi.ArgGlobal && arg.Const
}

// job describes the compilation for a key and its bindings.
func (k *Kernel) job(key key, bindings []binding) compiler.Job {
	p := k.program
	j := compiler.Job{
		Kernel: k.index,
		Polls:  !jit.Interruptible,
		Yields: k.yields(),
		Facts: spmd.Facts{
			Target: p.options.Target, Long: key.long, ShortRow: int(key.shortRow), Share: int(key.share), Dims: int(key.dims),
			SmallIDs: key.smallIDs, SmallBuffers: key.smallBuffers, Bounds: p.options.Bounds, Streams: key.streams, DataOffsets: p.offsets,
			Shared: key.shared, Loose: key.loose, TableBytes: map[int]int64{},
		},
		Known: opt.Facts{Params: map[int]uint64{}, Words: map[opt.Word]uint32{}, Env: map[int64]uint64{abi.LaunchDims: uint64(key.dims)}},
	}
	env := j.Known.Env
	j.Known.Singles, j.Known.Ragged, j.Facts.Ragged = key.singles, key.ragged, key.ragged
	if env[abi.LaunchSubGroup] = uint64(k.SubGroupSize); k.subGroups.inLanes {
		j.Facts.SubGroup, j.Facts.ByRows = k.SubGroupSize, !k.subGroups.named
	}
	for d := range 3 {
		at := 8 * int64(d)
		if j.Facts.Local[d] = int(key.local[d]); k.grouped || key.local[d] != 0 {
			env[abi.LaunchLocal+at] = max(uint64(key.local[d]), 1)
		}
		if key.noOffset {
			env[abi.LaunchOffset+at] = 0
		}
		if d >= int(key.dims) {
			env[abi.LaunchGlobal+at], env[abi.LaunchLocal+at], env[abi.LaunchGroups+at] = 1, 1, 1
		}
	}
	for _, arg := range k.Args {
		j.Known.Unaliased = append(j.Known.Unaliased, arg.Kind == abi.ArgLocal || key.unaliased && arg.Kind == abi.ArgGlobal && !k.hasImages())
	}
	for _, b := range bindings {
		switch {
		case b.arg == globalSize:
			env[abi.LaunchGlobal+8*int64(b.offset)], j.Facts.Range[b.offset] = b.value, int(min(b.value, spmd.SmallLimit))
		case k.Args[b.arg].Kind == abi.ArgImage:
			j.Known.Words[opt.Word{Param: b.arg, Offset: abi.ImageFormat}] = uint32(b.value)
		case isReadOnlyBuffer(&k.Args[b.arg]):
			j.Facts.TableBytes[b.arg] = int64(b.value)
		default:
			j.Known.Params[b.arg] = b.value
		}
	}
	return j
}

// hasImages reports whether the kernel takes an image, whose pixels may lie in one of its buffers.
func (k *Kernel) hasImages() bool {
	for i := range k.Args {
		if k.Args[i].Kind == abi.ArgImage {
			return true
		}
	}
	return false
}
