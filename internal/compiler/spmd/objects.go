package spmd

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// To check an access, the objects that it may be meant for are found by following
// pointers through the whole kernel and its callees. Mostly there is one. Where
// the trail is lost, as for a pointer kept in memory, any object of the right
// address space will do, so an access still never leaves the launch's memory.

type objectKind uint8

const (
	bufferArgument objectKind = iota
	valueArgument             // a struct, or the description of an image
	pixels
	variable
	privateVariable
	allPrivate
	sharedMemory // see withShared
)

type object struct {
	kind         objectKind
	space        ir.Space
	name         string
	index        int   // of the argument or variable
	offset, size int64 // where they are constant
	element      int64
}

// objectSet has a bit for each of the first objects, and two more.
type objectSet uint64

const (
	trusted objectSet = 1 << 62 // the runtime's own memory
	lost    objectSet = 1 << 63
)

// site lists the objects that an access must lie in one of.
type site []object

// addSite notes what an access is meant for, in the otherwise unused Size of its Mem.
func (k *kernel) addSite(in *ir.Inst, s site) {
	k.sites = append(k.sites, s)
	m := in.Mem()
	m.Size = int64(len(k.sites))
	in.Aux = m.Aux()
}

func isAccess(op ir.Op) bool { return op == ir.OpLoad || op == ir.OpStore || op == ir.OpAtomic }

type tracker struct {
	module  *ir.Module
	objects []object
	sets    [][]objectSet // by function and value
	results []objectSet   // by function
	images  objectSet     // descriptions; the next object is the pixels
	changed bool
}

func (t *tracker) add(o object) objectSet {
	if t.objects = append(t.objects, o); len(t.objects) > 61 {
		return lost
	}
	return 1 << (len(t.objects) - 1)
}

func trackObjects(m *ir.Module) *tracker {
	t := &tracker{module: m, results: make([]objectSet, len(m.Funcs)), changed: true}
	for _, f := range m.Funcs {
		t.sets = append(t.sets, make([]objectSet, len(f.Insts)))
	}
	t.seedArguments()
	t.seedLeaves()
	for t.changed {
		t.changed = false
		for fn := range m.Funcs {
			t.propagate(fn)
		}
	}
	return t
}

// eachAccess visits the accesses that are not private, with the objects that they may be meant for.
func (t *tracker) eachAccess(visit func(fn int, v ir.Value, in *ir.Inst, set objectSet)) {
	for fn, f := range t.module.Funcs {
		for _, block := range f.Blocks {
			for _, v := range block.Code {
				if in := f.Inst(v); isAccess(in.Op) && in.Mem().Space != ir.Private {
					visit(fn, v, in, t.sets[fn][f.Arg(v, 0)])
				}
			}
		}
	}
}

func (k *kernel) findSites(t *tracker) {
	variables := k.globalVariables()
	t.eachAccess(func(_ int, _ ir.Value, in *ir.Inst, set objectSet) {
		if set != trusted {
			k.addSite(in, k.withShared(t.site(set, in.Mem().Space, variables), set, in.Mem().Space))
		}
	})
}

// globalVariables is one object for all the variables in global memory, which lie together.
// Another kernel may have left a pointer to any of them.
func (k *kernel) globalVariables() (all site) {
	for i := range k.module.Globals {
		if v := &k.module.Globals[i]; v.Space == ir.Global {
			if all == nil {
				all = site{{kind: variable, space: ir.Global, index: i}}
			}
			all[0].size = k.DataOffsets[i] + v.Size - k.DataOffsets[all[0].index]
		}
	}
	return all
}

func (t *tracker) site(set objectSet, space ir.Space, globalVariables site) site {
	var s site
	if set == 0 || set&lost != 0 {
		for _, o := range t.objects {
			if set == 0 {
				o.name = "" // a constant address is meant for none of them
			}
			if o.space == space && (o.kind != variable || space != ir.Global) {
				s = append(s, o)
			}
		}
		if space != ir.Local {
			s = append(s, globalVariables...)
		}
		return s
	}
	for set &^= trusted; set != 0; set &= set - 1 {
		s = append(s, t.objects[bits.TrailingZeros64(uint64(set))])
	}
	// A generic pointer has been tested by now, and is in one space or the other.
	if elsewhere := func(o object) bool { return (o.space == ir.Local) != (space == ir.Local) }; slices.ContainsFunc(s, elsewhere) {
		if rest := slices.DeleteFunc(slices.Clone(s), elsewhere); len(rest) > 0 {
			return rest
		}
	}
	return s
}

func (t *tracker) seedArguments() {
	f := t.module.Funcs[0]
	for i, arg := range t.module.Kernels[0].Args {
		if f.Type(f.Params[i]) != ir.TPtr {
			continue
		}
		o := object{kind: bufferArgument, space: ir.Constant, name: arg.Name, index: i, offset: int64(arg.Offset)}
		switch arg.Kind {
		case abi.ArgGlobal:
			o.space = ir.Global
		case abi.ArgLocal:
			o.space = ir.Local
		case abi.ArgValue, abi.ArgImage:
			o.kind, o.size = valueArgument, int64(arg.Size)
		}
		if arg.Layout != nil && o.kind == bufferArgument {
			o.element = int64(arg.Layout.Size)
		}
		set := t.add(o)
		if t.sets[0][f.Params[i]] = set; arg.Kind == abi.ArgImage {
			o.kind, o.space = pixels, ir.Global
			if t.add(o) != lost {
				t.images |= set
			}
		}
	}
}

func (t *tracker) seedLeaves() {
	variables := map[int]objectSet{}
	var reached []int
	reach := func(index int) objectSet {
		if g := &t.module.Globals[index]; variables[index] == 0 {
			variables[index] = t.add(object{kind: variable, space: g.Space, name: g.Name, index: index, size: g.Size})
			reached = append(reached, index)
		}
		return variables[index]
	}
	for fn, f := range t.module.Funcs {
		for v := range f.Insts {
			switch in := &f.Insts[v]; {
			case in.Op == ir.OpEnv && in.Aux == abi.LaunchPrint:
				t.sets[fn][v] = trusted
			case in.Op == ir.OpGlobal:
				t.sets[fn][v] = reach(int(in.Aux))
			}
		}
	}
	// No instruction need name a variable that another one points to.
	for i := 0; i < len(reached); i++ {
		for _, p := range t.module.Globals[reached[i]].Pointers {
			reach(p.Global)
		}
	}
}

func (t *tracker) grow(set *objectSet, more objectSet) {
	if more&^*set != 0 {
		*set, t.changed = *set|more, true
	}
}

func unionOf(sets []objectSet, values []ir.Value) (set objectSet) {
	for _, v := range values {
		set |= sets[v]
	}
	return set
}

// displaced is what a sum or the like may point to. An integer that may hold an
// address is lost, but if no known pointer went into it, beside one it is an offset.
func displaced(op ir.Op, x, y objectSet) objectSet {
	switch {
	case op == ir.OpSub && y&^lost != 0:
		return x | y | lost // a distance, which leads from one object to another
	case x == lost && y != 0:
		return y
	case y == lost && x != 0:
		return x
	}
	return x | y
}

func (t *tracker) propagate(fn int) {
	f, sets := t.module.Funcs[fn], t.sets[fn]
	for _, b := range ir.Dominators(f).Order {
		for _, v := range f.Blocks[b].Code {
			in, args := f.Inst(v), f.Args(v)
			var set objectSet
			switch in.Op {
			case ir.OpConst, ir.OpUndef:
			case ir.OpIndex:
				set = sets[args[0]]
			case ir.OpPhi, ir.OpBitcast:
				set = unionOf(sets, args)
			case ir.OpSelect:
				set = unionOf(sets, args[1:])
			case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr:
				set = displaced(in.Op, sets[args[0]], sets[args[1]])
			case ir.OpLoad:
				if from := sets[args[0]]; from != 0 && from&^t.images == 0 {
					if f.Op(args[0]) != ir.OpIndex && in.Type.Size() == 8 {
						set = from << 1
					}
				} else if in.Type == ir.TPtr || in.Type == ir.TI64 {
					set = lost
				}
			case ir.OpCall:
				for i, x := range args {
					t.grow(&t.sets[in.Aux][t.module.Funcs[in.Aux].Params[i]], sets[x])
				}
				set = t.results[in.Aux]
			case ir.OpReturn:
				if len(args) > 0 {
					t.grow(&t.results[fn], sets[args[0]])
				}
			default:
				if in.Type == ir.TI64 && len(args) > 0 {
					set = lost | unionOf(sets, args)
				}
			}
			if in.Op == ir.OpBitcast && set == 0 && (in.Type == ir.TPtr || in.Type == ir.TI64) {
				// Operands come first in this order, so only a loop can add to this later.
				set = lost
			}
			t.grow(&sets[v], set)
		}
	}
}

// findPrivateSites gives a site to every private access, given where the slots have been placed.
func (k *kernel) findPrivateSites(f *ir.Func, offsets []int64) {
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			if in := f.Inst(v); isAccess(in.Op) && in.Mem().Space == ir.Private {
				o := object{kind: allPrivate, space: ir.Private}
				if i := slotOf(f, f.Arg(v, 0)); i >= 0 {
					o.kind, o.name, o.offset, o.size = privateVariable, f.Slots[i].Name, offsets[i], f.Slots[i].Size
					if f.MovedType(v).Size() == wordSize {
						o.size = abi.RoundUp(o.size, wordSize)
					}
				}
				k.addSite(in, site{o})
			}
		}
	}
}
