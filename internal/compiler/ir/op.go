package ir

// Op is an operation. Unless its comment says otherwise it works lane by lane,
// and its operands have the type of its result.
//
// Only memory access can trap. Where a result is "unspecified" it is some value
// of the type, so every pure operation may be executed speculatively.
type Op uint8

// The operations. "Item" marks those that exist only before spmd, "gang" those
// that exist only after it.
const (
	OpInvalid Op = iota
	OpAlias      // replaced by Value(Aux); see Func.Replace

	// These float: they are in no block and dominate everything.

	OpParam       // parameter number Aux
	OpConst       // the bit pattern Aux, zero-extended, in every lane
	OpConstVector // the bit patterns Func.Words(v), not all equal
	OpUndef       // any value; back ends and the interpreter never trap on it
	OpSlot        // the address of Func.Slots[Aux]
	OpGlobal      // item: the address of Module.Globals[Aux]
	OpWorkItem    // item: an I64 id; Aux is a WorkItem
	OpEnv         // item: the I64 or Ptr at byte Aux of the abi.Launch

	OpPhi // one operand for each of the block's predecessors, in order

	// Integers. And, Or and Xor also take Bool.

	OpAdd
	OpSub
	OpMul
	OpMulHiS
	OpMulHiU
	OpMulLowS // legal: I64 lanes; the product of the operands' low 32 bits, sign-extended
	OpMulLowU // legal: likewise, zero-extended
	OpDivS    // a zero divisor acts as 1, and the most negative number over -1 wraps
	OpDivU
	OpRemS
	OpRemU
	OpAnd
	OpOr
	OpXor
	OpShl // unspecified unless the count is below the width
	OpShrS
	OpShrU
	OpRotl // the count is taken modulo the width
	OpMinS
	OpMinU
	OpMaxS
	OpMaxU
	OpAddSatS
	OpAddSatU
	OpSubSatS
	OpSubSatU
	OpAbs
	OpClz // the width, for zero
	OpCtz // the width, for zero
	OpPopcount

	// Dot products, (x, y, sum) of I32: the sum plus the products of x's parts with y's, wrapping.

	OpDotSS      // four signed bytes each
	OpDotUU      // four unsigned bytes each
	OpDotUS      // unsigned bytes in x, and signed ones in y
	OpDotShorts  // two signed 16-bit numbers each
	OpDotAbs     // in place of products, the distances between four unsigned bytes each
	OpDotSquares // the squares of those distances

	// IEEE 754 arithmetic, rounding to nearest even, with denormals. The sign
	// and payload of a NaN result are unspecified, except for FNeg and FAbs.
	// For halves, see half.go.

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFMA  // a*b + c, rounded once
	OpFMin // exactly a < b ? a : b
	OpFMax // exactly a > b ? a : b
	OpFNeg
	OpFAbs
	OpSqrt
	OpFloor
	OpCeil
	OpFTruncate
	OpRint
	OpRcpApprox   // F32 only; relative error below 2^-11 where operand and result are normal
	OpRsqrtApprox // likewise; both are exact for zeros, infinities and NaNs

	// Comparisons give a Bool for each lane. Only FNe is true for a NaN.

	OpEq // integers, Bool and Ptr
	OpNe
	OpLtS
	OpLeS
	OpLtU // integers and Ptr
	OpLeU
	OpFEq
	OpFNe
	OpFLt
	OpFLe

	// Conversions keep the number of lanes, except Bitcast.

	OpSExt // from Bool too
	OpZExt // from Bool too
	OpTrunc
	OpTruncSatS // legal: of a signed integer to half its width, clamped to the signed range
	OpTruncSatU // legal: likewise, clamped to the unsigned range
	OpFExt
	OpFTrunc
	OpSToF // from I32 or I64
	OpUToF
	OpFToS // to I32 or I64, towards zero; unspecified out of range
	OpFToU
	OpHalfToF // I16 holding a binary16, to F32
	OpFToHalf // F32 to I16 holding a binary16, to nearest even
	OpBitcast // between types of one size; never Bool

	OpSelect // (c, a, b); c is one Bool, or one for each lane
	OpIndex  // (Ptr base, I64 index): base + index*Aux, in the object of base; scalar

	// Generic pointers, in item form. Aux is Global, Local or Private, and null stays null.

	OpToGeneric   // (Ptr)
	OpFromGeneric // (Ptr); a pointer that is not in that space stays as it is
	OpInSpace     // (Ptr): a Bool

	// Vectors. A lane number is an I32, and unspecified results follow if it is out of range.

	OpSplat    // (scalar)
	OpVector   // the lanes of all operands, scalars or vectors, joined
	OpExtract  // (vector, lane)
	OpInsert   // (vector, scalar, lane)
	OpShuffle  // (a, b) of one type: lane i is lane Func.Words(v)[i] of the two joined, or AnyLane
	OpLookUp   // (table, lane numbers), of I8: each number names one of the 16 lanes that are beside it in the table
	OpPermute  // gang: (table, lane numbers, unsigned and of any width); the result has a lane for each number
	OpAny      // gang: one Bool from a Bool vector
	OpAll      // gang
	OpMaskBits // gang: an I64 with bit i set where lane i is true; at most 64 lanes

	// Memory. Aux is a Mem. Nothing needs more alignment than Mem.Align promises.

	OpLoad   // (address)
	OpStore  // (address, value)
	OpAtomic // (address, value), or (address, value, expected) for AtomicCmpXchg: the old I32 or I64, or in item form I16
	OpFence  // orders memory access around it, for other threads; Aux is a Fence
	OpCopy   // item: (to, from), Mem.Size bytes that are either disjoint or the same
	OpZero   // item: (to), Mem.Size bytes

	// Gang memory. A lane whose mask is false touches nothing and loads an
	// unspecified value. Lane i of a gather or scatter moves a run of k adjacent
	// elements at base + signed index[i]*Mem.Size, where the I32 or I64 index has
	// n lanes, as the mask has, and the value n*k. Lanes store in rising order.

	OpLoadMasked  // (address, mask)
	OpStoreMasked // (address, value, mask)
	OpGather      // (base, index, mask)
	OpScatter     // (base, index, value, mask)

	OpPrefetch // gang: (address), which may be any; a hint that its cache line will be used as Aux, an Intent, says

	OpCall       // Module.Funcs[Aux] with the operands as its parameters
	OpBarrier    // item: a work-group barrier, which may also combine a value of each item; Aux is a Collective
	OpCollective // item: something that the active items of a sub-group do together; Aux is a Collective

	// Each block ends in exactly one of these.

	OpJump
	OpBranch // (Bool): to Succs[0] if true, else to Succs[1]
	OpReturn // with no operand, or the result

	NumOps
)

// AnyLane marks a lane of a shuffle whose value does not matter.
const AnyLane = ^uint64(0)

// LookUpLanes is how many lanes of its table each number of an OpLookUp can reach.
const LookUpLanes = 16

// Traits are facts about an operation that passes share.
type Traits uint16

// The traits.
const (
	Floating    Traits = 1 << iota // in no block
	Pure                           // the result depends on the operands and Aux alone
	Lanewise                       // lane i of the result depends on lane i of the operands alone
	Commutative                    // in its first two operands
	Compares
	Converts
	Reads
	Writes // or has another effect, so that it stays even if unused
	Terminates
)

const (
	arithmetic = Pure | Lanewise
	symmetric  = arithmetic | Commutative
	comparison = arithmetic | Compares
	conversion = arithmetic | Converts
)

// Variadic is the arity of operations whose number of operands varies.
const Variadic = -1

var opTable = [NumOps]struct {
	name   string
	arity  int8
	traits Traits
}{
	OpInvalid:     {"invalid", 0, 0},
	OpAlias:       {"alias", 0, 0},
	OpParam:       {"param", 0, Floating},
	OpConst:       {"const", 0, Floating},
	OpConstVector: {"constvector", 0, Floating},
	OpUndef:       {"undef", 0, Floating},
	OpSlot:        {"slot", 0, Floating},
	OpGlobal:      {"global", 0, Floating},
	OpWorkItem:    {"workitem", 0, Floating},
	OpEnv:         {"env", 0, Floating},
	OpPhi:         {"phi", Variadic, 0},
	OpAdd:         {"add", 2, symmetric},
	OpSub:         {"sub", 2, arithmetic},
	OpMul:         {"mul", 2, symmetric},
	OpMulHiS:      {"mulhis", 2, symmetric},
	OpMulHiU:      {"mulhiu", 2, symmetric},
	OpMulLowS:     {"mullows", 2, symmetric},
	OpMulLowU:     {"mullowu", 2, symmetric},
	OpDivS:        {"divs", 2, arithmetic},
	OpDivU:        {"divu", 2, arithmetic},
	OpRemS:        {"rems", 2, arithmetic},
	OpRemU:        {"remu", 2, arithmetic},
	OpAnd:         {"and", 2, symmetric},
	OpOr:          {"or", 2, symmetric},
	OpXor:         {"xor", 2, symmetric},
	OpShl:         {"shl", 2, arithmetic},
	OpShrS:        {"shrs", 2, arithmetic},
	OpShrU:        {"shru", 2, arithmetic},
	OpRotl:        {"rotl", 2, arithmetic},
	OpMinS:        {"mins", 2, symmetric},
	OpMinU:        {"minu", 2, symmetric},
	OpMaxS:        {"maxs", 2, symmetric},
	OpMaxU:        {"maxu", 2, symmetric},
	OpAddSatS:     {"addsats", 2, symmetric},
	OpAddSatU:     {"addsatu", 2, symmetric},
	OpSubSatS:     {"subsats", 2, arithmetic},
	OpSubSatU:     {"subsatu", 2, arithmetic},
	OpAbs:         {"abs", 1, arithmetic},
	OpClz:         {"clz", 1, arithmetic},
	OpCtz:         {"ctz", 1, arithmetic},
	OpPopcount:    {"popcount", 1, arithmetic},
	OpDotSS:       {"dotss", 3, symmetric},
	OpDotUU:       {"dotuu", 3, symmetric},
	OpDotUS:       {"dotus", 3, arithmetic},
	OpDotShorts:   {"dotshorts", 3, symmetric},
	OpDotAbs:      {"dotabs", 3, symmetric},
	OpDotSquares:  {"dotsquares", 3, symmetric},
	OpFAdd:        {"fadd", 2, symmetric},
	OpFSub:        {"fsub", 2, arithmetic},
	OpFMul:        {"fmul", 2, symmetric},
	OpFDiv:        {"fdiv", 2, arithmetic},
	OpFMA:         {"fma", 3, symmetric},
	OpFMin:        {"fmin", 2, arithmetic},
	OpFMax:        {"fmax", 2, arithmetic},
	OpFNeg:        {"fneg", 1, arithmetic},
	OpFAbs:        {"fabs", 1, arithmetic},
	OpSqrt:        {"sqrt", 1, arithmetic},
	OpFloor:       {"floor", 1, arithmetic},
	OpCeil:        {"ceil", 1, arithmetic},
	OpFTruncate:   {"ftruncate", 1, arithmetic},
	OpRint:        {"rint", 1, arithmetic},
	OpRcpApprox:   {"rcpapprox", 1, arithmetic},
	OpRsqrtApprox: {"rsqrtapprox", 1, arithmetic},
	OpEq:          {"eq", 2, comparison | Commutative},
	OpNe:          {"ne", 2, comparison | Commutative},
	OpLtS:         {"lts", 2, comparison},
	OpLeS:         {"les", 2, comparison},
	OpLtU:         {"ltu", 2, comparison},
	OpLeU:         {"leu", 2, comparison},
	OpFEq:         {"feq", 2, comparison | Commutative},
	OpFNe:         {"fne", 2, comparison | Commutative},
	OpFLt:         {"flt", 2, comparison},
	OpFLe:         {"fle", 2, comparison},
	OpSExt:        {"sext", 1, conversion},
	OpZExt:        {"zext", 1, conversion},
	OpTrunc:       {"trunc", 1, conversion},
	OpTruncSatS:   {"truncsats", 1, conversion},
	OpTruncSatU:   {"truncsatu", 1, conversion},
	OpFExt:        {"fext", 1, conversion},
	OpFTrunc:      {"ftrunc", 1, conversion},
	OpSToF:        {"stof", 1, conversion},
	OpUToF:        {"utof", 1, conversion},
	OpFToS:        {"ftos", 1, conversion},
	OpFToU:        {"ftou", 1, conversion},
	OpHalfToF:     {"halftof", 1, conversion},
	OpFToHalf:     {"ftohalf", 1, conversion},
	OpBitcast:     {"bitcast", 1, Pure | Converts},
	OpSelect:      {"select", 3, arithmetic},
	OpIndex:       {"index", 2, Pure},
	OpToGeneric:   {"togeneric", 1, Pure},
	OpFromGeneric: {"fromgeneric", 1, Pure},
	OpInSpace:     {"inspace", 1, Pure},
	OpSplat:       {"splat", 1, Pure},
	OpVector:      {"vector", Variadic, Pure},
	OpExtract:     {"extract", 2, Pure},
	OpInsert:      {"insert", 3, Pure},
	OpShuffle:     {"shuffle", 2, Pure},
	OpLookUp:      {"lookup", 2, Pure},
	OpPermute:     {"permute", 2, Pure},
	OpAny:         {"any", 1, Pure},
	OpAll:         {"all", 1, Pure},
	OpMaskBits:    {"maskbits", 1, Pure},
	OpLoad:        {"load", 1, Reads},
	OpStore:       {"store", 2, Writes},
	OpAtomic:      {"atomic", Variadic, Reads | Writes},
	OpFence:       {"fence", 0, Reads | Writes},
	OpCopy:        {"copy", 2, Reads | Writes},
	OpZero:        {"zero", 1, Writes},
	OpLoadMasked:  {"loadmasked", 2, Reads},
	OpStoreMasked: {"storemasked", 3, Writes},
	OpGather:      {"gather", 3, Reads},
	OpScatter:     {"scatter", 4, Writes},
	OpPrefetch:    {"prefetch", 1, 0},
	OpCall:        {"call", Variadic, Reads | Writes},
	OpBarrier:     {"barrier", Variadic, Reads | Writes},
	OpCollective:  {"collective", Variadic, Reads | Writes},
	OpJump:        {"jump", 0, Terminates},
	OpBranch:      {"branch", 1, Terminates},
	OpReturn:      {"return", Variadic, Terminates},
}

func (op Op) String() string { return opTable[op].name }

// Arity is the number of operands, or Variadic.
func (op Op) Arity() int { return int(opTable[op].arity) }

// Is reports whether the operation has any of the traits.
func (op Op) Is(t Traits) bool { return opTable[op].traits&t != 0 }

// Flags qualify one instruction.
type Flags uint8

// The flags. An operation that breaks a no-wrap promise still gives the wrapped
// result; passes may assume that no such result reaches an address or a branch.
const (
	NoSignedWrap   Flags = 1 << iota // Add, Sub, Mul, Shl
	NoUnsignedWrap                   // likewise
	Volatile                         // a load or store that happens exactly as written
	Streaming                        // a store that may bypass the caches; other threads are sure to see it only after a fence
	Indivisible                      // a Volatile load or store that is an atomic operation of the source, and so races with no other
)

// WorkItem is the Aux of OpWorkItem: one of these plus a dimension, 0 to 2.
type WorkItem int64

// The ids of a work-item, and the size of its own group. Other sizes are in the launch; see OpEnv.
const (
	GlobalID WorkItem = iota * 4
	LocalID
	GroupID
	LocalSize
	SubGroupLane // its "dimension" 1 is SubGroupID

	SubGroupID = SubGroupLane + 1
)

// Base is the id without its dimension.
func (w WorkItem) Base() WorkItem { return w &^ 3 }

// Dim is the dimension.
func (w WorkItem) Dim() int { return int(w & 3) }
