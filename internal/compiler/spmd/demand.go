package spmd

import (
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// What the code of a region asks of the processor, for cost.go to weigh for each size of gang.

// demand is an amount that grows with the gang, in values that rows share (0) and in the others (1).
// It is kept by width, since a narrow vector takes a whole register even if the gang is too small to fill one.
type demand [2][len(widths)]float32

// widths are relative to 32 bits, and 0 is for scalars.
var widths = [...]float64{0, 0.25, 0.5, 1, 2, 4, 8}

// add counts a value whose lanes are so many times 32 bits wide.
func (d *demand) add(s shape, width, amount float64) {
	i, class := 0, 0
	if s.rows {
		i = 1
	}
	if !s.scalar() {
		class, _ = slices.BinarySearch(widths[:len(widths)-1], width)
		amount *= width / widths[class]
	}
	d[i][class] += float32(amount)
}

// at is the amount for gangs whose 32-bit values fill so many registers in each of so many rows.
func (d *demand) at(registers, rows float64) (total float64) {
	for class, width := range widths {
		total += (float64(d[0][class]) + float64(d[1][class])*rows) * max(registers*width, 1)
	}
	return total
}

// body is the code of one loop without its inner loops, or the code outside all loops.
type body struct {
	// waste is how many more rounds a gang makes than an item, where it is in loops that only some lanes are in.
	waste      float64
	weight     float64
	cycles     demand
	latency    float64 // of the longest chain of dependent operations
	recurrence float64 // of the longest chain from one round to the next
	skips      bool    // it has code that a gang skips if no lane needs it
	divergent  bool
	streams    float64   // what each doubling of the lanes costs, where each has a run of memory for the caches to keep track of
	private    ir.Traits // whether it reads and writes private memory
	words      bool      // it carries or moves values of 32 bits or more; the others are narrowed once widened
	held       demand    // registers for values from outside
	// For each instruction that makes a vector: the registers that it fills, and all that are then live.
	made, peaks []demand

	scalarCycles float64 // for one item by itself
}

type model struct {
	*analysis
	bodies                          []body  // by loop, and last the code outside
	conditions                      []int32 // by block: the branches within its loop that it depends on
	wide                            bool    // an item's own vectors fill registers
	gathers                         []Note
	runsInLoops                     bool // a loop moves vectors of each item's own that are not side by side
	accessesInLoops, gathersInLoops bool
}

func (m *model) bodyOf(b ir.BlockID) *body {
	if l := m.loops.Of(b); l != nil {
		return &m.bodies[l.Index]
	}
	return &m.bodies[len(m.bodies)-1]
}

// width is the registers that a value takes, relative to a 32-bit one.
func (m *model) width(t ir.Type) float64 {
	if t.Kind() == ir.Bool {
		if m.facts.Target.HasMaskRegisters() {
			return 0.25
		}
		return 1
	}
	return float64(t.Size()) / 4
}

// inRegisters reports whether a value will be computed in vector registers. Addresses mostly are not.
func (m *model) inRegisters(v ir.Value) bool {
	if m.shapes[v].scalar() || m.Type(v) == ir.TVoid || m.Type(v) == ir.TPtr {
		return false
	}
	return !m.addresses[v] || m.Op(v) != ir.OpSExt && m.Op(v) != ir.OpZExt && !m.likelyShape(v).scalar()
}

func newModel(a *analysis) *model {
	m := &model{analysis: a, bodies: make([]body, len(a.loops.Loops)+1)}
	m.weighBodies()
	m.countConditions()
	m.countLive(m.followChains())
	return m
}

func (m *model) weighBodies() {
	m.bodies[len(m.loops.Loops)] = body{weight: 1, waste: 1}
	for _, l := range m.loops.Loops {
		b := body{weight: math.Pow(12, float64(min(l.Depth, 4))), waste: 1, divergent: m.leaky[l.Index]}
		if outer := l.Parent; outer != nil {
			if b.waste = m.bodies[outer.Index].waste; len(m.waiting[m.place[outer.Header]]) > 0 {
				b.waste = min(2*b.waste, maxWaste)
			}
		}
		m.bodies[l.Index] = b
	}
}

// followChains accounts for each instruction and finds the latencies. It returns each value's last user within its own body.
func (m *model) followChains() []ir.Value {
	a := m.analysis
	// heldBy is the last other body that used a value.
	lastUser, heldBy := make([]ir.Value, len(a.Insts)), make([]*body, len(a.Insts))
	// ready is when a value is done; carried is the same from the phis that are not mere counters, or 0.
	ready, carried := make([]float32, len(a.Insts)), make([]float32, len(a.Insts))
	m.eachHot(func(b *body, v ir.Value) {
		for _, x := range a.Args(v) {
			switch def := a.Inst(x).Block; {
			case def != ir.NoBlock && m.bodyOf(def) == b:
				lastUser[x], ready[v], carried[v] = v, max(ready[v], ready[x]), max(carried[v], carried[x])
			case heldBy[x] != b && m.inRegisters(x) && a.Op(v) != ir.OpPhi:
				heldBy[x] = b
				b.held.add(a.shapes[x], m.width(a.Type(x)), 1)
			}
		}
		if t := max(a.MovedType(v), a.Type(v)); !a.shapes[v].level() && (t.Kind().IsFloat() || t.Kind().Size() >= wordSize && !a.Op(v).Is(ir.Pure)) {
			b.words = true
		}
		if a.Op(v) == ir.OpPhi {
			if a.headed(a.Inst(v).Block) != nil && !a.counts(v) {
				carried[v] = 1
			}
			return
		}
		latency := float32(m.account(b, v))
		if carried[v] > 0 {
			carried[v] += latency
		}
		if a.Op(v) != ir.OpLoad || b.divergent { // the processor starts loads well ahead, if it knows their mask
			ready[v] += latency
			b.latency = max(b.latency, float64(ready[v]))
		}
	})
	for _, l := range a.loops.Loops {
		b := &m.bodies[l.Index]
		if b.private == ir.Reads|ir.Writes {
			b.recurrence = b.latency + forwardLatency // a round is likely to read what the last one wrote
		}
		for _, phi := range a.Phis(l.Header) {
			next := a.Arg(phi, 1)
			lastUser[next], b.recurrence = ir.None, max(b.recurrence, float64(carried[next]))
		}
	}
	return lastUser
}

// countLive notes the registers in use after each instruction.
func (m *model) countLive(lastUser []ir.Value) {
	a := m.analysis
	live := make(map[*body]*demand, len(m.bodies))
	for i := range m.bodies {
		live[&m.bodies[i]] = &demand{}
	}
	for _, l := range a.loops.Loops {
		if b := &m.bodies[l.Index]; b.divergent {
			// Such a loop also carries its mask, and the results of the lanes that have left.
			live[b].add(a.own(), m.width(ir.TBool), 1)
			for _, exit := range a.exits[l.Index] {
				for _, phi := range a.Phis(a.order[exit]) {
					live[b].add(a.own(), m.width(a.Type(phi)), 1)
				}
			}
		}
	}
	m.eachHot(func(b *body, v ir.Value) {
		for _, x := range a.Args(v) {
			if lastUser[x] == v && m.inRegisters(x) {
				lastUser[x] = ir.None
				live[b].add(a.shapes[x], m.width(a.Type(x)), -1)
			}
		}
		if m.inRegisters(v) {
			live[b].add(a.shapes[v], m.width(a.Type(v)), 1)
			var made demand
			made.add(a.shapes[v], m.width(a.Type(v)), 1)
			b.peaks, b.made = append(b.peaks, *live[b]), append(b.made, made)
		}
	})
}

// counts reports whether a loop's phi only steps by a constant.
func (g *graph) counts(phi ir.Value) bool {
	next := g.Arg(phi, 1)
	op := g.Op(next)
	return (op == ir.OpAdd || op == ir.OpIndex) && g.Arg(next, 0) == phi && g.Op(g.Arg(next, 1)) == ir.OpConst
}

// rareConditions is the depth of nesting from which code is taken to be rare, in a kernel that
// has atomics: those are mostly searches, and such code reports what they find.
const rareConditions = 3

func (m *model) countConditions() {
	m.conditions = make([]int32, len(m.Blocks))
	if !slices.ContainsFunc(m.Insts, func(in ir.Inst) bool { return in.Op == ir.OpAtomic }) {
		return
	}
	for at, b := range m.order[1:] {
		up, preds := m.order[m.anchor[at+1]], m.Blocks[b].Preds
		if m.conditions[b] = m.conditions[up]; m.headed(b) != nil && m.conditions[b] < rareConditions {
			m.conditions[b] = 0
		} else if len(preds) == 1 && len(m.Blocks[preds[0]].Succs) == 2 && !m.leavesLoop(preds[0]) {
			m.conditions[b]++
		}
	}
}

func (m *model) eachHot(visit func(*body, ir.Value)) {
	for _, id := range m.order {
		if block := &m.Blocks[id]; !block.Cold && m.conditions[id] < rareConditions {
			b := m.bodyOf(id)
			for _, v := range block.Code {
				visit(b, v)
			}
		}
	}
}

// account adds an instruction's share of the processor to its body, and returns its latency.
func (m *model) account(b *body, v ir.Value) float64 {
	op, s, t := m.Op(v), m.shapes[v], m.Type(v)
	moved, divides := m.MovedType(v), op == ir.OpFDiv || op == ir.OpSqrt || op >= ir.OpDivS && op <= ir.OpRemU
	registers := float64(max(t.Size(), moved.Size())) / float64(m.facts.Target.VectorBytes())
	m.wide = m.wide || registers >= 1 && op.Is(ir.Lanewise) && m.inRegisters(v)
	switch {
	case divides || op == ir.OpAtomic:
		b.scalarCycles += 4 * max(registers, 1)
	case op != ir.OpIndex && op != ir.OpSExt && op != ir.OpJump && op != ir.OpPhi:
		b.scalarCycles += 0.4 * max(registers, 1)
	}
	if moved != ir.TVoid {
		return m.accountAccess(b, v, registers)
	}
	switch {
	case op == ir.OpBranch:
		b.cycles.add(uniform, 1, 1.5)
		if block := m.Inst(v).Block; b.weight > 1 && m.diverges(block) {
			succs := m.Blocks[block].Succs
			b.skips = b.skips || !m.Blocks[succs[0]].Cold && !m.Blocks[succs[1]].Cold
		}
	case op == ir.OpAtomic:
		b.cycles.add(m.own(), 1, float64(m.facts.Target.VectorBytes()/2))
	case op.Is(ir.Terminates), op == ir.OpIndex, op == ir.OpBitcast:
	case !m.inRegisters(v):
		b.cycles.add(shape{form: stepped, rows: s.rows}, 1, 0.15)
	case divides:
		b.cycles.add(s, m.width(t), 4)
		return 13
	case t.Kind().IsFloat() && op != ir.OpSelect || op == ir.OpMul || op.IsDot() || op.Is(ir.Compares):
		b.cycles.add(s, m.width(t), 0.5)
		return 4
	default:
		b.cycles.add(s, m.width(t), 0.35)
		return 1.5
	}
	return 0
}

// accountAccess is account for a load or store that moves so many registers for each item.
func (m *model) accountAccess(b *body, v ir.Value, registers float64) float64 {
	moved := m.MovedType(v)
	m.accessesInLoops = m.accessesInLoops || b.weight > 1
	address := m.likelyShape(m.Arg(v, 0))
	s := shape{form: varied, rows: address.rows}
	if latency := m.accountLookUp(b, v); latency > 0 {
		return latency
	}
	switch {
	case m.Inst(v).Mem().Space == ir.Private && address.level():
		if m.Op(v) == ir.OpLoad {
			b.private |= ir.Reads
		} else {
			b.private |= ir.Writes
		}
		b.cycles.add(m.own(), m.width(moved), 0.5)
	case address.level():
		b.cycles.add(address, 1, 0.6)
	case address.scalar() && adjacent(moved, address.stride):
		b.cycles.add(s, m.width(moved), 0.6)
		if b.weight > 1 && m.Inst(v).Mem().Space == ir.Global {
			b.cycles.add(shape{form: stepped, rows: s.rows}, 1, visitCycles)
		}
	case registers >= 1:
		// Each item's vector is a plain access, once its address is at hand.
		b.streams = max(b.streams, streamCost)
		m.noteGather(v)
		b.cycles.add(s, m.width(moved), 0.6+registersCycles/registers)
		return 0
	default:
		cycles := gatherCycles * float64(m.facts.Target.VectorBytes()/4)
		if group := m.groups[v]; group != nil && len(group.members) > 1 {
			cycles /= float64(min(len(group.members), 4))
		} else if b.divergent {
			cycles *= 1.5 // it costs as much however few lanes are left
		}
		if moved.Size() < wordSize && !m.facts.Target.HasMaskRegisters() {
			cycles *= 1.4 // each is cut out of a word
		}
		m.noteGather(v)
		b.cycles.add(s, max(m.width(moved)/2, 1), cycles)
		if address.scalar() {
			if b.streams = max(b.streams, streamCost); address.stride%cacheWay == 0 {
				b.streams = 1 // all lanes compete for one set
			}
			return 0
		}
		return gatherLatency
	}
	if address != m.shapes[m.Arg(v, 0)] {
		b.cycles.add(shape{form: stepped, rows: s.rows}, 1, 1)
	}
	return 0
}

func (m *model) noteGather(v ir.Value) {
	n := Note{m.Inst(v).Pos, Gathers}
	if m.Op(v) == ir.OpStore {
		n.Reason = Scatters
	}
	m.gathers = append(m.gathers, n)
	if m.loops.Of(m.Inst(v).Block) != nil {
		m.gathersInLoops, m.runsInLoops = true, m.runsInLoops || m.MovedType(v).IsVector()
	}
}
