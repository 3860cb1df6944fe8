package arm64

// The instructions, as words whose registers, sizes and immediates are zero.

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// word is an instruction.
type word uint32

// General registers.
const (
	add          word = 0x0B000000
	addExtended  word = 0x0B200000
	addImm       word = 0x11000000
	and          word = 0x0A000000
	orr          word = 0x2A000000
	eor          word = 0x4A000000
	madd         word = 0x1B000000
	msub         word = 0x1B008000
	smaddl       word = 0x9B200000
	umaddl       word = 0x9BA00000
	smulh        word = 0x9B407C00
	umulh        word = 0x9BC07C00
	sdiv         word = 0x1AC00C00
	udiv         word = 0x1AC00800
	rorv         word = 0x1AC02C00
	rbit         word = 0x5AC00000
	clz          word = 0x5AC01000
	sbfm         word = 0x13000000
	ubfm         word = 0x53000000
	extr         word = 0x13800000
	csel         word = 0x1A800000
	csinc        word = 0x1A800400
	movn         word = 0x12800000
	movz         word = 0x52800000
	movk         word = 0x72800000
	adrp         word = 0x90000000
	is64         word = 1 << 31
	subtracts    word = 1 << 30
	setsFlags    word = 1 << 29
	inverts      word = 1 << 21    // the second operand of and, orr and eor
	logicalToImm word = 0x18000000 // turns those three into their immediate forms, by xor

	// Register 31 is zero, or in some places the stack pointer.
	zeroD word = 31
	zeroN word = 31 << 5
	zeroA word = 31 << 10
	zeroM word = 31 << 16
)

// Memory and control.
const (
	store       word = 0x38000000 // with an unscaled offset
	loads       word = 1 << 22
	prfm        word = store | 3<<30 | 1<<23 // into the first-level cache
	forStore    word = 1 << 4
	loadsSigned word = 2 << 22
	ofVector    word = 1 << 26
	ofQuad      word = 1 << 23
	scaled      word = 1 << 24
	byRegister  word = 0x00200800
	stpQuad     word = 0xAD000000
	ldrQuadNear word = 0x9C000000
	ld1r        word = 0x0D40C000
	ldaxr       word = 0x885FFC00
	stlxr       word = 0x8800FC00
	dmb         word = 0xD5033BBF
	jump        word = 0x14000000
	bl          word = 0x94000000
	jumpIf      word = 0x54000000
	cbz         word = 0x34000000
	cbnz        word = 0x35000000
	ret         word = 0xD65F03C0
	nop         word = 0xD503201F

	// How an index register is extended.
	uxtw word = 2 << 13
	uxtx word = 3 << 13
	sxtw word = 6 << 13
)

// Scalar floats.
const (
	fmadd      word = 0x1F000000
	fmsub      word = 0x1F008000
	fnmsub     word = 0x1F208000
	fcmp       word = 0x1E202000
	fcsel      word = 0x1E200C00
	fmovToD    word = 0x9E670000
	fmovToS    word = 0x1E270000
	fmovFromD  word = 0x9E660000
	fcvtWiden  word = 0x1E22C000
	fcvtNarrow word = 0x1E624000
	isDouble   word = 1 << 22
)

// Vectors.
const (
	full     word = 1 << 30 // all 16 bytes, or the upper half of a widening or narrowing
	vorr     word = 0x0EA01C00
	vbic     word = 0x0E601C00
	vorn     word = 0x0EE01C00
	vnot     word = 0x2E205800
	vneg     word = 0x2E20B800
	vmul     word = 0x0E209C00
	mla      word = 0x0E209400
	mls      word = 0x2E209400
	bsl      word = 0x2E601C00
	bit      word = 0x2EA01C00
	bif      word = 0x2EE01C00
	addp     word = 0x0E20BC00
	addv     word = 0x0E31B800
	umaxp    word = 0x2E20A400
	uminp    word = 0x2E20AC00
	cnt      word = 0x0E205800
	uaddlp   word = 0x2E202800
	xtn      word = 0x0E212800
	smull    word = 0x0E20C000
	umlal    word = 0x2E208000
	shl      word = 0x0F005400
	sshr     word = 0x0F000400
	sri      word = 0x2F004400
	sshll    word = 0x0F00A400
	unsigned word = 1 << 29 // turns smull, sshr and sshll into their counterparts
	fmla     word = 0x0E20CC00
	fmls     word = 0x0EA0CC00
	fmulLane word = 0x0F809000
	fmlaLane word = 0x0F801000
	fmlsLane word = 0x0F805000
	frecpe   word = 0x0EA1D800
	frecps   word = 0x0E20FC00
	frsqrte  word = 0x2EA1D800
	frsqrts  word = 0x0EA0FC00
	fcvtl    word = 0x0E217800
	fcvtn    word = 0x0E216800
	uzp1     word = 0x0E001800
	trn1     word = 0x0E002800
	zip1     word = 0x0E003800
	second   word = 1 << 14 // turns those three into uzp2, trn2 and zip2
	rev16    word = 0x0E201800
	rev32    word = 0x2E200800
	rev64    word = 0x0E200800
	ext      word = 0x2E000000
	tbl      word = 0x0E000000
	tbx      word = 0x0E001000
	dupLane  word = 0x0E000400
	dup      word = 0x0E000C00
	insLane  word = 0x6E000400
	ins      word = 0x4E001C00
	umov     word = 0x0E003C00
	smov     word = 0x0E002C00
	movi     word = 0x4F000400
)

// direct has the operations that are one instruction on registers. A vector
// comparison is the greater-than form, and takes its operands in reverse.
var direct = [ir.NumOps]struct{ scalar, vector word }{
	ir.OpAdd:       {add, 0x0E208400},
	ir.OpSub:       {add | subtracts, 0x2E208400},
	ir.OpMul:       {madd | zeroA, vmul},
	ir.OpAnd:       {and, 0x0E201C00},
	ir.OpOr:        {orr, vorr},
	ir.OpXor:       {eor, 0x2E201C00},
	ir.OpShl:       {0x1AC02000, 0x2E204400},
	ir.OpShrS:      {0x1AC02800, 0x0E204400},
	ir.OpShrU:      {0x1AC02400, 0x2E204400},
	ir.OpMinS:      {0, 0x0E206C00},
	ir.OpMinU:      {0, 0x2E206C00},
	ir.OpMaxS:      {0, 0x0E206400},
	ir.OpMaxU:      {0, 0x2E206400},
	ir.OpAddSatS:   {0, 0x0E200C00},
	ir.OpAddSatU:   {0, 0x2E200C00},
	ir.OpSubSatS:   {0, 0x0E202C00},
	ir.OpSubSatU:   {0, 0x2E202C00},
	ir.OpAbs:       {0, 0x0E20B800},
	ir.OpClz:       {clz, 0x2E204800},
	ir.OpFAdd:      {0x1E202800, 0x0E20D400},
	ir.OpFSub:      {0x1E203800, 0x0EA0D400},
	ir.OpFMul:      {0x1E200800, 0x2E20DC00},
	ir.OpFDiv:      {0x1E201800, 0x2E20FC00},
	ir.OpFNeg:      {0x1E214000, 0x2EA0F800},
	ir.OpFAbs:      {0x1E20C000, 0x0EA0F800},
	ir.OpSqrt:      {0x1E21C000, 0x2EA1F800},
	ir.OpFloor:     {0x1E254000, 0x0E219800},
	ir.OpCeil:      {0x1E24C000, 0x0EA18800},
	ir.OpFTruncate: {0x1E25C000, 0x0EA19800},
	ir.OpRint:      {0x1E244000, 0x0E218800},
	ir.OpEq:        {0, 0x2E208C00},
	ir.OpLtS:       {0, 0x0E203400},
	ir.OpLeS:       {0, 0x0E203C00},
	ir.OpLtU:       {0, 0x2E203400},
	ir.OpLeU:       {0, 0x2E203C00},
	ir.OpFEq:       {0, 0x0E20E400},
	ir.OpFLt:       {0, 0x2EA0E400},
	ir.OpFLe:       {0, 0x2E20E400},
	ir.OpSToF:      {0x1E220000, 0x0E21D800},
	ir.OpUToF:      {0x1E230000, 0x2E21D800},
	ir.OpFToS:      {0x1E380000, 0x0EA1B800},
	ir.OpFToU:      {0x1E390000, 0x2EA1B800},
}

// condition is a test of the flags, numbered as the processor does. The low bit negates it.
type condition word

const (
	eq condition = iota
	ne
	hs
	lo
	mi
	_
	_
	_
	hi
	ls
	ge
	lt
	gt
	le
)

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

func when(c bool, w word) word {
	if c {
		return w
	}
	return 0
}

// width is the size field of a scalar instruction on a kind.
func width(k ir.Kind) word {
	if k.IsFloat() {
		return when(k == ir.F64, isDouble)
	}
	return when(k.Size() == 8, is64)
}

// extent says whether an instruction on t needs more than the low 8 bytes.
func extent(t ir.Type) word { return when(t.Size() > 8, full) }

// lanesOf is the size field of a vector instruction on integers of that many bytes.
func lanesOf(size int) word { return word(log2(size)) << 22 }

// arrangement is the size fields of a vector instruction on t.
func arrangement(t ir.Type) word {
	if t.Kind().IsFloat() {
		return extent(t) | width(t.Kind())
	}
	return extent(t) | lanesOf(t.Kind().Size())
}

// laneField names a lane of that many bytes, for dup, ins and umov.
func laneField(size, lane int) word { return word((2*lane+1)*size) << 16 }

// bitfield is sbfm or ubfm.
func bitfield(w word, k ir.Kind, rotate, top int) word {
	return w | when(k.Size() == 8, is64|1<<22) | word(rotate)<<16 | word(top)<<10
}

// addConstant is the add or sub of n, if one instruction can hold that.
func addConstant(n int64) (word, bool) {
	w, magnitude := addImm, uint64(n)
	if n < 0 {
		w, magnitude = w|subtracts, -magnitude
	}
	if magnitude >= 1<<12 && magnitude%(1<<12) == 0 {
		w, magnitude = w|1<<22, magnitude>>12
	}
	return w | word(magnitude)<<10, magnitude < 1<<12
}

// logicalConstant encodes a pattern that is one rotated run of ones, repeated.
func logicalConstant(pattern uint64, k ir.Kind) (word, bool) {
	if k.Size() < 8 {
		pattern |= pattern << 32
	}
	if pattern == 0 || ^pattern == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(pattern&(pattern+1)) % 64
	run := bits.RotateLeft64(pattern, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(pattern, period) != pattern {
		return 0, false
	}
	return when(period == 64, 1<<22) | word(-start&(period-1))<<16 | word((-2*period|(ones-1))&63)<<10, true
}

// vectorConstant is the movi, mvni or fmov that repeats 8 bytes, if there is one.
func vectorConstant(pattern uint64) (word, bool) {
	form := func(op, mode word, imm uint64) (word, bool) {
		return movi | op<<29 | mode<<12 | word(imm>>5&7)<<16 | word(imm&31)<<5, true
	}
	if tops := pattern >> 7 & 0x0101010101010101; tops*0xff == pattern {
		return form(1, 14, tops*0x0102040810204080>>56)
	}
	if top := pattern >> 54 & 0x1ff; pattern<<16 == 0 && (top == 0x100 || top == 0xff) {
		return form(1, 15, pattern>>56&0x80|pattern>>48&0x7f)
	}
	if bits.RotateLeft64(pattern, 32) != pattern {
		return 0, false
	}
	if bits.RotateLeft64(pattern, 8) == pattern {
		return form(0, 14, pattern)
	}
	low := uint32(pattern)
	for op, x := range [...]uint32{low, ^low} {
		for at := range word(4) {
			imm := x >> (8 * at) & 0xff
			switch placed := imm << (8 * at); {
			case x == placed:
				return form(word(op), 2*at, uint64(imm))
			case at < 2 && x == placed*0x10001:
				return form(word(op), 8+2*at, uint64(imm))
			}
		}
	}
	if top := low >> 25 & 0x3f; low<<13 == 0 && (top == 0x20 || top == 0x1f) {
		return form(0, 15, uint64(low>>24&0x80|low>>19&0x7f))
	}
	return 0, false
}
