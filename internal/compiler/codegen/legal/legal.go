// Package legal turns gang form into legal form, in which every instruction is
// one that a back end can select.
//
// The function is rebuilt in one walk. Each vector becomes a row of parts, one
// for each register (split.go, convert.go, lanes.go, memory.go). Every operation on parts is
// made by op, which simplifies it, shares it with an equal one, and expands it
// if the back end lacks it (emit.go, expand*.go). Expansions use op themselves,
// so each is written for one step only. Last, unused parts are dropped and
// crowded blocks are reordered (order.go).
//
// In legal form a vector smaller than a register lies in its low lanes. Scalar
// I8 and I16 have no arithmetic. A target without mask registers has no Bool
// vectors: a mask is an integer vector of the width of the data that it guards,
// each lane all ones or zero. With mask registers, a Bool vector comes only from
// a comparison, And, Or, Xor, a phi, two halves joined, an aligned range of
// another, or a Splat. Extract and Insert name a constant lane within the low 16
// bytes, OpVector joins two vector halves, and a vector Select has a mask. OpPermute
// moves integers, by numbers of the same width.
package legal

import (
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// Native reports whether a back end selects an operation itself. The operand is
// the type of the first operand, with these exceptions.
//
//   - A shift or rotation by one count for all lanes has the scalar type.
//   - For memory the result is the type of the data and the operand that of the
//     index, if any. Gathers and scatters have no runs, and scales of 1, 2, 4 or 8.
//   - A saturating truncation is made only if it is native, and may be asked of any number of lanes.
//   - OpAtomic stands for all but add, exchange and compare-exchange.
//
// What has no expansion reaches the back end whatever it answers: shuffles, LookUp,
// plain memory access, bitcasts, And, Or, Xor, Add, Sub, Select, MaskBits, Eq, LtS,
// ordered float comparisons, float arithmetic and rounding, FExt, FTrunc, half
// conversions of vectors, Mul of I16 and I32, logical shifts of I16 and wider by
// one count, and scalar multiplication, division, shifts and signed conversions.
type Native func(op ir.Op, result, operand ir.Type) bool

type legaliser struct {
	*ir.Func // the function being built
	src      *ir.Func
	native   Native
	regBytes int
	maskRegs bool
	// slowMultiply is set where a product of words may cost twice one of shorts.
	slowMultiply bool

	at    ir.BlockID
	pos   ir.Pos
	code  []ir.Value // of all blocks, the current one's from start on
	start int
	slots [numSlots]ir.Value
	// inWords has, for an old gather of narrow lanes, the words whose low bits they are.
	inWords map[ir.Value][]ir.Value
	buffers
}

// buffers is the memory that one run leaves for the next.
type buffers struct {
	spans  []span  // for each old value, where its parts are in kept
	width  []uint8 // for each old value; see chooseWidths
	class  classes
	kept   []ir.Value
	rows   []ir.Value // those made for the current old instruction
	notes  []note     // for each new value
	recent [1 << recentBits]ir.Value
	scheduler
}

var legalisers = sync.Pool{New: func() any { return &legaliser{inWords: map[ir.Value][]ir.Value{}} }}

// zeros returns n zeros, in the memory of s if that is large enough.
func zeros[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// Run legalises f for a target.
func Run(f *ir.Func, t target.Target, native Native) {
	f.RemoveUnreachable()
	dom := ir.Dominators(f)
	l := legalisers.Get().(*legaliser)
	l.src, l.native, l.regBytes, l.maskRegs = f, native, t.VectorBytes(), t.HasMaskRegisters()
	l.slowMultiply = t != target.NEON
	l.declare()
	l.chooseWidths(dom)
	for _, b := range dom.Order {
		l.declarePhis(b)
	}
	for _, b := range dom.Order {
		l.block(b)
	}
	l.finish(t.Registers())
	*f = *l.Func
	l.Func, l.src, l.native, l.code = nil, nil, nil, nil
	legalisers.Put(l)
}

// declare starts the new function with the old one's parameters, slots and edges.
func (l *legaliser) declare() {
	src := l.src
	l.Func = ir.NewFunc(src.Name, src.Result)
	l.Exported, l.Inlining, l.Pos, l.Slots = src.Exported, src.Inlining, src.Pos, src.Slots
	l.spans, l.kept, l.notes = zeros(l.spans, len(src.Insts)), l.kept[:0], l.notes[:0]
	clear(l.recent[:])
	clear(l.slots[:])
	clear(l.inWords)
	expected, edgeCount := 64, 0
	for _, block := range src.Blocks {
		edgeCount += len(block.Preds) + len(block.Succs)
		for _, v := range block.Code {
			expected += l.estimate(v)
		}
	}
	l.Reserve(expected)
	l.code = make([]ir.Value, 0, expected)
	for _, p := range src.Params {
		l.keep(p, l.single(l.AddParam(src.Type(p))))
	}
	edges := make([]ir.BlockID, 0, edgeCount)
	clone := func(list []ir.BlockID) []ir.BlockID {
		edges = append(edges, list...)
		return slices.Clip(edges[len(edges)-len(list):])
	}
	l.Blocks = make([]ir.Block, len(src.Blocks))
	for b, block := range src.Blocks {
		l.Blocks[b] = ir.Block{Preds: clone(block.Preds), Succs: clone(block.Succs), Cold: block.Cold, Unroll: block.Unroll}
	}
}

// estimate is about how many instructions an old one becomes.
func (l *legaliser) estimate(v ir.Value) int {
	in := &l.src.Insts[v]
	switch in.Op {
	case ir.OpGather, ir.OpScatter:
		return 6 * l.src.Type(l.src.Arg(v, 1)).Lanes()
	case ir.OpStoreMasked:
		return 32
	}
	if !in.Type.IsVector() {
		return 1
	}
	return 2 + max(in.Type.Size(), 4*in.Type.Lanes())>>log2(int64(l.regBytes))
}

// declarePhis makes the parts of a block's phis, for predecessors to fill in.
func (l *legaliser) declarePhis(b ir.BlockID) {
	if len(l.src.Blocks[b].Preds) < 2 {
		return
	}
	for _, phi := range l.src.Phis(b) {
		t, count := l.layout(l.src.Type(phi), int(l.width[phi]))
		parts := l.row(count)
		for i := range parts {
			parts[i] = l.New(ir.OpPhi, t, 0, l.src.Args(phi)...)
			l.Insts[parts[i]].Pos = l.src.Insts[phi].Pos
		}
		l.keep(phi, parts)
	}
}

func (l *legaliser) block(b ir.BlockID) {
	l.enter(b)
	code := l.src.Blocks[b].Code
	for _, v := range code {
		in := &l.src.Insts[v]
		l.pos, l.rows = in.Pos, l.rows[:0]
		switch {
		case in.Op == ir.OpPhi && l.parts(v) == nil:
			l.keep(v, l.asItIs(l.src.Arg(v, 0), int(l.width[v])))
		case in.Op == ir.OpPhi:
			for _, p := range l.parts(v) {
				l.place(p)
			}
		case in.Op.Is(ir.Terminates):
			l.feedPhis(b)
			l.copy(v)
			l.leave()
		default:
			row := l.split(v)
			l.keep(v, row)
			l.markStrands(row)
		}
	}
}

// feedPhis gives the phis of b's successors their operands from b.
func (l *legaliser) feedPhis(b ir.BlockID) {
	for _, succ := range l.src.Blocks[b].Succs {
		phis := l.src.Phis(succ)
		if len(phis) == 0 || len(l.src.Blocks[succ].Preds) < 2 {
			continue
		}
		edge := l.src.PredIndex(succ, b)
		for _, phi := range phis {
			for i, part := range l.operand(l.src.Arg(phi, edge), int(l.width[phi])) {
				l.Args(l.parts(phi)[i])[edge] = part
			}
		}
	}
}

func (l *legaliser) enter(b ir.BlockID) { l.at, l.start = b, len(l.code) }

func (l *legaliser) leave() { l.Blocks[l.at].Code = slices.Clip(l.code[l.start:]) }

// newBlock adds a block for control flow within one instruction's expansion.
func (l *legaliser) newBlock(cold bool) ir.BlockID {
	b := l.NewBlock()
	l.Blocks[b].Cold = cold || l.Blocks[l.at].Cold
	return b
}

// continuation adds the block in which the current one goes on after such control flow.
func (l *legaliser) continuation() ir.BlockID {
	b := l.newBlock(false)
	l.MoveSuccs(l.at, b)
	return b
}

func (l *legaliser) jump(to ir.BlockID) {
	l.raw(ir.OpJump, ir.TVoid, 0)
	l.AddEdge(l.at, to)
	l.leave()
}

func (l *legaliser) branch(c ir.Value, then, otherwise ir.BlockID) {
	l.raw(ir.OpBranch, ir.TVoid, 0, c)
	l.AddEdge(l.at, then)
	l.AddEdge(l.at, otherwise)
	l.leave()
}
