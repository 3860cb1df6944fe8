package legal

// A table is cut into the pieces that one instruction can look in. Each piece is
// asked, and the high bits of the lane numbers choose among the answers. Lanes that
// the target cannot permute are moved as words, or else as bytes within chunks.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// tableLevels is the most times that a table is halved, before memory is cheaper.
const tableLevels = 4

// pieces is a table that is being looked in for one register of numbers.
type pieces struct {
	table   []ir.Value
	op      ir.Op
	lanes   int                   // of each piece
	numbers ir.Value              // as wide as the table's lanes
	within  ir.Value              // the numbers within a piece, of the units that op moves
	isLow   [tableLevels]ir.Value // the mask for each level of choices, once it is made
}

func (l *legaliser) permute(table, numbers []ir.Value) []ir.Value {
	k, n, entries := l.kind(table[0]), l.lanesIn(numbers), l.lanesIn(table)
	op, unit, lanes := l.permutation(k)
	if n == 1 || op == ir.OpInvalid || entries > lanes<<tableLevels || uint64(entries-1) > k.Ones() {
		return l.permuteInMemory(table, numbers)
	}
	table, numbers = l.packed(table), l.packed(l.resizeRow(ir.IntOfSize(k.Size()), numbers))
	out := l.row(len(numbers))
	for i, part := range numbers {
		p := pieces{table: table, op: op, lanes: min(lanes, entries), numbers: part, within: part}
		if entries > p.lanes {
			p.within = l.binaryInt(ir.OpAnd, part, int64(p.lanes-1))
		}
		p.within = l.numbersOfUnits(p.within, unit)
		out[i] = l.view(k, l.lookIn(&p, 0, entries))
	}
	return out
}

// permutation returns the operation that looks up lanes of a kind, what it moves, and the lanes that it reaches.
func (l *legaliser) permutation(k ir.Kind) (op ir.Op, unit ir.Kind, lanes int) {
	has := func(op ir.Op, k ir.Kind) bool {
		t := k.Vector(l.regBytes / k.Size())
		return l.native(op, t, t)
	}
	switch own := ir.IntOfSize(k.Size()); {
	case has(ir.OpPermute, own):
		return ir.OpPermute, own, l.regBytes / k.Size()
	case own == ir.I64 && has(ir.OpPermute, ir.I32):
		return ir.OpPermute, ir.I32, l.regBytes / k.Size()
	case has(ir.OpLookUp, ir.I8):
		return ir.OpLookUp, ir.I8, chunkBytes / k.Size()
	}
	return ir.OpInvalid, k, 0
}

func (l *legaliser) resizeRow(k ir.Kind, row []ir.Value) []ir.Value {
	if k < l.kind(row[0]) {
		return l.convert(ir.OpTrunc, k, row)
	}
	return l.convert(ir.OpZExt, k, row)
}

// numbersOfUnits turns the number of each lane into those of the smaller units that the lane is made of.
func (l *legaliser) numbersOfUnits(numbers ir.Value, unit ir.Kind) ir.Value {
	switch k := l.kind(numbers); k {
	case unit:
		return numbers
	case ir.I64:
		both := l.or(l.shl(numbers, 1), l.shl(numbers, 33))
		return l.numbersOfUnits(l.view(ir.I32, l.binaryInt(ir.OpOr, both, 1<<32)), unit)
	default:
		first := l.binaryInt(ir.OpMul, numbers, 0x01010101*int64(k.Size()))
		return l.view(unit, l.binaryInt(ir.OpAdd, first, 0x03020100))
	}
}

// lookIn gives the answers from a range of the table's lanes, as integers.
func (l *legaliser) lookIn(p *pieces, first, lanes int) ir.Value {
	if half := lanes / 2; lanes > p.lanes {
		low, high := l.lookIn(p, first, half), l.lookIn(p, first+half, half)
		isLow := &p.isLow[log2(int64(half/p.lanes))]
		if *isLow == ir.None {
			*isLow = l.binaryInt(ir.OpEq, l.binaryInt(ir.OpAnd, p.numbers, int64(half)), 0)
		}
		return l.choose(*isLow, low, high)
	}
	from, t := l.sourceIn(p.table, first), l.Type(p.numbers)
	for l.Op(from.part) == ir.OpVector && l.Type(from.part).Lanes() > lanes {
		half := int32(l.Type(from.part).Lanes() / 2)
		from = source{l.Arg(from.part, int(from.lane/half)), from.lane % half}
	}
	if from.part == ir.None || l.Op(from.part) == ir.OpUndef {
		return l.Undef(t)
	}
	piece := from.part
	if p.op == ir.OpLookUp {
		piece = l.inEachChunk(from, lanes, max(t.Size(), chunkBytes))
	}
	if pattern, ok := l.ConstBits(piece); ok {
		return l.Const(t, pattern)
	}
	return l.view(t.Kind(), l.shared(p.op, l.Type(p.within), 0, l.view(l.kind(p.within), piece), p.within))
}

// inEachChunk fills so many bytes with copies of a run of lanes. That is done where their
// part is made, which may be outside a loop; or for each use, if it can then come with the load.
func (l *legaliser) inEachChunk(from source, lanes, bytes int) ir.Value {
	at, end, home := l.at, len(l.code), l.Insts[from.part].Block
	if home != ir.NoBlock {
		l.at = home
	}
	v := l.shuffleBy(from.part, from.part, bytes/l.kind(from.part).Size(), func(i int) int { return int(from.lane) + i%lanes })
	switch l.at = at; {
	case len(l.code) > end && home != at:
		l.code = l.code[:end]
		l.InsertBeforeEnd(home, v)
	case len(l.code) == end && home == at && v != from.part && l.Op(from.part) == ir.OpLoad:
		return l.raw(ir.OpShuffle, l.Type(v), l.Insts[v].Aux, from.part, from.part)
	}
	return v
}

func (l *legaliser) permuteInMemory(table, numbers []ir.Value) []ir.Value {
	k := l.kind(table[0])
	numbers = l.resizeRow(ir.I32, numbers)
	inRange := l.row(len(numbers))
	for i, x := range numbers {
		inRange[i] = l.binaryInt(ir.OpAnd, x, int64(l.lanesIn(table)-1))
	}
	g := gathering{base: l.buffered(table), indices: inRange, scale: int64(k.Size()), access: private}
	return l.moveRuns(g, k.Vector(l.lanesIn(numbers)), nil)
}

// lookUp splits an OpLookUp, whose table has a chunk for each of its numbers'.
func (l *legaliser) lookUp(table, numbers []ir.Value) []ir.Value {
	table, numbers = l.packed(table), l.packed(numbers)
	out := l.row(len(numbers))
	for i, part := range numbers {
		out[i] = l.shared(ir.OpLookUp, l.Type(part), 0, table[i], part)
	}
	return out
}
