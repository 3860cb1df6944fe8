package interp

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// This file breaks each instruction into steps on single lanes.

var shortCuts = [ir.NumOps]opcode{
	ir.OpAdd: add, ir.OpSub: sub, ir.OpMul: mul, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor,
	ir.OpShl: shl, ir.OpShrS: shrS, ir.OpShrU: shrU, ir.OpRotl: rotl,
	ir.OpEq: eq, ir.OpNe: ne, ir.OpLtS: ltS, ir.OpLeS: leS, ir.OpLtU: ltU, ir.OpLeU: leU,
	ir.OpSExt: sext, ir.OpTrunc: trunc, ir.OpSelect: choose,
}

var floatShortCuts = map[ir.Kind]map[ir.Op]opcode{
	ir.F32: {ir.OpFAdd: add32F, ir.OpFSub: sub32F, ir.OpFMul: mul32F, ir.OpFDiv: div32F, ir.OpFMA: fma32F, ir.OpFLt: lt32F, ir.OpFLe: le32F},
	ir.F64: {ir.OpFAdd: add64F, ir.OpFSub: sub64F, ir.OpFMul: mul64F},
}

// lane applies a lanewise operation to one lane.
func (d *decoder) lane(op ir.Op, to, from ir.Kind, args ...reg) reg {
	if op == ir.OpZExt {
		return args[0]
	}
	operands := [3]reg{zeroReg, zeroReg, zeroReg}
	copy(operands[:], args)
	in := inst{code: shortCuts[op], op: op, to: to, from: from,
		a: operands[0], b: operands[1], c: operands[2], spare: uint8(64 - from.Bits()), imm: to.Ones()}
	if from.IsFloat() {
		in.code = floatShortCuts[from][op]
	}
	return d.compute(in)
}

func (d *decoder) laneWith(op ir.Op, k ir.Kind, x reg, n int) reg {
	if n == 0 {
		return x
	}
	return d.lane(op, k, k, x, d.constant(uint64(n)))
}

// each returns the registers that step gives for n lanes.
func each(n int, step func(lane int) reg) []reg {
	regs := make([]reg, n)
	for lane := range regs {
		regs[lane] = step(lane)
	}
	return regs
}

// instruction decodes anything but a phi or a terminator, and returns the registers of its result.
func (d *funcDecoder) instruction(v ir.Value) []reg {
	in, args := d.f.Inst(v), d.f.Args(v)
	switch {
	case in.Op.Is(ir.Lanewise):
		return each(in.Type.Lanes(), func(lane int) reg {
			var operands [3]reg
			for i, a := range args {
				regs := d.regs(a)
				operands[i] = regs[lane%len(regs)]
			}
			return d.lane(in.Op, in.Type.Kind(), d.f.Type(args[0]).Kind(), operands[:len(args)]...)
		})
	case in.Op.Is(ir.Pure):
		return d.acrossLanes(v)
	case in.Op == ir.OpCall:
		return d.call(v)
	case in.Op == ir.OpPrefetch:
	case in.Op == ir.OpFence:
		d.emit(inst{code: fence})
	case in.Op == ir.OpBarrier || in.Op == ir.OpCollective:
		return d.collective(v)
	default:
		return d.access(v)
	}
	return nil
}

func (d *funcDecoder) acrossLanes(v ir.Value) []reg {
	in, args := d.f.Inst(v), d.f.Args(v)
	x, k, n := d.regs(args[0]), in.Type.Kind(), in.Type.Lanes()
	switch in.Op {
	case ir.OpIndex:
		return []reg{d.compute(inst{code: index, a: x[0], b: d.regs(args[1])[0], imm: uint64(in.Aux)})}
	case ir.OpBitcast:
		return d.bitcast(in.Type, d.f.Type(args[0]).Kind(), x)
	case ir.OpSplat:
		return slices.Repeat(x, n)
	case ir.OpVector:
		return d.joined(args)
	case ir.OpExtract, ir.OpPermute:
		if lane, ok := d.f.ConstBits(args[1]); ok && lane < uint64(len(x)) {
			return slices.Repeat(x[lane:lane+1], n)
		}
		table := d.newRegs(len(x))
		d.move(table, x)
		return each(n, func(lane int) reg {
			return d.compute(inst{code: pick, a: table[0], b: d.regs(args[1])[lane], imm: uint64(len(x))})
		})
	case ir.OpLookUp:
		table := d.newRegs(len(x))
		d.move(table, x)
		return each(n, func(lane int) reg {
			return d.compute(inst{code: pick, a: table[lane&-ir.LookUpLanes], b: d.regs(args[1])[lane], imm: ir.LookUpLanes})
		})
	case ir.OpInsert:
		scalar := d.regs(args[1])[0]
		which, known := d.f.ConstBits(args[2])
		return each(n, func(lane int) reg {
			switch {
			case !known:
				here := d.lane(ir.OpEq, ir.Bool, ir.I32, d.regs(args[2])[0], d.constant(uint64(lane)))
				return d.lane(ir.OpSelect, k, ir.Bool, here, scalar, x[lane])
			case uint64(lane) == which:
				return scalar
			}
			return x[lane]
		})
	case ir.OpShuffle:
		both, pattern := d.joined(args), d.f.Words(v)
		return each(n, func(lane int) reg {
			if pattern[lane] == ir.AnyLane {
				return d.unspecified(k)
			}
			return both[pattern[lane]]
		})
	case ir.OpMaskBits:
		return []reg{d.pack(d.truths(args[0]), 1)}
	}
	op, truths := ir.OpOr, d.truths(args[0])
	if in.Op == ir.OpAll {
		op = ir.OpAnd
	}
	result := truths[0]
	for _, truth := range truths[1:] {
		result = d.lane(op, ir.Bool, ir.Bool, result, truth)
	}
	return []reg{result}
}

// truths returns a Bool for each lane of a mask, which in legal form may hold integers.
func (d *funcDecoder) truths(mask ir.Value) []reg {
	k, regs := d.f.Type(mask).Kind(), d.regs(mask)
	return each(len(regs), func(lane int) reg { return d.laneWith(ir.OpShrU, ir.I64, regs[lane], k.Bits()-1) })
}

// pack joins parts of the given number of bits into one register, the first lowest.
func (d *decoder) pack(parts []reg, width int) reg {
	whole := parts[0]
	for i, part := range parts[1:] {
		whole = d.lane(ir.OpOr, ir.I64, ir.I64, whole, d.laneWith(ir.OpShl, ir.I64, part, (i+1)*width))
	}
	return whole
}

func (d *decoder) bitcast(t ir.Type, from ir.Kind, x []reg) []reg {
	to := t.Kind()
	return each(t.Lanes(), func(lane int) reg {
		if parts := to.Size() / from.Size(); parts > 0 {
			return d.pack(x[lane*parts:][:parts], from.Bits())
		}
		parts := from.Size() / to.Size()
		return d.lane(ir.OpTrunc, to, ir.I64, d.laneWith(ir.OpShrU, ir.I64, x[lane/parts], lane%parts*to.Bits()))
	})
}

func (d *funcDecoder) access(v ir.Value) []reg {
	in, args := d.f.Inst(v), d.f.Args(v)
	address, mem := d.regs(args[0])[0], in.Mem()
	written := func(bytes int64) reg {
		s := Site{Action: Write, Space: mem.Space, Bytes: uint64(bytes)}
		if in.Flags&ir.Indivisible != 0 {
			s.Action = Atomic
		}
		return d.screen(s, address)
	}
	switch in.Op {
	case ir.OpAtomic:
		address = d.screen(Site{Action: Atomic, Space: mem.Space, Bytes: uint64(in.Type.Size())}, address)
		return []reg{d.compute(inst{code: atomically, to: in.Type.Kind(),
			a: address, b: d.regs(args[1])[0], c: d.regs(args[len(args)-1])[0], imm: uint64(mem.Atomic)})}
	case ir.OpCopy:
		from := d.screen(Site{Action: Read, Space: mem.From, Copies: true, Bytes: uint64(mem.Size)}, d.regs(args[1])[0])
		d.emit(inst{code: copyBytes, a: written(mem.Size), b: from, imm: uint64(mem.Size)})
		return nil
	case ir.OpZero:
		d.emit(inst{code: zeroBytes, a: written(mem.Size), imm: uint64(mem.Size)})
		return nil
	}
	var mask, data []reg
	if in.Op != ir.OpLoad && in.Op != ir.OpStore {
		mask, args = d.truths(args[len(args)-1]), args[:len(args)-1]
	}
	t, loads := in.Type, in.Op.Is(ir.Reads)
	if loads {
		data = d.newRegs(t.Lanes())
	} else {
		t, data = d.f.Type(args[len(args)-1]), d.regs(args[len(args)-1])
	}
	if mask == nil {
		if loads {
			address = d.screen(d.readSite(v), address)
		} else {
			address = written(int64(t.Size()))
		}
		d.transfer(loads, t.Kind(), data, address, 0)
		return data
	}
	if loads {
		d.move(data, slices.Repeat([]reg{d.unspecified(t.Kind())}, len(data)))
	}
	run := len(data) / len(mask)
	for lane, active := range mask {
		skip := d.emit(inst{code: jumpIfNot, a: active})
		base, offset := address, lane*t.Kind().Size()
		if in.Op == ir.OpGather || in.Op == ir.OpScatter {
			i := d.lane(ir.OpSExt, ir.I64, d.f.Type(args[1]).Kind(), d.regs(args[1])[lane])
			base, offset = d.compute(inst{code: index, a: address, b: i, imm: uint64(mem.Size)}), 0
		}
		d.transfer(loads, t.Kind(), data[lane*run:][:run], base, offset)
		d.land(skip)
	}
	return data
}

// transfer loads or stores adjacent elements.
func (d *decoder) transfer(loads bool, k ir.Kind, data []reg, address reg, offset int) {
	width := opcode(bits.TrailingZeros(uint(k.Size())))
	for i, r := range data {
		in := inst{code: store8 + width, a: address, b: r, imm: uint64(offset + i*k.Size())}
		if loads {
			in.code, in.d = load8+width, r
		}
		d.emit(in)
	}
}
