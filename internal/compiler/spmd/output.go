package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// output is a gang function being built.
type output struct {
	ir.Builder
	*kernel
	vars *ir.Vars

	launch, scratch ir.Value
	preloaded       map[preload]ir.Value
	totals          map[int64]total
}

type preload struct {
	base   ir.Value
	offset int64
	t      ir.Type
}

func (k *kernel) newOutput(name string, result ir.Type) *output {
	f := ir.NewFunc(name, result, ir.TPtr, ir.TPtr)
	k.out.Funcs = append(k.out.Funcs, f)
	o := &output{
		Builder: ir.Builder{Func: f, At: f.NewBlock(), Expand: true}, kernel: k, vars: ir.NewVars(f),
		launch: f.Params[0], scratch: f.Params[1], preloaded: map[preload]ir.Value{},
	}
	body := f.NewBlock()
	o.Jump(body)
	o.resume(body)
	return o
}

func (o *output) newBlock(cold bool) ir.BlockID {
	b := o.NewBlock()
	o.Blocks[b].Cold = cold
	return b
}

// nextBlock makes a block that is as cold as the current one.
func (o *output) nextBlock() ir.BlockID { return o.newBlock(o.Blocks[o.At].Cold) }

// resume continues in a block that has all its predecessors.
func (o *output) resume(b ir.BlockID) {
	o.At = b
	o.vars.Seal(b)
}

// constant reads launch data that never changes, once, at the function's entry.
func (o *output) constant(t ir.Type, base ir.Value, offset int64) ir.Value {
	key := preload{base, offset, t}
	v, ok := o.preloaded[key]
	if !ok {
		address := o.New(ir.OpIndex, ir.TPtr, 1, base, o.Int(ir.TI64, offset))
		v = o.New(ir.OpLoad, t, ir.Mem{Space: ir.Constant, Align: t.Kind().Size()}.Aux(), address)
		o.InsertBeforeEnd(ir.Entry, address)
		o.InsertBeforeEnd(ir.Entry, v)
		o.preloaded[key] = v
	}
	return v
}

// field reads an integer of the launch.
func (o *output) field(offset int64) ir.Value { return o.constant(ir.TI64, o.launch, offset) }

// argument returns the value of a kernel's parameter.
func (o *output) argument(i int) ir.Value {
	f, arg := o.module.Funcs[0], &o.module.Kernels[0].Args[i]
	t, offset := f.Type(f.Params[i]), int64(arg.Offset)
	block := o.constant(ir.TPtr, o.launch, abi.LaunchArgs)
	switch {
	case arg.Kind == abi.ArgLocal:
		all := o.BinaryInt(ir.OpAnd, o.BinaryInt(ir.OpAdd, o.field(abi.LaunchLocalBytes), abi.Alignment-1), -abi.Alignment)
		return o.Index(o.scratch, o.Binary(ir.OpSub, o.constant(ir.TI64, block, offset), all), 1)
	case t == ir.TPtr && (arg.Kind == abi.ArgImage || arg.Kind == abi.ArgValue):
		return o.Offset(block, offset)
	}
	return o.constant(t, block, offset)
}

func (o *output) variableAddress(global int) ir.Value {
	if o.module.Globals[global].Space == ir.Local {
		return o.Offset(o.scratch, o.localOffset(global))
	}
	return o.Offset(o.constant(ir.TPtr, o.launch, abi.LaunchData), o.DataOffsets[global])
}

// choose emits "c ? likely() : rare()". The functions may both return None.
func (o *output) choose(c ir.Value, likely, rare func() ir.Value) ir.Value {
	return o.either(c, likely, rare, true)
}

// either is choose for a second arm that need not be rare.
func (o *output) either(c ir.Value, likely, rare func() ir.Value, cold bool) ir.Value {
	if bit, ok := o.ConstBits(c); ok && bit != 0 {
		return likely()
	} else if ok {
		return rare()
	}
	arms, join := [2]ir.BlockID{o.nextBlock(), o.newBlock(cold || o.Blocks[o.At].Cold)}, o.nextBlock()
	o.Branch(c, arms[0], arms[1])
	var results [2]ir.Value
	for i, arm := range [2]func() ir.Value{likely, rare} {
		o.resume(arms[i])
		results[i] = arm()
		o.Jump(join)
	}
	o.resume(join)
	if results[0] == ir.None {
		return ir.None
	}
	return o.AddPhi(join, o.Type(results[0]), results[:]...)
}

// repeat emits "i = first; do { i, again = body(i) } while (again)".
func (o *output) repeat(first ir.Value, body func(i ir.Value) (next, again ir.Value)) {
	counter := o.vars.New(o.Type(first))
	o.vars.Set(o.At, counter, first)
	header, done := o.nextBlock(), o.nextBlock()
	o.Jump(header)
	o.At = header
	next, again := body(o.vars.Get(header, counter))
	o.vars.Set(o.At, counter, next)
	o.Branch(again, header, done)
	o.vars.Seal(header)
	o.resume(done)
}

// count emits a loop over from, from+step, ... below to. It runs once at least.
func (o *output) count(from, to ir.Value, step int, body func(i ir.Value)) {
	first, known := o.ConstInt(from)
	if last, ok := o.ConstInt(to); ok && known && last-first <= int64(step) {
		body(from)
		return
	}
	o.repeat(from, func(i ir.Value) (ir.Value, ir.Value) {
		body(i)
		next := o.Emit(ir.OpAdd, ir.TI64, 0, ir.NoSignedWrap|ir.NoUnsignedWrap, i, o.Int(ir.TI64, int64(step)))
		return next, o.Binary(ir.OpLtU, next, to)
	})
}

// storedKind is how a value of kind k is kept in memory.
func storedKind(k ir.Kind) ir.Kind {
	if k == ir.Bool {
		return ir.I32
	}
	return k
}

// storedSize is the room that keep needs.
func storedSize(t ir.Type) int64 { return int64(t.WithKind(storedKind(t.Kind())).Size()) }

// keep stores a value of any kind in memory of the compiler's own.
func keep(b *ir.Builder, address, x ir.Value, space ir.Space) ir.Value {
	k := storedKind(b.Type(x).Kind())
	return b.Store(address, b.Convert(ir.OpSExt, k, x), ir.Mem{Space: space, Align: k.Size()})
}

// fetch loads what keep stored.
func fetch(b *ir.Builder, t ir.Type, address ir.Value, space ir.Space) ir.Value {
	k := storedKind(t.Kind())
	x := b.Load(t.WithKind(k), address, ir.Mem{Space: space, Align: k.Size()})
	if k != t.Kind() {
		return b.BinaryInt(ir.OpLtS, x, 0)
	}
	return x
}

// copyConstant returns in f the constant or undefined value that v is in from.
func copyConstant(f, from *ir.Func, v ir.Value) ir.Value {
	in := from.Inst(v)
	return f.Leaf(in.Op, in.Type, copyAux(f, from, v))
}

// copyAux returns v's Aux as it must be in another function.
func copyAux(f, from *ir.Func, v ir.Value) int64 {
	if op := from.Op(v); op == ir.OpConstVector || op == ir.OpShuffle {
		return f.InternWords(from.Words(v))
	}
	return from.Inst(v).Aux
}

// resize changes the width of a signed integer.
func (o *output) resize(x ir.Value, k ir.Kind) ir.Value {
	if o.Type(x).Kind() > k {
		return o.Convert(ir.OpTrunc, k, x)
	}
	return o.Convert(ir.OpSExt, k, x)
}

func (o *output) extend(x ir.Value, k ir.Kind, signed bool) ir.Value {
	if signed {
		return o.Convert(ir.OpSExt, k, x)
	}
	return o.Convert(ir.OpZExt, k, x)
}
