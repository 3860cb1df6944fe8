package spmd

import (
	"math"
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A gang of several registers' worth of lanes hides the latency of dependent
// operations, and one of several rows shares the loads that depend on only one
// of the two ids. Both cost registers and code. The model here estimates cycles
// per item for each size; it only has to rank them.

const (
	// twiceLimit is the most instructions that a region may have to be emitted twice.
	twiceLimit = 6000
	// codeLimit bounds instructions times copies, and so build time.
	codeLimit = 5000
	// growthGain is what each doubling of the code must save.
	growthGain = 0.93
)

func (k *kernel) extentOf(d int) int {
	if k.Local[d] == 0 && k.Long[d] {
		return math.MaxInt32
	}
	return max(k.Local[d], 1)
}

// chooseDimensions lays the lanes along the dimension that makes accesses cheapest.
func (k *kernel) chooseDimensions() {
	if k.baseLanes == 1 {
		return
	}
	var candidates []int
	for d := range k.Dims {
		if k.extentOf(d) > 1 {
			candidates = append(candidates, d)
		}
	}
	k.laneDim = candidates[0]
	if len(candidates) > 1 {
		best := math.Inf(1)
		for _, d := range candidates {
			lanes := min(k.baseLanes, k.extentOf(d))
			a := analyse(k.graphOf(k.module.Funcs[0]), &k.facts, view{laneDim: d, rowDim: -1, assume: true})
			m := newModel(a)
			if cost := m.cost(tile{k.baseLanes, 1}) / float64(lanes); cost < 0.8*best {
				best, k.laneDim = cost, d
			}
			if !m.gathers && lanes == k.baseLanes {
				break
			}
		}
	}
	for _, d := range candidates {
		if d != k.laneDim && k.rowDim < 0 {
			k.rowDim = d
		}
	}
	k.baseLanes = min(k.baseLanes, ceilPowerOfTwo(k.extentOf(k.laneDim)))
}

// plan chooses how a region is widened.
func (k *kernel) plan(r *region) {
	g := k.graphOf(r.f)
	r.tile = tile{k.baseLanes, 1}
	var general *analysis
	r.general = func() *analysis {
		if general == nil {
			general = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: -1})
		}
		return general
	}
	size := g.size()
	if k.baseLanes == 1 || len(k.module.Funcs) > 1 && g.calls() || size > twiceLimit || k.extentOf(k.laneDim) < k.baseLanes {
		return
	}
	r.fast = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: k.rowDim, assume: true})
	if r.fast.any && k.rowDim >= 0 {
		// Rows have no masks of their own.
		r.fast = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: -1, assume: true})
	}
	fills := func(d, n int) bool { return k.extentOf(d)%n == 0 || k.extentOf(d) >= 6*n }
	m, best := newModel(r.fast), math.Inf(1)
	for rows := 1; rows == 1 || rows <= maxRows && r.fast.rowDim >= 0 && fills(k.rowDim, rows); rows *= 2 {
		for lanes := k.baseLanes; lanes == k.baseLanes || lanes <= r.fast.widest && fills(k.laneDim, lanes); lanes *= 2 {
			t, copies := tile{lanes, rows}, lanes/k.baseLanes*rows
			if copies > 1 && copies*size > codeLimit {
				break
			}
			cost := m.cost(t) / float64(lanes*rows) / math.Pow(growthGain, float64(bits.Len(uint(copies))))
			if cost < 0.98*best {
				best, r.tile = cost, t
			}
		}
	}
}

func (g *graph) size() int {
	n := 0
	for _, b := range g.order {
		n += len(g.Blocks[b].Code)
	}
	return n
}

func (g *graph) calls() bool {
	for _, b := range g.order {
		for _, v := range g.Blocks[b].Code {
			if g.Op(v) == ir.OpCall {
				return true
			}
		}
	}
	return false
}

// demand is an amount that grows with the gang: so much for each byte of lanes
// or for each row, in values that rows share (0) and in the others (1).
type demand struct{ vector, scalar [2]float64 }

func (d *demand) add(s shape, amount float64) {
	i := 0
	if s.rows {
		i = 1
	}
	if s.scalar() {
		d.scalar[i] += amount
	} else {
		d.vector[i] += amount
	}
}

// at is the amount for gangs whose 32-bit values fill so many registers in each of so many rows.
func (d *demand) at(registers, rows float64) float64 {
	return (d.vector[0]+d.vector[1]*rows)*registers + d.scalar[0] + d.scalar[1]*rows
}

// body is the code of one loop without its inner loops, or the code outside all loops.
type body struct {
	weight    float64
	cycles    demand
	latency   float64 // of the longest chain of dependent operations
	divergent bool
	held      demand   // registers for values from outside
	peaks     []demand // live registers after each instruction that makes a vector
}

type model struct {
	*analysis
	bodies  []body // by loop, and last the code outside
	gathers bool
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
	return !m.shapes[v].scalar() && m.Type(v) != ir.TVoid && m.Type(v) != ir.TPtr &&
		!(m.addresses[v] && (m.Op(v) == ir.OpSExt || m.Op(v) == ir.OpZExt || m.likelyShape(v).scalar()))
}

func newModel(a *analysis) *model {
	m := &model{analysis: a, bodies: make([]body, len(a.loops.Loops)+1)}
	m.bodies[len(a.loops.Loops)].weight = 1
	for _, l := range a.loops.Loops {
		m.bodies[l.Index].weight, m.bodies[l.Index].divergent = math.Pow(12, float64(min(l.Depth, 4))), a.leaky[l.Index]
	}
	// lastUser is within the value's own body; heldBy is the last other body that used it.
	lastUser, heldBy := make([]ir.Value, len(a.Insts)), make([]*body, len(a.Insts))
	ready := make([]float32, len(a.Insts))
	m.eachHot(func(b *body, v ir.Value) {
		for _, x := range a.Args(v) {
			switch def := a.Inst(x).Block; {
			case def != ir.NoBlock && m.bodyOf(def) == b:
				lastUser[x], ready[v] = v, max(ready[v], ready[x])
			case heldBy[x] != b && m.inRegisters(x) && a.Op(v) != ir.OpPhi:
				heldBy[x] = b
				b.held.add(a.shapes[x], m.width(a.Type(x)))
			}
		}
		if a.Op(v) != ir.OpPhi {
			ready[v] += float32(m.account(b, v))
			b.latency = max(b.latency, float64(ready[v]))
		}
	})
	for _, l := range a.loops.Loops {
		for _, phi := range a.Phis(l.Header) {
			lastUser[a.Arg(phi, 1)] = ir.None // it lives on into the next round
		}
	}
	live := make(map[*body]*demand, len(m.bodies))
	for i := range m.bodies {
		live[&m.bodies[i]] = &demand{}
	}
	m.eachHot(func(b *body, v ir.Value) {
		for _, x := range a.Args(v) {
			if lastUser[x] == v && m.inRegisters(x) {
				lastUser[x] = ir.None
				live[b].add(a.shapes[x], -m.width(a.Type(x)))
			}
		}
		if m.inRegisters(v) {
			live[b].add(a.shapes[v], m.width(a.Type(v)))
			b.peaks = append(b.peaks, *live[b])
		}
	})
	return m
}

func (m *model) eachHot(visit func(*body, ir.Value)) {
	for _, id := range m.order {
		if block := &m.Blocks[id]; !block.Cold {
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
	if moved := movedType(m.Func, v); moved != ir.TVoid {
		address := m.likelyShape(m.Arg(v, 0))
		s = shape{form: varied, rows: address.rows}
		switch {
		case m.Inst(v).Mem().Space == ir.Private && address.level():
			b.cycles.add(m.own(), 0.5*m.width(moved))
		case address.level():
			b.cycles.add(address, 0.6)
		case address.scalar() && adjacent(moved, address.stride):
			b.cycles.add(s, 0.6*m.width(moved))
		default:
			m.gathers = true
			b.cycles.add(s, float64(m.facts.baseLanes))
			return 10
		}
		if address != m.shapes[m.Arg(v, 0)] {
			b.cycles.add(shape{form: stepped, rows: s.rows}, 1)
		}
		return 0
	}
	switch {
	case op == ir.OpBranch:
		b.cycles.add(uniform, 1.5)
	case op == ir.OpAtomic:
		b.cycles.add(m.own(), 2*float64(m.facts.baseLanes))
	case op.Is(ir.Terminates), op == ir.OpIndex, op == ir.OpBitcast:
	case !m.inRegisters(v):
		b.cycles.add(shape{form: stepped, rows: s.rows}, 0.15)
	case op == ir.OpFDiv || op == ir.OpSqrt || op >= ir.OpDivS && op <= ir.OpRemU:
		b.cycles.add(s, 4*m.width(t))
		return 13
	default:
		b.cycles.add(s, 0.5*m.width(t))
		if t.Kind().IsFloat() && op != ir.OpSelect || op == ir.OpMul || op.Is(ir.Compares) {
			return 4
		}
		return 1.5
	}
	return 0
}

// cost estimates the cycles of one gang.
func (m *model) cost(t tile) float64 {
	target := m.facts.Target
	registers, rows := max(float64(4*t.lanes)/float64(target.VectorBytes()), 1), float64(t.rows)
	available := float64(target.Registers() - 2)
	total := 4.0
	for i := range m.bodies {
		b := &m.bodies[i]
		cycles := b.cycles.at(registers, rows)
		// A value from outside that finds no register is an operand in memory, which is cheap.
		held := b.held.at(registers, rows) / 2
		for j := range b.peaks {
			if excess := b.peaks[j].at(registers, rows) + held - available; excess > 0 {
				cycles += 1.5 * registers * rows * excess / (excess + available)
			}
		}
		// The processor overlaps neighbouring gangs better than rounds of a loop.
		if latency := b.latency; i < len(m.bodies)-1 {
			cycles = max(cycles, 0.8*latency) + 0.2*latency
		} else {
			cycles += 0.25 * latency
		}
		if b.divergent {
			cycles *= 1 + 0.06*math.Log2(registers) // more lanes wait longer for the slowest
		}
		total += b.weight * cycles
	}
	return total
}
