package amd64

// The instruction table. Code for AVX-512 may name any vector register, so it
// uses no row that lacks an EVEX form, masks and general registers aside.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Shapes that many rows share.
var (
	none = parse("")
	one  = parse("mr")
	rr   = parse("rr mr")
	ri   = parse("mr i4")
	rb   = parse("mr i1")
	mr   = parse("mr rr")
	rrv  = parse("rr mr vr")
	xx   = parse("rx mx")
	xh   = parse("rx mh")
	xq   = parse("rx mq")
	xo   = parse("rx mo")
	hx   = parse("rh mx")
	mx   = parse("mx rx")
	mh   = parse("mh rx")
	mq   = parse("mq rx")
	mo   = parse("mo rx")
	xxi  = parse("rx mx i1")
	vxi  = parse("vx mx i1")
	xxx  = parse("rx vx mx")
	xxxi = parse("rx vx mx i1")
	xxxx = parse("rx vx mx sx")
	xxc  = parse("rx vx mx16")
	xxs  = parse("rx16 vx16 mx4")
	xxd  = parse("rx16 vx16 mx8")
	xxsi = parse("rx16 vx16 mx4 i1")
	xxdi = parse("rx16 vx16 mx8 i1")
	xxr  = parse("rx16 vx16 mr")
	xs   = parse("rx16 mx4")
	xd   = parse("rx16 mx8")
	rs   = parse("rr mx4")
	rd   = parse("rr mx8")
	rx   = parse("rr4 mx")
	xr   = parse("rx mr4")
	xk   = parse("rx mk")
	kk   = parse("rk mk")
	kki  = parse("rk mk i1")
	kkk  = parse("rk vk mk")
	kxx  = parse("rk vx mx")
	kxxi = parse("rk vx mx i1")
)

// General instructions.
var (
	add  = arithmetic("add", 0, inPlace|commutes)
	or   = arithmetic("or", 1, inPlace|commutes)
	and  = arithmetic("and", 4, inPlace|commutes)
	sub  = arithmetic("sub", 5, inPlace)
	xor  = arithmetic("xor", 6, inPlace|commutes)
	cmp  = alu{styled(compares, def("cmp", rr, 0, 0x3B)), styled(compares, def("cmp", ri, shortImm|digit(7), 0x81))}
	test = alu{def("test", mr, commutes, 0x85), def("test", ri, 0, 0xF7)}
	imul = alu{def("imul", rr, inPlace|commutes, 0x0FAF), def("imul", parse("rr mr i4"), shortImm, 0x69)}
	shl  = alu{def("shlx", rrv, vex|p66, 0x38F7), def("shl", rb, inPlace|digit(4), 0xC1)}
	shr  = alu{def("shrx", rrv, vex|pF2, 0x38F7), def("shr", rb, inPlace|digit(5), 0xC1)}
	sar  = alu{def("sarx", rrv, vex|pF3, 0x38F7), def("sar", rb, inPlace|digit(7), 0xC1)}

	// These update memory by a register, and by an immediate.
	updates = [ir.NumOps]alu{
		ir.OpAdd: {def("add", mr, 0, 0x01), add.imm}, ir.OpSub: {def("sub", mr, 0, 0x29), sub.imm},
		ir.OpAnd: {def("and", mr, 0, 0x21), and.imm}, ir.OpOr: {def("or", mr, 0, 0x09), or.imm}, ir.OpXor: {def("xor", mr, 0, 0x31), xor.imm},
	}

	cmpM    = def("cmp", mr, 0, 0x39)
	lea     = def("lea", rr, memOnly|keepsFlags, 0x8D)
	sum     = styled(adds, def("add", rr, commutes, 0x03))
	mov     = def("mov", rr, keepsFlags, 0x8B)
	movsx   = bySize{def("movsx", parse("rr mr1"), keepsFlags, 0x0FBE), def("movsx", parse("rr mr2"), keepsFlags, 0x0FBF), def("movsxd", parse("rr8 mr4"), w1|keepsFlags, 0x63)}
	movzx   = bySize{def("movzx", parse("rr4 mr1"), keepsFlags, 0x0FB6), def("movzx", parse("rr4 mr2"), keepsFlags, 0x0FB7), def("mov", parse("rr4 mr4"), keepsFlags, 0x8B), mov}
	movTo   = bySize{def("mov", parse("mr1 rr1"), keepsFlags, 0x88), def("mov", parse("mr2 rr2"), p66|keepsFlags, 0x89), def("mov", mr, keepsFlags, 0x89), def("mov", mr, keepsFlags, 0x89)}
	movImm  = bySize{def("mov", parse("mr1 i1"), keepsFlags, 0xC6), def("mov", parse("mr2 i2"), p66|keepsFlags, 0xC7), def("mov", ri, keepsFlags, 0xC7), def("mov", ri, keepsFlags, 0xC7)}
	neg     = def("neg", one, inPlace|digit(3), 0xF7)
	andn    = def("andn", parse("rr vr mr"), vex, 0x38F2)
	blsr    = def("blsr", parse("vr mr"), vex|digit(1), 0x38F3)
	rorx    = def("rorx", parse("rr mr i1"), vex|pF2|keepsFlags, 0x3AF0)
	lzcnt   = def("lzcnt", rr, pF3, 0x0FBD)
	tzcnt   = def("tzcnt", rr, pF3, 0x0FBC)
	popcnt  = def("popcnt", rr, pF3, 0x0FB8)
	cmov    = styled(moves, def("cmov*", rr, inPlace|commutes|plusCond, 0x0F40))
	setcc   = styled(sets, def("set*", parse("mr1"), plusCond, 0x0F90))
	mulWide = styled(divides, def("mul", one, digit(4), 0xF7))
	mulSign = styled(divides, def("imul", one, digit(5), 0xF7))
	div     = styled(divides, def("div", one, digit(6), 0xF7))
	idiv    = styled(divides, def("idiv", one, digit(7), 0xF7))
	cdq     = def("cdq", none, 0, 0x99)
	cqo     = def("cqo", none, w1, 0x99)
	lockAdd = def("lock add", mr, locked|memOnly, 0x01)
	xadd    = def("lock xadd", mr, locked|memOnly, 0x0FC1)
	xchg    = def("xchg", mr, memOnly, 0x87)
	cmpxchg = styled(swaps, def("lock cmpxchg", mr, locked|memOnly, 0x0FB1))
	mfence  = def("mfence", none, digit(6), 0x0FAE)
	ret     = styled(returns, def("ret", none, 0, 0xC3))

	prefetch = [...]op{
		ir.ToRead:  def("prefetcht0", parse("mr1"), memOnly|keepsFlags|digit(1), 0x0F18),
		ir.ToWrite: def("prefetchw", parse("mr1"), memOnly|keepsFlags|digit(1), 0x0F0D),
	}
)

// Moves of vectors and their lanes.
var (
	vmovaps  = def("vmovaps", xx, both|regOnly, 0x0F28)
	vmovups  = def("vmovups", xx, both, 0x0F10)
	vmovupsM = def("vmovups", mx, both|memOnly, 0x0F11)
	vmovntps = def("vmovntps", mx, both|memOnly, 0x0F2B)
	vmovd    = def("vmovd", parse("rx16 mr4"), both|p66, 0x0F6E)
	vmovq    = def("vmovq", parse("rx16 mr8"), both|p66|w1|regOnly, 0x0F6E)
	vmovdTo  = def("vmovd", parse("mr4 rx16"), both|p66, 0x0F7E)
	vmovqTo  = def("vmovq", parse("mr8 rx16"), both|p66|w1|regOnly, 0x0F7E)
	vmovss   = def("vmovss", xs, both|pF3|memOnly, 0x0F10)
	vmovsd   = def("vmovsd", xd, both|pF2|evexW1|memOnly, 0x0F10)
	vmovssM  = def("vmovss", parse("mx4 rx16"), both|pF3|memOnly, 0x0F11)
	vmovsdM  = def("vmovsd", parse("mx8 rx16"), both|pF2|evexW1|memOnly, 0x0F11)

	vmovdqu = bySize{
		def("vmovdqu8", xx, evex|pF2|masked, 0x0F6F), def("vmovdqu16", xx, evex|pF2|w1|masked, 0x0F6F),
		def("vmovdqu32", xx, evex|pF3|masked, 0x0F6F), def("vmovdqu64", xx, evex|pF3|w1|masked, 0x0F6F),
	}
	vmovdquM = bySize{
		def("vmovdqu8", mx, evex|pF2|masked|memOnly, 0x0F7F), def("vmovdqu16", mx, evex|pF2|w1|masked|memOnly, 0x0F7F),
		def("vmovdqu32", mx, evex|pF3|masked|memOnly, 0x0F7F), def("vmovdqu64", mx, evex|pF3|w1|masked|memOnly, 0x0F7F),
	}
	vmaskmov  = bySize{2: def("vmaskmovps", xxx, vex|p66|memOnly, 0x382C), def("vmaskmovpd", xxx, vex|p66|memOnly, 0x382D)}
	vmaskmovM = bySize{2: def("vmaskmovps", parse("mx vx rx"), vex|p66|memOnly, 0x382E), def("vmaskmovpd", parse("mx vx rx"), vex|p66|memOnly, 0x382F)}

	vpbroadcast = bySize{
		def("vpbroadcastb", parse("rx mx1"), both|p66, 0x3878), def("vpbroadcastw", parse("rx mx2"), both|p66, 0x3879),
		def("vpbroadcastd", parse("rx mx4"), both|p66, 0x3858), def("vpbroadcastq", parse("rx mx8"), both|p66|evexW1, 0x3859),
	}
	vpbroadcastR = bySize{
		def("vpbroadcastb", xr, evex|p66|regOnly, 0x387A), def("vpbroadcastw", xr, evex|p66|regOnly, 0x387B),
		def("vpbroadcastd", xr, evex|p66|regOnly, 0x387C), def("vpbroadcastq", parse("rx mr8"), evex|p66|w1|regOnly, 0x387C),
	}
	vpinsr = bySize{
		def("vpinsrb", parse("rx16 vx16 me1 i1"), both|p66, 0x3A20), def("vpinsrw", parse("rx16 vx16 me2 i1"), both|p66, 0x0FC4),
		def("vpinsrd", parse("rx16 vx16 mr4 i1"), both|p66, 0x3A22), def("vpinsrq", parse("rx16 vx16 mr8 i1"), both|p66|w1, 0x3A22),
	}
	vpextr = bySize{
		def("vpextrb", parse("me1 rx16 i1"), both|p66, 0x3A14), def("vpextrw", parse("me2 rx16 i1"), both|p66, 0x3A15),
		def("vpextrd", parse("mr4 rx16 i1"), both|p66, 0x3A16), def("vpextrq", parse("mr8 rx16 i1"), both|p66|w1, 0x3A16),
	}
	vinsertps     = def("vinsertps", xxsi, both|p66|regOnly, 0x3A21)
	vinsert128    = def("vinserti128|vinserti32x4", parse("rx vx mx16 i1"), both|p66|wide, 0x3A38)
	vinsert256    = def("vinserti64x4", parse("rx vx mx32 i1"), evex|p66|w1|widest, 0x3A3A)
	vbroadcast128 = def("vbroadcasti128|vbroadcasti32x4", parse("rx mx16"), both|p66|wide|memOnly, 0x385A)
	vextract128   = def("vextracti128|vextracti32x4", parse("mx16 rx i1"), both|p66|wide, 0x3A39)
	vextract256   = def("vextracti64x4", parse("mx32 rx i1"), evex|p66|w1|widest, 0x3A3B)

	// These are indexed by whether the index, and then the data, has 8-byte lanes.
	vgatherVEX = [2][2]op{
		{gatherRow("vgatherdps", "rx mX vx", vex, 0x3892), gatherRow("vgatherdpd", "rx mH vx", vex|w1, 0x3892)},
		{gatherRow("vgatherqps", "rh mX vh", vex, 0x3893), gatherRow("vgatherqpd", "rx mX vx", vex|w1, 0x3893)},
	}
	vgather = [2][2]op{
		{gatherRow("vgatherdps", "rx mX", evex, 0x3892), gatherRow("vgatherdpd", "rx mH", evex|w1, 0x3892)},
		{gatherRow("vgatherqps", "rh mX", evex, 0x3893), gatherRow("vgatherqpd", "rx mX", evex|w1, 0x3893)},
	}
	vscatter = [2][2]op{
		{scatterRow("vscatterdps", "mX rx", 0, 0x38A2), scatterRow("vscatterdpd", "mH rx", w1, 0x38A2)},
		{scatterRow("vscatterqps", "mX rh", 0, 0x38A3), scatterRow("vscatterqpd", "mX rx", w1, 0x38A3)},
	}
)

func gatherRow(name, operands string, f flags, opcode uint16) op {
	return styled(gathers, def(name, parse(operands), f|p66|memOnly, opcode))
}

func scatterRow(name, operands string, f flags, opcode uint16) op {
	return styled(scatters, def(name, parse(operands), f|evex|p66|memOnly, opcode))
}

// Shuffles and blends.
var (
	vpunpckl = bySize{
		def("vpunpcklbw", xxx, both|p66, 0x0F60), def("vpunpcklwd", xxx, both|p66, 0x0F61),
		def("vpunpckldq", xxx, both|p66|bcst, 0x0F62), def("vpunpcklqdq", xxx, both|p66|bcst|evexW1, 0x0F6C),
	}
	vpunpckh = bySize{
		def("vpunpckhbw", xxx, both|p66, 0x0F68), def("vpunpckhwd", xxx, both|p66, 0x0F69),
		def("vpunpckhdq", xxx, both|p66|bcst, 0x0F6A), def("vpunpckhqdq", xxx, both|p66|bcst|evexW1, 0x0F6D),
	}
	vpshufb    = def("vpshufb", xxx, both|p66|masked, 0x3800)
	vpshufd    = def("vpshufd", xxi, both|p66, 0x0F70)
	vshufps    = def("vshufps", xxxi, both, 0x0FC6)
	vpalignr   = def("vpalignr", xxxi, both|p66, 0x3A0F)
	valignd    = def("valignd", xxxi, evex|p66, 0x3A03)
	vpackss    = bySize{def("vpacksswb", xxx, both|p66, 0x0F63), def("vpackssdw", xxx, both|p66, 0x0F6B)}
	vpackus    = bySize{def("vpackuswb", xxx, both|p66, 0x0F67), def("vpackusdw", xxx, both|p66, 0x382B)}
	vpermqImm  = def("vpermq", xxi, both|p66|w1|wide, 0x3A00)
	vperm2i128 = def("vperm2i128", xxxi, vex|p66|wide, 0x3A46)
	vshufi64x2 = def("vshufi64x2", xxxi, evex|p66|w1|wide, 0x3A43)
	vperm      = bySize{
		def("vpermb", xxx, evex|p66|masked, 0x388D), def("vpermw", xxx, evex|p66|w1|masked, 0x388D),
		def("vpermd", xxx, both|p66|wide|masked, 0x3836), def("vpermq", xxx, evex|p66|w1|wide|masked, 0x3836),
	}
	vpermt2 = bySize{
		1: def("vpermt2w", xxx, evex|p66|w1|inPlace, 0x387D),
		def("vpermt2d", xxx, evex|p66|inPlace, 0x387E), def("vpermt2q", xxx, evex|p66|w1|inPlace, 0x387E),
	}
	vpblendd  = def("vpblendd", xxxi, vex|p66, 0x3A02)
	vpblendvb = def("vpblendvb", xxxx, vex|p66, 0x3A4C)
	vblendv   = bySize{vpblendvb, vpblendvb, def("vblendvps", xxxx, vex|p66, 0x3A4A), def("vblendvpd", xxxx, vex|p66, 0x3A4B)}
	vpblendm  = bySize{
		def("vpblendmb", xxx, evex|p66|masked, 0x3866), def("vpblendmw", xxx, evex|p66|w1|masked, 0x3866),
		def("vpblendmd", xxx, evex|p66|bcst, 0x3864), def("vpblendmq", xxx, evex|p66|w1|bcst, 0x3864),
	}
)

// Integer vectors.
var (
	vpadd    = ints("vpadd", xxx, both|commutes, both, 0x0FFC, 0x0FFD, 0x0FFE, 0x0FD4)
	vpsub    = ints("vpsub", xxx, both, both, 0x0FF8, 0x0FF9, 0x0FFA, 0x0FFB)
	vpadds   = ints("vpadds", xxx, both|commutes, 0, 0x0FEC, 0x0FED)
	vpaddus  = ints("vpaddus", xxx, both|commutes, 0, 0x0FDC, 0x0FDD)
	vpsubs   = ints("vpsubs", xxx, both, 0, 0x0FE8, 0x0FE9)
	vpsubus  = ints("vpsubus", xxx, both, 0, 0x0FD8, 0x0FD9)
	vpmull   = ints("vpmull", xxx, both|commutes, evex, 0, 0x0FD5, 0x3840, 0x3840)
	vpmulh   = ints("vpmulh", xxx, both|commutes, 0, 0, 0x0FE5)
	vpmulhu  = ints("vpmulhu", xxx, both|commutes, 0, 0, 0x0FE4)
	vpmuldq  = ints("vpmuld", xxx, commutes, both, 0, 0, 0, 0x3828)
	vpmuludq = ints("vpmulud", xxx, commutes, both, 0, 0, 0, 0x0FF4)
	vpmins   = ints("vpmins", xxx, both|commutes, evex, 0x3838, 0x0FEA, 0x3839, 0x3839)
	vpminu   = ints("vpminu", xxx, both|commutes, evex, 0x0FDA, 0x383A, 0x383B, 0x383B)
	vpmaxs   = ints("vpmaxs", xxx, both|commutes, evex, 0x383C, 0x0FEE, 0x383D, 0x383D)
	vpmaxu   = ints("vpmaxu", xxx, both|commutes, evex, 0x0FDE, 0x383E, 0x383F, 0x383F)
	vpabs    = ints("vpabs", xx, both, evex, 0x381C, 0x381D, 0x381E, 0x381F)
	vplzcnt  = ints("vplzcnt", xx, evex, evex, 0, 0, 0x3844, 0x3844)

	vpmaddwd   = def("vpmaddwd", xxx, both|p66|masked|commutes, 0x0FF5)
	vpmaddubsw = def("vpmaddubsw", xxx, both|p66|masked, 0x3804)
	vpsadbw    = def("vpsadbw", xxx, both|p66|commutes, 0x0FF6)
	vpopcnt    = ints("vpopcnt", xx, evex, evex, 0, 0, 0x3855, 0x3855)
	// A processor may have either encoding without the other.
	vpdpbusd = [...]op{def("{vex} vpdpbusd", xxx, vex|p66|inPlace, 0x3850), def("vpdpbusd", xxx, evex|p66|bcst|inPlace, 0x3850)}

	vpand  = logic("vpand", commutes, 0x0FDB)
	vpandn = logic("vpandn", 0, 0x0FDF)
	vpor   = logic("vpor", commutes, 0x0FEB)
	vpxor  = logic("vpxor", commutes, 0x0FEF)

	vpternlog = ternaryRows()

	vpsllImm = ints("vpsll", vxi, both|regOnly|digit(6), both, 0, 0x0F71, 0x0F72, 0x0F73)
	vpsrlImm = ints("vpsrl", vxi, both|regOnly|digit(2), both, 0, 0x0F71, 0x0F72, 0x0F73)
	vpsraImm = ints("vpsra", vxi, both|regOnly|digit(4), evex, 0, 0x0F71, 0x0F72, 0x0F72)
	vprolImm = ints("vprol", vxi, evex|digit(1), evex, 0, 0, 0x0F72, 0x0F72)
	vpsllv   = variableShifts("vpsllv", 0x3812, 0x3847, both)
	vpsrlv   = variableShifts("vpsrlv", 0x3810, 0x3845, both)
	vpsrav   = variableShifts("vpsrav", 0x3811, 0x3846, evex)
	vprolv   = ints("vprolv", xxx, evex, evex, 0, 0, 0x3815, 0x3815)
	vpsllw   = def("vpsllw", xxc, both|p66, 0x0FF1)
	vpsrlw   = def("vpsrlw", xxc, both|p66, 0x0FD1)
	vpsraw   = def("vpsraw", xxc, both|p66, 0x0FE1)

	// These are indexed by the size of the narrow lanes, and then of the wide ones.
	vpmovsx = resizes("vpmovsx", both|p66, 0x3820, xh, xq, xo)
	vpmovzx = resizes("vpmovzx", both|p66, 0x3830, xh, xq, xo)
	vpmov   = resizes("vpmov", evex|pF3, 0x3830, mh, mq, mo)

	vpcmpeq = ints("vpcmpeq", xxx, vex|commutes, vex, 0x0F74, 0x0F75, 0x0F76, 0x3829)
	vpcmpgt = ints("vpcmpgt", xxx, vex, vex, 0x0F64, 0x0F65, 0x0F66, 0x3837)
	vmovmsk = bySize{def("vpmovmskb", rx, vex|p66|regOnly, 0x0FD7), 2: def("vmovmskps", rx, vex|regOnly, 0x0F50), def("vmovmskpd", rx, vex|p66|regOnly, 0x0F50)}
)

func logic(name string, f flags, opcode uint16) bySize {
	d := def(name+"|"+name+"d", xxx, both|p66|bcst|f, opcode)
	return bySize{d, d, d, def(name+"|"+name+"q", xxx, both|p66|bcst|evexW1|f, opcode)}
}

func ternaryRows() bySize {
	family := ints("vpternlog", xxxi, evex|inPlace, evex, 0, 0, 0x3A25, 0x3A25)
	d, q := styled(ternary, family[2]), styled(ternary, family[3])
	return bySize{d, d, d, q}
}

func variableShifts(stem string, word, others uint16, quad flags) bySize {
	return bySize{
		1: def(stem+"w", xxx, evex|p66|w1|masked, word),
		def(stem+"d", xxx, both|p66|bcst, others), def(stem+"q", xxx, quad|p66|w1|bcst, others),
	}
}

func resizes(stem string, f flags, opcode uint16, byRatio ...*shape) (family [3]bySize) {
	for narrow := range family {
		for broad := narrow + 1; broad < len(family[narrow]); broad++ {
			from, to := "bwdq"[narrow:narrow+1], "bwdq"[broad:broad+1]
			if byRatio[0].rm == 0 {
				from, to = to, from
			}
			family[narrow][broad] = def(stem+from+to, byRatio[broad-narrow-1], f|masked, opcode)
			opcode++
		}
	}
	return family
}

// Floating point.
var (
	vadd  = floats("vadd", xxx, commutes, 0x0F58)
	vmul  = floats("vmul", xxx, commutes, 0x0F59)
	vsub  = floats("vsub", xxx, 0, 0x0F5C)
	vmin  = floats("vmin", xxx, 0, 0x0F5D)
	vdiv  = floats("vdiv", xxx, 0, 0x0F5E)
	vmax  = floats("vmax", xxx, 0, 0x0F5F)
	vsqrt = floats("vsqrt", xx, 0, 0x0F51)
	// vfma is indexed by whether the product, and then the addend, is negated.
	vfma = [2][2]byFloat{{fused("vfmadd", 0x3898), fused("vfmsub", 0x389A)}, {fused("vfnmadd", 0x389C), fused("vfnmsub", 0x389E)}}

	vround = byFloat{
		def("vroundps|vrndscaleps", xxi, both|p66|bcst, 0x3A08), def("vroundpd|vrndscalepd", xxi, both|p66|bcst|evexW1, 0x3A09),
		def("vroundss|vrndscaless", xxsi, both|p66, 0x3A0A), def("vroundsd|vrndscalesd", xxdi, both|p66|evexW1, 0x3A0B),
	}
	vrcp     = byFloat{0: def("vrcpps", xx, vex, 0x0F53), 2: def("vrcpss", xxs, vex|pF3, 0x0F53)}
	vrsqrt   = byFloat{0: def("vrsqrtps", xx, vex, 0x0F52), 2: def("vrsqrtss", xxs, vex|pF3, 0x0F52)}
	vrcp14   = byFloat{0: def("vrcp14ps", xx, evex|p66|bcst, 0x384C), 2: def("vrcp14ss", xxs, evex|p66, 0x384D)}
	vrsqrt14 = byFloat{0: def("vrsqrt14ps", xx, evex|p66|bcst, 0x384E), 2: def("vrsqrt14ss", xxs, evex|p66, 0x384F)}

	vandp  = bySize{2: def("vandps", xxx, both|bcst|commutes, 0x0F54), def("vandpd", xxx, both|p66|bcst|evexW1|commutes, 0x0F54)}
	vxorp  = bySize{2: def("vxorps", xxx, both|bcst|commutes, 0x0F57), def("vxorpd", xxx, both|p66|bcst|evexW1|commutes, 0x0F57)}
	vucomi = byFloat{2: def("vucomiss", xs, both, 0x0F2E), def("vucomisd", xd, both|p66|evexW1, 0x0F2E)}
	vcmp   = byFloat{
		def("vcmp*ps", xxxi, vex, 0x0FC2), def("vcmp*pd", xxxi, vex|p66, 0x0FC2),
		def("vcmp*ss", xxsi, vex|pF3, 0x0FC2), def("vcmp*sd", xxdi, vex|pF2, 0x0FC2),
	}
	vcmpK = byFloat{
		def("vcmp*ps", kxxi, evex|bcst, 0x0FC2), def("vcmp*pd", kxxi, evex|p66|w1|bcst, 0x0FC2),
		def("vcmp*ss", parse("rk vx16 mx4 i1"), evex|pF3, 0x0FC2), def("vcmp*sd", parse("rk vx16 mx8 i1"), evex|pF2|w1, 0x0FC2),
	}

	vcvtps2pd = def("vcvtps2pd", xh, both|bcst, 0x0F5A)
	vcvtpd2ps = def("vcvtpd2ps", hx, both|p66|bcst|evexW1, 0x0F5A)
	vcvtss2sd = def("vcvtss2sd", xxs, both|pF3, 0x0F5A)
	vcvtsd2ss = def("vcvtsd2ss", xxd, both|pF2|evexW1, 0x0F5A)
	vcvtps2dq = def("vcvtps2dq", xx, both|p66|bcst, 0x0F5B)
	vcvtph2ps = def("vcvtph2ps", xh, both|p66, 0x3813)
	vcvtps2ph = def("vcvtps2ph", parse("mh rx i1"), both|p66, 0x3A1D)

	// These are indexed by whether the integer is unsigned, then whether it has 8 bytes, and then the float.
	vcvtToFloat = [2][2]byFloat{{
		{def("vcvtdq2ps", xx, both|bcst, 0x0F5B), def("vcvtdq2pd", xh, both|pF3|bcst, 0x0FE6), vcvtsi2ss, vcvtsi2sd},
		{def("vcvtqq2ps", hx, evex|w1|bcst, 0x0F5B), def("vcvtqq2pd", xx, evex|pF3|w1|bcst, 0x0FE6), vcvtsi2ss, vcvtsi2sd},
	}, {
		{def("vcvtudq2ps", xx, evex|pF2|bcst, 0x0F7A), def("vcvtudq2pd", xh, evex|pF3|bcst, 0x0F7A), vcvtusi2ss, vcvtusi2sd},
		{def("vcvtuqq2ps", hx, evex|pF2|w1|bcst, 0x0F7A), def("vcvtuqq2pd", xx, evex|pF3|w1|bcst, 0x0F7A), vcvtusi2ss, vcvtusi2sd},
	}}
	vcvtToInt = [2][2]byFloat{{
		{def("vcvttps2dq", xx, both|pF3|bcst, 0x0F5B), def("vcvttpd2dq", hx, both|p66|evexW1|bcst, 0x0FE6), vcvttss2si, vcvttsd2si},
		{def("vcvttps2qq", xh, evex|p66|bcst, 0x0F7A), def("vcvttpd2qq", xx, evex|p66|w1|bcst, 0x0F7A), vcvttss2si, vcvttsd2si},
	}, {
		{def("vcvttps2udq", xx, evex|bcst, 0x0F78), def("vcvttpd2udq", hx, evex|w1|bcst, 0x0F78), vcvttss2usi, vcvttsd2usi},
		{def("vcvttps2uqq", xh, evex|p66|bcst, 0x0F78), def("vcvttpd2uqq", xx, evex|p66|w1|bcst, 0x0F78), vcvttss2usi, vcvttsd2usi},
	}}
	vcvtsi2ss   = def("vcvtsi2ss", xxr, both|pF3, 0x0F2A)
	vcvtsi2sd   = def("vcvtsi2sd", xxr, both|pF2, 0x0F2A)
	vcvtusi2ss  = def("vcvtusi2ss", xxr, evex|pF3, 0x0F7B)
	vcvtusi2sd  = def("vcvtusi2sd", xxr, evex|pF2, 0x0F7B)
	vcvttss2si  = def("vcvttss2si", rs, both|pF3, 0x0F2C)
	vcvttsd2si  = def("vcvttsd2si", rd, both|pF2, 0x0F2C)
	vcvttss2usi = def("vcvttss2usi", rs, evex|pF3, 0x0F78)
	vcvttsd2usi = def("vcvttsd2usi", rd, evex|pF2, 0x0F78)
)

// Mask registers. A bySize of these is indexed by the bytes of the mask.
var (
	kand    = masks("kand", kkk, l1|commutes, 0x0F41)
	kandn   = masks("kandn", kkk, l1, 0x0F42)
	kor     = masks("kor", kkk, l1|commutes, 0x0F45)
	kxnor   = masks("kxnor", kkk, l1|commutes, 0x0F46)
	kxor    = masks("kxor", kkk, l1|commutes, 0x0F47)
	knot    = masks("knot", kk, 0, 0x0F44)
	kortest = masks("kortest", kk, 0, 0x0F98)
	ktest   = masks("ktest", kk, 0, 0x0F99)
	kunpck  = bySize{
		1: def("kunpckbw", kkk, vex|p66|l1|regOnly, 0x0F4B),
		def("kunpckwd", kkk, vex|l1|regOnly, 0x0F4B), def("kunpckdq", kkk, vex|w1|l1|regOnly, 0x0F4B),
	}
	kshiftr  = def("kshiftrq", kki, vex|p66|w1|regOnly, 0x3A31)
	kshiftl  = def("kshiftlq", kki, vex|p66|w1|regOnly, 0x3A33)
	kmov     = def("kmovq", parse("rk mk8"), vex|w1, 0x0F90)
	kmovM    = def("kmovq", parse("mk8 rk"), vex|w1|memOnly, 0x0F91)
	kmovFrom = def("kmovq", parse("rk mr8"), vex|pF2|w1|regOnly, 0x0F92)
	kmovTo   = bySize{
		def("kmovb", parse("rr4 mk"), vex|p66|regOnly, 0x0F93), def("kmovw", parse("rr4 mk"), vex|regOnly, 0x0F93),
		def("kmovd", parse("rr4 mk"), vex|pF2|regOnly, 0x0F93), def("kmovq", parse("rr8 mk"), vex|pF2|w1|regOnly, 0x0F93),
	}

	// These are indexed by the size of the lanes.
	vpcmp    = paired("vpcmp*", kxxi, p66|masked, 0x3A3F, 0x3A1F)
	vpcmpu   = paired("vpcmp*u", kxxi, p66|masked, 0x3A3E, 0x3A1E)
	vptestm  = paired("vptestm", kxx, p66|masked|commutes, 0x3826, 0x3827)
	vptestnm = paired("vptestnm", kxx, pF3|masked|commutes, 0x3826, 0x3827)
	vpmovm2  = paired("vpmovm2", xk, pF3|regOnly, 0x3828, 0x3838)
)

// paired defines an EVEX family with one opcode for narrow lanes and one for wide, which W tells apart.
func paired(stem string, s *shape, f flags, narrow, broad uint16) bySize {
	g := f
	if f&masked != 0 {
		g |= spreads
	}
	return bySize{
		def(stem+"b", s, evex|f, narrow), def(stem+"w", s, evex|f|w1, narrow),
		def(stem+"d", s, evex|g, broad), def(stem+"q", s, evex|g|w1, broad),
	}
}
