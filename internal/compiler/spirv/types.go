package spirv

import (
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// typ is a type of the module. As a type of OpenCL C, an integer is unsigned, a
// pointer points to void, and a sampled image is a struct of an image and a sampler.
type typ struct {
	*types.Type
	elem    *typ   // of a vector, array or pointer, or a function's result
	members []*typ // of a struct, or a function's parameters
	packed  bool
}

var (
	voidType    = types.Of(types.Void)
	boolType    = types.Of(types.Bool)
	ucharType   = types.Of(types.UChar)
	intType     = types.Of(types.Int)
	uintType    = types.Of(types.UInt)
	ulongType   = types.Of(types.ULong)
	genericType = types.PointerTo(voidType, types.Generic)

	spaces = map[uint32]types.Quals{
		storageFunction: 0, storageInput: 0, storageUniformConstant: types.Constant,
		storageWorkgroup: types.Local, storageCrossWorkgroup: types.Global, storageGeneric: types.Generic,
	}
	integerKinds = map[uint32]types.Kind{8: types.UChar, 16: types.UShort, 32: types.UInt, 64: types.ULong}
	floatKinds   = map[uint32]types.Kind{16: types.Half, 32: types.Float, 64: types.Double}
	accesses     = []abi.Access{accessReadOnly: abi.ReadOnly, accessWriteOnly: abi.WriteOnly, accessReadWrite: abi.ReadWrite}
	// imageTypes is indexed by the dimensionality, and by 1 for an array.
	imageTypes = map[[2]uint32]abi.ImageType{
		{dim1D, 0}: abi.Image1D, {dim1D, 1}: abi.Image1DArray, {dim2D, 0}: abi.Image2D, {dim2D, 1}: abi.Image2DArray,
		{dim3D, 0}: abi.Image3D, {dimBuffer, 0}: abi.Image1DBuffer,
	}
)

// maxParameters is four times the least that the specification allows a limit to be.
const maxParameters = 1024

func (r *reader) typeOperand() *typ {
	id := r.word()
	if t := r.forward[id]; t != nil {
		return t
	}
	return find[*typ](r, id, "a type")
}

// sized returns a type that an object can have.
func (r *reader) sized(t *typ) *typ {
	if !t.IsComplete() {
		r.fail("the type %s has no size", t)
	}
	return t
}

func (r *reader) declareType() {
	t := new(typ)
	switch r.op {
	case opTypeVoid:
		t.Type = voidType
	case opTypeBool:
		t.Type = boolType
	case opTypeInt, opTypeFloat:
		t.Type = r.numberType()
	case opTypeVector:
		r.vectorType(t)
	case opTypeArray:
		r.arrayType(t)
	case opTypeStruct:
		for t.packed = r.decorationsOf(r.id).has(packed); r.more(); {
			t.members = append(t.members, r.sized(r.typeOperand()))
		}
		t.Type = record(r.nameOf(r.id), t)
	case opTypeOpaque:
		t.Type = types.NewRecord(r.shortText(), false)
	case opTypeForwardPointer:
		r.forward[r.word()] = t
		t.Type = r.pointerType()
		return
	case opTypePointer:
		t = r.completePointer()
	case opTypeFunction:
		for t.Type, t.elem = &(types.Type{Kind: types.Function, Elem: voidType}), r.typeOperand(); r.more(); {
			t.members = append(t.members, r.sized(r.typeOperand()))
		}
		if len(t.members) > maxParameters {
			r.fail("a function has at most %d parameters", maxParameters)
		}
	case opTypeImage:
		t.Type = r.imageType()
	case opTypeSampler:
		t.Type = types.Of(types.Sampler)
	case opTypeSampledImage:
		t.members = []*typ{r.sized(r.typeOperand()), {Type: types.Of(types.Sampler)}}
		t.Type = record("sampled image", t)
	case opTypeEvent:
		t.Type = types.Of(types.Event)
	default:
		r.unsupported()
	}
	if t.Depth > parse.MaxTypeDepth || t.IsComplete() && t.Size() > parse.MaxObjectBytes {
		r.fail("the type is nested more than %d deep, or is larger than %d GiB", parse.MaxTypeDepth, parse.MaxObjectBytes>>30)
	}
	r.entities[r.number] = t
}

func (in *instruction) numberType() *types.Type {
	width := in.word()
	kind, ok := pick(in.op == opTypeInt, integerKinds, floatKinds)[width]
	if !ok || in.op == opTypeFloat && in.more() {
		in.fail("numbers of %d bits in this encoding are not supported", width)
	}
	return types.Of(kind)
}

func (r *reader) vectorType(t *typ) {
	t.elem = r.typeOperand()
	lanes := int(r.word())
	if r.check(t.elem.Type, numbers).IsVector() || !types.ValidLanes(lanes) {
		r.fail("a vector has 2, 3, 4, 8 or 16 scalars, not %d of %s", lanes, t.elem)
	}
	t.Type = types.Vector(t.elem.Kind, lanes)
}

func (r *reader) arrayType(t *typ) {
	t.elem = r.sized(r.typeOperand())
	length := r.constantOf(r.operandIn(integers))
	if length > parse.MaxObjectBytes/uint64(max(t.elem.Size(), 1)) {
		r.fail("the array is larger than %d GiB", parse.MaxObjectBytes>>30)
	}
	t.Type = types.ArrayOf(stored(t.elem.Type), int64(length))
}

func record(name string, t *typ) *types.Type {
	fields := make([]types.Field, len(t.members))
	for i, member := range t.members {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: stored(member.Type)}
	}
	defined := types.NewRecord(name, false)
	defined.Define(fields, types.Placement{Packed: t.packed})
	return defined
}

func (r *reader) space() types.Quals {
	storage := r.word()
	space, ok := spaces[storage]
	if !ok {
		r.fail("storage class %d is not supported", storage)
	}
	return space
}

func (r *reader) pointerType() *types.Type { return types.PointerTo(voidType, r.space()) }

// completePointer reads a pointer type, which structs may already have used.
func (r *reader) completePointer() *typ {
	pointer, t := r.pointerType(), r.forward[r.id]
	if t == nil {
		t = &typ{Type: pointer}
	} else if !types.Same(t.Type, pointer) {
		r.fail("its storage class is not that of its OpTypeForwardPointer")
	}
	t.elem = r.typeOperand()
	return t
}

// pointee is the type of the object that a pointer leads to.
func (r *reader) pointee(p *value) *typ {
	if p.t.elem == nil {
		r.fail("the pointer's type is never completed")
	}
	return r.sized(p.t.elem)
}

func (r *reader) imageType() *types.Type {
	r.word()
	dim, depth, arrayed, multisampled, _, _ := r.word(), r.word(), r.word(), r.word(), r.word(), r.word()
	shape, ok := imageTypes[[2]uint32{dim, arrayed}]
	if !ok || depth == 1 || multisampled != 0 {
		r.fail("this kind of image is not supported")
	}
	return types.ImageOf(shape, choice(&r.instruction, accesses, "an access qualifier"))
}

// member returns the type and the offset of one part of a struct, array or vector.
func (r *reader) member(t *typ, i uint64) (*typ, int64) {
	switch {
	case t.Kind == types.Record && i < uint64(len(t.members)):
		return t.members[i], t.Fields[i].Offset
	case t.Kind != types.Record && i < uint64(t.parts()):
		return t.elem, int64(i) * t.elem.Size()
	}
	r.fail("a %s has no part %d", t, i)
	return nil, 0
}

func (t *typ) parts() int64 {
	switch t.Kind {
	case types.Record:
		return int64(len(t.members))
	case types.Array:
		return t.Len
	}
	return int64(t.Lanes)
}

// stored is a type as memory holds it and calls pass it. The IR has vectors of bools only as values.
func stored(t *types.Type) *types.Type {
	if t.Kind == types.Bool && t.IsVector() {
		return t.WithKind(types.UChar)
	}
	return t
}
