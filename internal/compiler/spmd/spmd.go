// Package spmd turns a kernel for one work-item into a sequential program that
// runs gangs of items in vector lanes.
//
// Barriers cut the kernel into regions (regions.go). For each region an analysis
// finds how every value differs between neighbouring items (shapes.go) and where
// control flow splits them (divergence.go), and a cost model picks the direction and
// size of a gang (dimensions.go, tile.go). The region is then emitted (widen.go, flow.go)
// inside loops over a block's items (loops.go), at most twice: for whole gangs that bear out
// its assumptions (speculate.go), and narrow and masked for all the others.
// Collectives (collective.go, totals.go) tie gangs to sub-groups (groups.go).
//
// Nothing here depends on an instruction set, beyond the size and number of its registers.
package spmd

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

const (
	maxLanes = 64
	maxRows  = 8
	// maxElements bounds a row of the items' own vectors, as gang form does.
	maxElements = 1024

	// Slack lies around private and local memory, so that a kernel without bounds
	// checks that strays a little, as many do, neither faults nor spoils anything.
	Slack = 4096
)

// Facts holds for every launch that the result will serve.
type Facts struct {
	Target target.Target
	// Local is the work-group size. It is zero if the kernel cannot observe
	// work-groups, and blocks of any size are run in their place.
	Local [3]int
	// Ragged marks the dimensions along which the last group is smaller than Local.
	Ragged [3]bool
	// SubGroup is the size of sub-groups, or 0 if the kernel has neither collectives nor their ids.
	SubGroup int
	ByRows   bool // see abi.Launch
	// Long marks, where Local is zero, the dimensions worth running in lanes.
	// With none, items run one at a time.
	Long [3]bool
	// ShortRow, if not 0, is the widest gang that the first of several dimensions has room for.
	ShortRow int
	// Share, if not 0, is the items that each thread gets of a short range in one dimension.
	Share        int
	Range        [3]int // the global size, or 0 where it is not known
	Dims         int
	SmallIDs     bool    // see SmallLimit
	SmallBuffers bool    // likewise
	Bounds       bool    // check every access
	Shared       bool    // there is a Launch.Shared to check against
	Loose        uint64  // Launch.Loose, where accesses are checked
	Streams      bool    // the launch's data cannot stay in the caches
	Unaliased    []bool  // as in opt.Facts
	DataOffsets  []int64 // of each variable that is not local, from Launch.Data
	// TableBytes holds the sizes of some buffers of up to MaxTableBytes, by the number of their argument.
	TableBytes map[int]int64
	Choice     Choice
}

// Layout says how to launch a kernel in gang form. Its entry takes the launch and a worker's
// scratch memory: Scratch bytes, with the launch's local arguments just before
// them, and Slack on both sides of that.
type Layout struct {
	Scratch int64
	// Gang is the size of the largest gang along each dimension, and LaneDim
	// and RowDim the dimensions along which its lanes and rows lie.
	Gang            [3]int
	LaneDim, RowDim int
	Linear          bool // lanes run along a group's linear id, which then stands for the first local id
	Checks          []Check
	Notes           []Note
	Rivals          []Choice // that may be faster, the most promising first
}

type facts struct {
	Facts
	globals   []ir.Variable
	baseLanes int // of the narrowest gang
}

// kernel is the state of one Run.
type kernel struct {
	facts
	module, out *ir.Module
	graphs      map[*ir.Func]*graph

	laneDim, rowDim int // -1 for none
	barriers        bool
	group           group

	// Scratch memory holds a Violation, private memory, and then local variables and cells.
	scratchBytes  int64
	privateStart  int64
	privateBytes  int64 // for each item
	variableBytes int64 // the part of that which holds the kernel's own variables
	privateItems  int64
	localOffsets  map[int]int64
	positionCells int64

	callees       map[int][]*callee
	calleesUseIDs bool

	sites  []site
	checks []Check
	notes  []Note
	rivals []rival
}

// Run widens the kernel in Funcs[0], which has been optimised and, unless
// KeepsVectors, scalarised. It uses m up.
func Run(m *ir.Module, given Facts) (*ir.Module, Layout) {
	k := &kernel{
		facts: facts{Facts: given, globals: m.Globals}, module: m, out: &ir.Module{Files: m.Files}, laneDim: -1, rowDim: -1,
		graphs: map[*ir.Func]*graph{}, localOffsets: map[int]int64{}, callees: map[int][]*callee{},
	}
	k.baseLanes = given.Target.VectorBytes() / 4
	if given.RunsAlone() {
		k.baseLanes = 1
	}
	k.arrangeGroups()
	k.prepare()
	if k.SubGroup == 0 {
		k.chooseDimensions()
	}
	cells := int64(0)
	regions := k.splitRegions(&cells)
	result := Layout{Gang: [3]int{1, 1, 1}, Linear: k.group.linear}
	result.LaneDim, result.RowDim, _ = k.axes()
	for _, r := range regions {
		k.plan(r)
		result.Gang[result.LaneDim] = max(result.Gang[result.LaneDim], r.lanes)
		result.Gang[result.RowDim] = max(result.Gang[result.RowDim], r.rows)
	}
	k.layOutScratch(regions[0].tile)
	k.positionCells = k.reserveCell(10 * 8)
	k.emitEntry(regions, k.reserveCell(cells))
	result.Scratch, result.Checks, result.Notes, result.Rivals = k.scratchBytes, k.checks, k.notes, k.rankedRivals()
	return k.out, result
}

// KeepsVectors reports whether a kernel's own vectors should fill the lanes, since its items run one at a time.
func KeepsVectors(m *ir.Module, facts *Facts) bool {
	if !facts.RunsAlone() {
		return false
	}
	for _, f := range m.Funcs {
		for i := range f.Insts {
			if !isPowerOfTwo(f.Insts[i].Type.Lanes()) {
				return false
			}
		}
	}
	return true
}

// RunsAlone reports whether the launch leaves no items to put side by side.
func (f *Facts) RunsAlone() bool {
	return f.Local == [3]int{1, 1, 1} && f.SubGroup <= 1 || f.Choice.Items == Alone || f.Local[0] == 0 && f.Long == [3]bool{}
}

func (k *kernel) prepare() {
	k.SmallBuffers = k.SmallBuffers && !hasLoosePointers(k.module)
	sizes := make([]int, len(k.module.Funcs))
	for i, f := range k.module.Funcs {
		sizes[i] = len(f.Insts)
		if i == 0 {
			loadVectorArguments(f)
		}
		splitTriples(f)
	}
	k.passVectorsInMemory()
	if k.Bounds || k.Streams {
		objects := trackObjects(k.module)
		if k.Bounds {
			k.findSites(objects)
		}
		if k.Streams {
			k.markStreams(objects)
		}
	}
	for i, f := range k.module.Funcs {
		k.placePrivate(f)
		if len(f.Insts) > sizes[i] {
			opt.Tidy(f)
		}
		for j := range f.Insts {
			k.calleesUseIDs = k.calleesUseIDs || i > 0 && f.Insts[j].Op == ir.OpWorkItem
		}
	}
	k.variableBytes = k.privateBytes
	k.barriers = endBlocksAtBarriers(k.module.Funcs[0])
}

func (k *kernel) graphOf(f *ir.Func) *graph {
	if k.graphs[f] == nil {
		k.graphs[f] = newGraph(f, &k.facts, k.exclusiveParams(f))
	}
	return k.graphs[f]
}

// layOutScratch sizes private memory: a column for each item of a group if
// items wait at barriers, and otherwise for each item of one gang.
func (k *kernel) layOutScratch(only tile) {
	k.privateItems = int64(only.lanes * only.rows)
	if k.barriers {
		k.privateItems = k.privateRowItems(only) * int64(k.Local[0]*k.Local[1]*k.Local[2]/k.Local[max(k.laneDim, 0)])
	}
	if k.privateItems%128 == 0 {
		k.privateItems += 16 // or an array's elements would crowd into a few cache sets
	}
	k.scratchBytes = int64(unsafe.Sizeof(Violation{}))
	if k.privateBytes > 0 {
		k.privateStart = Slack
		k.scratchBytes = k.privateStart + k.privateBytes*k.privateItems + Slack
	}
}

// privateRowItems is the distance between rows in private memory.
func (k *kernel) privateRowItems(t tile) int64 {
	if k.barriers {
		return abi.RoundUp(int64(k.Local[max(k.laneDim, 0)]), int64(k.baseLanes))
	}
	return int64(t.lanes)
}

func (k *kernel) reserveScratch(size int64, align int) int64 {
	offset := abi.RoundUp(k.scratchBytes, int64(align))
	k.scratchBytes = offset + size
	return offset
}

func (k *kernel) reserveCell(size int64) int64 { return k.reserveScratch(size, 64) }

func (k *kernel) localOffset(global int) int64 {
	offset, ok := k.localOffsets[global]
	if !ok {
		v := &k.module.Globals[global]
		offset = k.reserveScratch(v.Size, max(v.Align, 64))
		k.localOffsets[global] = offset
	}
	return offset
}
