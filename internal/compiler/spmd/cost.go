package spmd

import "math"

// The model estimates the cycles that a gang takes from the throughput and
// latency of its operations and from its spills. It only has to rank sizes.

const (
	// gatherCycles is what one lane of a gather or scatter costs.
	gatherCycles  = 1.5
	gatherLatency = 50
	// maxWaste bounds the rounds that a gang makes for each of an item's.
	maxWaste = 64
	// streamCost is what each doubling of the runs of memory that a loop walks along costs.
	streamCost = 0.15
	// cacheWay is the distance between addresses that share a set of the first-level cache.
	cacheWay = 4096
	// forwardLatency is the time from a store to a load of what it stored.
	forwardLatency = 10
	// spillCycles is what a register costs that is made when none is free. It is twice
	// as much with several rows, which a back end cannot finish one after another as it does parts of a vector.
	spillCycles = 0.6
	// visitCycles is what a loop pays for each access to global memory, however little of the line it uses.
	visitCycles = 2
	// exitCycles is what a mispredicted end costs, for each round of a divergent loop.
	exitCycles = 1.5
	// registersCycles is what it costs to find a lane's address, if that is for whole registers.
	registersCycles = 0.5
	// typicalRow is the items in a row, and narrowCost how much dearer an item is in a narrow gang.
	typicalRow = 1024
	narrowCost = 2
	// overlapCycles is the longest chain that the processor can overlap with the next gang's.
	overlapCycles = 100
)

// cost estimates the cycles of one gang.
func (m *model) cost(t tile) float64 {
	target := m.facts.Target
	registers, rows := float64(4*t.lanes)/float64(target.VectorBytes()), float64(t.rows)
	available := float64(target.Registers() - 2)
	total := 4.0
	for i := range m.bodies {
		b := &m.bodies[i]
		registers := registers
		if !b.words && i < len(m.bodies)-1 {
			registers *= 0.6
		}
		cycles := b.cycles.at(registers, rows)
		// A value from outside that finds no register is an operand in memory, which is cheap.
		held := min(b.held.at(registers, rows)/2, available/2)
		for j := range b.peaks {
			if excess := b.peaks[j].at(registers, rows) + held - available; excess > 0 {
				cycles += min(rows, 2) * spillCycles * b.made[j].at(registers, rows) * excess / (excess + available)
			}
		}
		// The processor overlaps neighbouring gangs better than rounds of a loop.
		if latency := b.latency; i < len(m.bodies)-1 {
			if b.divergent {
				cycles = max(cycles, latency) + exitCycles // each round waits for the mask of the one before
			}
			if cycles = max(cycles, b.recurrence, 0.6*latency, latency-overlapCycles) + 0.2*latency; t.lanes > 8 {
				cycles *= 1 + b.streams*math.Log2(float64(t.lanes)/8)
			}
		} else {
			cycles += 0.35*latency + 0.65*max(latency-overlapCycles, 0)
		}
		if b.divergent || b.skips {
			cycles *= 1 + 0.09*math.Log2(float64(t.lanes)) // more lanes agree less often
		}
		total += b.weight * cycles * b.waste
	}
	if len(m.bodies) == 1 && m.facts.Local[0] == 0 {
		total *= 1 + 0.3*math.Log2(rows) // such code waits on memory, and each row is another set of streams
	}
	if m.hasRowEdges() {
		total *= 1 + float64(t.lanes)/typicalRow*2*narrowCost // a gang at each end of a row runs narrow
	}
	return total
}

func (m *model) itemCost(t tile) float64 { return m.cost(t) / float64(t.lanes*t.rows) }

// aloneCost estimates the cycles of one item that runs by itself, where that might be best.
func (m *model) aloneCost() float64 {
	switch {
	case m.wide && !m.runsInLoops:
		return m.cost(tile{1, 1})
	case m.wide:
		return 0.8 * m.scalarCost() // one stream through memory is cheaper than several
	case len(m.gathers) > 0:
		return 1.1 * m.scalarCost()
	}
	return math.Inf(1)
}

func (m *model) scalarCost() float64 {
	var total float64
	for i := range m.bodies {
		b := &m.bodies[i]
		if total += b.weight * max(b.scalarCycles, b.recurrence, 1.5); b.divergent {
			total += b.weight * exitCycles
		}
	}
	return total
}
