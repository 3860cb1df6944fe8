package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// scalariser splits OpenCL's vectors into a scalar for each lane, so that spmd
// can give its own lanes to work-items. Vectors remain only as parameters and as
// the results of loads and calls, whose lanes are extracted; and as the operands
// of stores, calls and returns, which are joined from scalars. Private memory is
// accessed a lane at a time. The exception is the webs that stay whole (webs.go).
type scalariser struct {
	rebuilder
	whole, joined []bool

	first []int32    // where each vector's scalars start in lanes; 0 if it has none yet
	lanes []ir.Value // the first is unused
	phis  []ir.Value
}

func scalarise(u *unit) bool {
	f := u.Func
	if !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Type.IsVector() }) {
		return false
	}
	s := scalariser{rebuilder: rebuilder{Builder: ir.Builder{Func: f}}, first: make([]int32, len(f.Insts)), lanes: make([]ir.Value, 1, 256)}
	dom := ir.Dominators(f)
	s.whole, s.joined = findWholeWebs(u, dom)
	f.Reserve(2 * countCode(f))
	for _, b := range dom.Order {
		code := s.open(b)
		if b == ir.Entry {
			for _, p := range f.Params {
				s.extractAll(p)
			}
		}
		for _, v := range code {
			s.take(v)
			s.instruction(v)
		}
	}
	for _, phi := range s.phis {
		for k := range s.Type(phi).Lanes() {
			for i := range s.Args(phi) {
				operand := s.lane(s.Arg(phi, i), k)
				s.Args(s.lane(phi, k))[i] = operand
			}
		}
	}
	f.Resolve()
	u.scalarised = true
	return tidy(u)
}

// lane is the scalar for one lane of v. A scalar serves for every lane.
func (s *scalariser) lane(v ir.Value, k int) ir.Value {
	v = s.Find(v)
	switch in := s.Inst(v); {
	case !in.Type.IsVector():
		return v
	case in.Op == ir.OpUndef:
		return s.Undef(in.Type.Elem())
	case in.Op == ir.OpConst || in.Op == ir.OpConstVector:
		bits, _ := s.ConstLane(v, k)
		return s.Const(in.Type.Elem(), bits)
	case s.whole[v]:
		return s.Raw(ir.OpExtract, in.Type.Elem(), 0, 0, v, s.Int(ir.TI32, int64(k)))
	}
	return s.lanes[int(s.first[v])+k]
}

// define gives the vector v its scalars.
func (s *scalariser) define(v ir.Value, lane func(k int) ir.Value) {
	s.first[v] = int32(len(s.lanes))
	for k := range s.Type(v).Lanes() {
		s.lanes = append(s.lanes, lane(k))
	}
}

func (s *scalariser) extractAll(v ir.Value) {
	if s.Type(v).IsVector() {
		s.define(v, func(k int) ir.Value { return s.Extract(v, k) })
	}
}

func (s *scalariser) instruction(v ir.Value) {
	in := *s.Inst(v)
	isVector := func(a ir.Value) bool { return s.Type(a).IsVector() }
	switch {
	case s.whole[v] || !isVector(v) && !slices.ContainsFunc(s.Args(v), isVector):
		s.keep(v)
	case in.Op == ir.OpPhi:
		s.phis = append(s.phis, v)
		s.define(v, func(int) ir.Value { return s.Raw(ir.OpPhi, in.Type.Elem(), 0, 0, s.Args(v)...) })
	case in.Op.Is(ir.Pure) && isVector(v):
		s.define(v, func(k int) ir.Value { return s.compute(v, k) })
		if isBroadcast(s.Func, v) {
			s.SetArgs(v, s.lane(v, 0))
			s.Inst(v).Op, s.Inst(v).Aux = ir.OpSplat, 0
			s.keep(v)
		} else {
			s.rejoin(v)
		}
	case in.Op.Is(ir.Pure):
		s.Replace(v, s.compute(v, 0))
	case in.Op == ir.OpLoad && in.Mem().Space == ir.Private:
		s.define(v, func(k int) ir.Value {
			address, aux := s.element(v, in.Type, k)
			return s.Raw(ir.OpLoad, in.Type.Elem(), aux, in.Flags, address)
		})
		s.rejoin(v)
	case in.Op == ir.OpStore && in.Mem().Space == ir.Private:
		x := s.Arg(v, 1)
		for k := range s.Type(x).Lanes() {
			address, aux := s.element(v, s.Type(x), k)
			s.Raw(ir.OpStore, ir.TVoid, aux, in.Flags, address, s.lane(x, k))
		}
	default:
		for i := range s.Args(v) {
			if a := s.Arg(v, i); isVector(a) {
				joined := s.join(a)
				s.Args(v)[i] = joined
			}
		}
		s.keep(v)
		s.extractAll(v)
	}
}

// rejoin makes v the vector of its scalars, if a web may need it whole.
func (s *scalariser) rejoin(v ir.Value) {
	if s.joined[v] {
		s.SetArgs(v, s.lanes[s.first[v]:][:s.Type(v).Lanes()]...)
		in := s.Inst(v)
		in.Op, in.Aux, in.Flags = ir.OpVector, 0, 0
		s.keep(v)
	}
}

func (s *scalariser) join(v ir.Value) ir.Value {
	if v = s.Find(v); int(v) < len(s.whole) && s.whole[v] {
		return v
	}
	parts := make([]ir.Value, s.Type(v).Lanes())
	for k := range parts {
		parts[k] = s.lane(v, k)
	}
	return s.Raw(ir.OpVector, s.Type(v), 0, 0, parts...)
}

// element returns the address and the Aux for one lane of an access to a vector.
func (s *scalariser) element(access ir.Value, t ir.Type, k int) (ir.Value, int64) {
	mem, size := s.Inst(access).Mem(), t.Kind().Size()
	mem.Align = min(mem.Align, size)
	return s.Offset(s.Arg(access, 0), int64(k*size)), mem.Aux()
}

// compute emits one lane of a pure instruction.
func (s *scalariser) compute(v ir.Value, k int) ir.Value {
	in, args := *s.Inst(v), s.Args(v)
	x := args[0]
	switch in.Op {
	case ir.OpSplat:
		return s.Find(x)
	case ir.OpVector:
		for ; k >= s.Type(args[0]).Lanes(); args = args[1:] {
			k -= s.Type(args[0]).Lanes()
		}
		return s.lane(args[0], k)
	case ir.OpShuffle:
		from, n := s.Words(v)[k], uint64(s.Type(x).Lanes())
		if from == ir.AnyLane {
			return s.Undef(in.Type.Elem())
		}
		return s.lane(args[from/n], int(from%n))
	case ir.OpInsert:
		return s.Select(s.BinaryInt(ir.OpEq, args[2], int64(k)), s.Find(args[1]), s.lane(x, k))
	case ir.OpExtract:
		return s.pick(x, args[1])
	case ir.OpLookUp:
		return s.pick(x, s.lane(args[1], k))
	case ir.OpBitcast:
		return s.reinterpret(x, in.Type.Kind(), k)
	}
	var scalars [3]ir.Value
	for i, a := range args {
		scalars[i] = s.lane(a, k)
	}
	return s.Emit(in.Op, in.Type.Elem(), in.Aux, in.Flags, scalars[:len(args)]...)
}

// pick is the lane of x that index names.
func (s *scalariser) pick(x, index ir.Value) ir.Value {
	n := s.Type(x).Lanes()
	if k, ok := s.ConstBits(index); ok {
		return s.lane(x, int(k%uint64(n)))
	}
	return selectAmong(&s.Builder, index, n, func(k int) ir.Value { return s.lane(x, k) }, 0, 1)
}

// reinterpret is lane k of x when its bytes are read as lanes of another kind.
func (s *scalariser) reinterpret(x ir.Value, to ir.Kind, k int) ir.Value {
	from := s.Type(x).Kind()
	bitsOf := func(k int) ir.Value { return s.Bitcast(ir.IntOfSize(from.Size()).Scalar(), s.lane(x, k)) }
	target := ir.IntOfSize(to.Size())
	if n := from.Size() / to.Size(); n > 0 {
		part := s.BinaryInt(ir.OpShrU, bitsOf(k/n), int64(k%n*to.Bits()))
		return s.Bitcast(to.Scalar(), s.Convert(ir.OpTrunc, target, part))
	}
	n, joined := to.Size()/from.Size(), s.Int(target.Scalar(), 0)
	for i := range n {
		part := s.Convert(ir.OpZExt, target, bitsOf(k*n+i))
		joined = s.Binary(ir.OpOr, joined, s.BinaryInt(ir.OpShl, part, int64(i*from.Bits())))
	}
	return s.Bitcast(to.Scalar(), joined)
}
