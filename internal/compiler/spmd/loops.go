package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// entry emits the function that workers call: loops over the blocks that it
// claims, over a block's regions, and over a region's gangs.
type entry struct {
	*output
	regions []*region
	args    []ir.Value
	cells   ir.Value

	// The current block: its number, first global id and size in each dimension.
	block, origin, extent [3]ir.Value
}

func (k *kernel) emitEntry(regions []*region, cells int64) {
	e := entry{output: k.newOutput(k.module.Funcs[0].Name, ir.TI64), regions: regions}
	e.cells = e.Offset(e.scratch, cells)
	for i := range k.module.Kernels[0].Args {
		e.args = append(e.args, e.argument(i))
	}
	e.claimBlocks()
	if k.Streams {
		e.Raw(ir.OpFence, ir.TVoid, 0, 0)
	}
	e.Return(e.Int(ir.TI64, 0))
	e.finish()
}

func (o *output) finish() {
	o.vars.Finish()
	o.RemoveUnreachable()
}

func (e *entry) claimBlocks() {
	total, chunk := e.field(abi.LaunchTotal), e.field(abi.LaunchChunk)
	claim, run, done := e.nextBlock(), e.nextBlock(), e.nextBlock()
	e.Jump(claim)
	e.At = claim
	first := e.scalarAtomic(ir.Mem{Align: 8}, e.Offset(e.launch, abi.LaunchNext), chunk)
	e.Branch(e.Binary(ir.OpLtU, first, total), run, done)
	e.resume(run)
	end := e.Binary(ir.OpMinU, e.Binary(ir.OpAdd, first, chunk), total)
	mirror := e.field(abi.LaunchMirror)

	var numbers [3]ir.Var
	rest := e.Select(e.BinaryInt(ir.OpEq, mirror, 0), first, e.Binary(ir.OpSub, mirror, end))
	for d := range e.Dims {
		number := rest
		if d < e.Dims-1 {
			blocks := e.field(abi.LaunchBlocks + 8*int64(d))
			rest = e.Binary(ir.OpDivU, number, blocks)
			number = e.Binary(ir.OpSub, number, e.Binary(ir.OpMul, rest, blocks))
		}
		numbers[d] = e.vars.New(ir.TI64)
		e.vars.Set(e.At, numbers[d], number)
	}
	e.count(first, end, 1, func(ir.Value) {
		carry := e.Int(ir.TI64, 1)
		for d := range e.block {
			e.block[d] = e.Int(ir.TI64, 0)
			if d < e.Dims {
				e.block[d] = e.vars.Get(e.At, numbers[d])
			}
			e.locateBlock(d)
		}
		e.trimBlock()
		e.emitRegions()
		for d := range e.Dims {
			next := e.Binary(ir.OpAdd, e.block[d], carry)
			if d < e.Dims-1 {
				wraps := e.Binary(ir.OpEq, next, e.field(abi.LaunchBlocks+8*int64(d)))
				next, carry = e.Select(wraps, e.Int(ir.TI64, 0), next), e.Convert(ir.OpZExt, ir.I64, wraps)
			}
			e.vars.Set(e.At, numbers[d], next)
		}
	})
	e.Branch(e.Binary(ir.OpLtU, end, total), claim, done)
	e.vars.Seal(claim)
	e.resume(done)
}

func (e *entry) locateBlock(d int) {
	if d >= e.Dims {
		e.origin[d], e.extent[d] = e.Int(ir.TI64, 0), e.Int(ir.TI64, 1)
		return
	}
	at := 8 * int64(d)
	size := e.Int(ir.TI64, int64(e.Local[d]))
	if e.Local[d] == 0 {
		size = e.field(abi.LaunchBlock + at)
	}
	start := e.Binary(ir.OpMul, e.block[d], size)
	e.origin[d], e.extent[d] = e.Binary(ir.OpAdd, e.field(abi.LaunchOffset+at), start), size
	if e.Local[d] == 0 {
		e.extent[d] = e.Binary(ir.OpMinU, size, e.Binary(ir.OpSub, e.field(abi.LaunchGlobal+at), start))
	}
}

func (e *entry) emitRegions() {
	starts := make([]ir.BlockID, len(e.regions))
	for i := range starts {
		starts[i] = e.nextBlock()
	}
	done := e.nextBlock()
	target := func(region int) ir.BlockID {
		if region == finished {
			return done
		}
		return starts[region]
	}
	e.Jump(starts[0])
	for i, r := range e.regions {
		e.At = starts[i]
		params := append(e.args[:len(e.args):len(e.args)], e.cells)
		for _, input := range r.inputs {
			params = append(params, fetch(&e.Builder, input.t, e.Offset(e.cells, input.offset), ir.Local))
		}
		last := r.next[len(r.next)-1]
		if len(r.next) > 1 {
			keep(&e.Builder, e.cells, e.Int(ir.TI32, int64(last)), ir.Local)
		}
		e.withTotals(r, func() { e.emitGangs(r, params) })
		for _, next := range r.next[:len(r.next)-1] {
			other := e.nextBlock()
			e.Branch(e.BinaryInt(ir.OpEq, fetch(&e.Builder, ir.TI32, e.cells, ir.Local), int64(next)), target(next), other)
			e.resume(other)
		}
		e.Jump(target(last))
	}
	for _, b := range starts {
		e.vars.Seal(b)
	}
	e.resume(done)
}

// axes returns the dimensions along a gang's lanes, along its rows, and across gangs.
func (k *kernel) axes() (x, y, z int) {
	x, y = max(k.laneDim, 0), k.rowDim
	if y < 0 {
		y = (x + 1) % 3
	}
	return x, y, 3 - x - y
}

func (e *entry) emitGangs(r *region, params []ir.Value) {
	x, y, z := e.axes()
	zero := e.Int(ir.TI64, 0)
	var local [3]ir.Value
	// fits tests whether n items from the current one are within the block.
	fits := func(d, n int) ir.Value {
		if n == 1 || e.Local[d] != 0 && e.Local[d]%n == 0 && !e.Ragged[d] || d >= e.Dims {
			return e.Int(ir.TBool, 1)
		}
		return e.Binary(ir.OpLeU, e.BinaryInt(ir.OpAdd, local[d], int64(n)), e.extent[d])
	}
	// within loops over the part of the block that n items from the current one cover.
	within := func(d, n, step int, body func()) {
		if n == step {
			body()
			return
		}
		from := local[d]
		e.count(from, e.Binary(ir.OpMinU, e.BinaryInt(ir.OpAdd, from, int64(n)), e.extent[d]), step, func(i ir.Value) {
			local[d] = i
			body()
		})
		local[d] = from
	}
	narrow := func() ir.Value {
		t := tile{r.narrowLanes, 1}
		within(y, r.rows, 1, func() {
			within(x, r.lanes, t.lanes, func() {
				mask := e.Int(ir.Bool.Vector(t.lanes), 1)
				if !e.allOn(fits(x, t.lanes)) {
					left := e.BinaryInt(ir.OpMinU, e.Binary(ir.OpSub, e.extent[x], local[x]), int64(t.lanes))
					mask = e.Binary(ir.OpLtS, e.Steps(ir.I32, t.lanes, 1), e.Splat(e.Convert(ir.OpTrunc, ir.I32, left), t.lanes))
				}
				w := e.newWidener(r.general(), t, e.locate(local), params, mask)
				w.fallback = r.fast != nil
				w.emitBody()
			})
		})
		return ir.None
	}
	gang := func() {
		if r.fast == nil {
			narrow()
			return
		}
		w := e.newWidener(r.fast, r.tile, e.locate(local), params, e.Int(ir.Bool.Vector(r.lanes), 1))
		whole := e.Binary(ir.OpAnd, e.Binary(ir.OpAnd, fits(x, r.lanes), fits(y, r.rows)), w.assumptionsHold())
		e.either(whole, func() ir.Value { w.emitBody(); return ir.None }, narrow, false)
	}
	e.count(zero, e.extent[z], 1, func(k ir.Value) {
		e.count(zero, e.extent[y], r.rows, func(j ir.Value) {
			e.count(zero, e.extent[x], r.lanes, func(i ir.Value) {
				local[x], local[y], local[z] = i, j, k
				gang()
			})
		})
	})
}

// locate gives the position of the item at these places in the current block.
func (e *entry) locate(local [3]ir.Value) position {
	p := position{item: e.Int(ir.TI64, 0)}
	for d := range local {
		p.ids[0][d], p.ids[1][d], p.ids[2][d] = e.Binary(ir.OpAdd, e.origin[d], local[d]), local[d], e.block[d]
	}
	if e.barriers {
		x, y, z := e.axes()
		row := e.Binary(ir.OpAdd, e.Binary(ir.OpMul, local[z], e.extent[y]), local[y])
		p.item = e.Binary(ir.OpAdd, e.BinaryInt(ir.OpMul, row, e.privateRowItems(tile{})), local[x])
	}
	return p
}
