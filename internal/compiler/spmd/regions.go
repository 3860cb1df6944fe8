package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// region is the code from the kernel's start, or from a barrier, up to the
// barriers that can come next. All items of a group run it before any goes on.
//
// Its function takes the kernel's arguments, the address of the group's cells,
// and its inputs. The first cell receives the number of the next region.
type region struct {
	f      *ir.Func
	inputs []cell
	next   []int // the regions that can follow, with finished last

	tile
	fast        *analysis // for whole gangs; nil if the general form serves alone
	general     func() *analysis
	narrowLanes int // of the general form
}

// finished stands for the end of the kernel among region numbers.
const finished = -1

// cell holds a value that all items of a group share, across barriers.
type cell struct {
	t      ir.Type
	offset int64
}

// endBlocksAtBarriers makes each barrier the last thing in its block, and reports whether there is one.
func endBlocksAtBarriers(f *ir.Func) bool {
	found := false
	for b := range len(f.Blocks) {
		code := f.Blocks[b].Code
		// Splitting from the end moves each instruction once.
		for i := len(code) - 1; i >= 0; i-- {
			if f.Op(code[i]) == ir.OpBarrier {
				f.SplitBlock(ir.BlockID(b), i+1)
				found = true
			}
		}
	}
	return found
}

func endsAtBarrier(f *ir.Func, b ir.BlockID) bool {
	code := f.Blocks[b].Code
	return len(code) > 1 && f.Op(code[len(code)-2]) == ir.OpBarrier
}

// splitRegions cuts the kernel at its barriers, and sets the bytes that its cells need.
func (k *kernel) splitRegions(cellBytes *int64) []*region {
	f := k.module.Funcs[0]
	if !k.barriers {
		return []*region{{f: f, next: []int{finished}}}
	}
	s := k.findState(f)
	*cellBytes = s.cellBytes
	regions := make([]*region, len(s.starts))
	for i := range regions {
		c := cutter{state: s, number: i, region: &region{f: ir.NewFunc(f.Name, ir.TVoid, paramTypes(f)...)}}
		regions[i] = c.cut()
	}
	return regions
}

// cutter copies one region out of the kernel.
type cutter struct {
	*state
	number int
	region *region

	b      ir.Builder
	vars   *ir.Vars
	cells  ir.Value
	exit   ir.BlockID
	blocks map[ir.BlockID]ir.BlockID
	copies map[ir.Value]ir.Value // of values that cross no barrier
	latest map[ir.Value]ir.Var   // of those that do, and so may be both received and defined here
	edges  map[ir.Value]ir.Var   // what each phi is about to become

	received map[ir.Value]home // where the values that the region starts with came from
	saves    []save
}

// save is the stores that put a value in its home, which are needless if it came from there.
type save struct {
	value  ir.Value
	to     home
	stores []ir.Value
}

func (c *cutter) cut() *region {
	f := c.region.f
	c.b = ir.Builder{Func: f, At: f.NewBlock()}
	c.vars, c.cells, c.exit = ir.NewVars(f), f.AddParam(ir.TPtr), f.NewBlock()
	c.blocks, c.copies = map[ir.BlockID]ir.BlockID{}, map[ir.Value]ir.Value{}
	c.latest, c.edges, c.received = map[ir.Value]ir.Var{}, map[ir.Value]ir.Var{}, map[ir.Value]home{}
	order := c.reach()
	c.receive()
	c.b.Jump(c.blocks[order[0]])
	for _, b := range order {
		c.copyBlock(b)
	}
	c.b.At = c.exit
	c.b.Return()
	c.vars.Finish()
	for _, s := range c.saves {
		if from, ok := c.received[f.Find(s.value)]; ok && from == s.to {
			for _, store := range s.stores {
				f.Delete(store)
			}
		}
	}
	f.Resolve()
	f.RemoveUnreachable()
	opt.Tidy(f)
	return c.region
}

// reach makes the region's blocks, notes what can follow it, and returns the source blocks in reverse postorder.
func (c *cutter) reach() []ir.BlockID {
	type visit struct {
		b    ir.BlockID
		next int
	}
	var order []ir.BlockID
	returns := c.alive != 0
	stack := []visit{{b: c.starts[c.number]}}
	c.blocks[stack[0].b] = c.b.NewBlock()
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		succs := c.Blocks[top.b].Succs
		if barrier := endsAtBarrier(c.Func, top.b); barrier || top.next == len(succs) {
			if barrier {
				c.region.next = append(c.region.next, c.regionAt[succs[0]])
			}
			returns = returns || len(succs) == 0
			order, stack = append(order, top.b), stack[:len(stack)-1]
			continue
		}
		s := succs[len(succs)-1-top.next]
		top.next++
		if _, seen := c.blocks[s]; !seen {
			c.blocks[s] = c.b.NewBlock()
			stack = append(stack, visit{b: s})
		}
	}
	if returns || len(c.region.next) == 0 {
		c.region.next = append(c.region.next, finished)
	}
	slices.Reverse(order)
	return order
}

// receive brings in the values that are live where the region starts.
func (c *cutter) receive() {
	if c.alive != 0 && c.number == 0 {
		keepLanes(&c.b, c.alive, c.b.Int(ir.TBool, 1))
	} else if c.alive != 0 {
		body := c.b.NewBlock()
		c.b.Branch(fetchLanes(&c.b, ir.TBool, c.alive), body, c.exit)
		c.b.At = body
	}
	for _, v := range c.live[c.number] {
		t := c.Type(v)
		var x ir.Value
		switch h, kept := c.homes[v]; {
		case !kept:
			x = c.copyInst(v)
		case h.shared:
			c.region.inputs = append(c.region.inputs, cell{t, h.offset})
			x = c.b.AddParam(t)
			c.received[x] = h
		default:
			x = fetchLanes(&c.b, t, h.offset)
			c.received[x] = h
		}
		c.define(v, x)
	}
}

func (c *cutter) variable(table map[ir.Value]ir.Var, v ir.Value) ir.Var {
	variable, ok := table[v]
	if !ok {
		variable = c.vars.New(c.Type(v))
		table[v] = variable
	}
	return variable
}

func (c *cutter) define(v, x ir.Value) {
	if c.crosses[v] {
		c.vars.Set(c.b.At, c.variable(c.latest, v), x)
	} else {
		c.copies[v] = x
	}
}

func (c *cutter) use(v ir.Value) ir.Value {
	switch in := c.Inst(v); {
	case in.Op == ir.OpParam:
		return c.b.Params[in.Aux]
	case in.Op.Is(ir.Floating):
		return copyConstant(c.b.Func, c.Func, v)
	case c.crosses[v]:
		return c.vars.Get(c.b.At, c.variable(c.latest, v))
	}
	return c.copies[v]
}

func (c *cutter) copyInst(v ir.Value) ir.Value {
	in := c.Inst(v)
	var few [4]ir.Value
	args := few[:0]
	for _, x := range c.Args(v) {
		args = append(args, c.use(x))
	}
	c.b.Pos = in.Pos
	return c.b.Raw(in.Op, in.Type, copyAux(c.b.Func, c.Func, v), in.Flags, args...)
}

func (c *cutter) copyBlock(b ir.BlockID) {
	block := &c.Blocks[b]
	c.b.At = c.blocks[b]
	c.b.Blocks[c.b.At].Cold = block.Cold
	for _, v := range block.Code {
		switch op := c.Op(v); {
		case op == ir.OpPhi:
			c.define(v, c.vars.Get(c.b.At, c.variable(c.edges, v)))
		case op == ir.OpBarrier:
			c.yield(c.regionAt[block.Succs[0]])
			return
		case !op.Is(ir.Terminates):
			c.define(v, c.copyInst(v))
		}
	}
	for _, s := range block.Succs {
		for _, phi := range c.Phis(s) {
			c.vars.Set(c.b.At, c.variable(c.edges, phi), c.use(c.Arg(phi, c.PredIndex(s, b))))
		}
	}
	c.b.Pos = c.Inst(c.Terminator(b)).Pos
	switch succs := block.Succs; len(succs) {
	case 0:
		if c.alive != 0 {
			keepLanes(&c.b, c.alive, c.b.Int(ir.TBool, 0))
		}
		c.b.Jump(c.exit)
	case 1:
		c.b.Jump(c.blocks[succs[0]])
	default:
		c.b.Branch(c.use(c.Arg(c.Terminator(b), 0)), c.blocks[succs[0]], c.blocks[succs[1]])
	}
}

// yield ends the region at a barrier.
func (c *cutter) yield(next int) {
	for _, v := range c.live[next] {
		h, kept := c.homes[v]
		if !kept {
			continue
		}
		s := save{value: c.use(v), to: h}
		if h.shared {
			s.stores = []ir.Value{keep(&c.b, c.b.Offset(c.cells, h.offset), s.value, ir.Local)}
		} else {
			s.stores = keepLanes(&c.b, h.offset, s.value)
		}
		c.saves = append(c.saves, s)
	}
	// The last of the regions that can follow is assumed unless another is named.
	if next != c.region.next[len(c.region.next)-1] {
		keep(&c.b, c.cells, c.b.Int(ir.TI32, int64(next)), ir.Local)
	}
	c.b.Jump(c.exit)
}
