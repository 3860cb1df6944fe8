package ir

import "slices"

// maxLaneSteps bounds how far a lane is followed, so that long chains cost linear time.
const maxLaneSteps = 64

// laneRef is one lane of a value. A scalar has lane 0, and a lane that does not matter has no value.
type laneRef struct {
	v    Value
	lane int
}

func (f folder) foldAcrossLanes(op Op, t Type, aux int64, x, y, z Value) Value {
	switch op {
	case OpIndex:
		return f.foldIndex(x, y, aux)
	case OpBitcast:
		return f.foldBitcast(t, x)
	case OpSplat:
		if c, ok := f.ConstBits(x); ok {
			return f.Const(t, c)
		}
		if f.Op(x) == OpUndef {
			return f.Undef(t)
		}
	case OpExtract:
		return f.foldExtract(t, x, y)
	case OpInsert:
		return f.foldInsert(t, x, y, z)
	case OpShuffle:
		return f.foldShuffle(t, x, y, f.WordsAt(aux, t.Lanes()))
	case OpLookUp:
		return f.foldPermute(t, x, y, LookUpLanes)
	case OpPermute:
		return f.foldPermute(t, x, y, 0)
	case OpAny, OpAll, OpMaskBits:
		return f.foldReduction(op, t, x)
	}
	return None
}

// laneNumber returns the constant number of a lane of t, or -1.
func (f folder) laneNumber(v Value, t Type) int {
	if n, ok := f.ConstBits(v); ok && n < uint64(t.Lanes()) {
		return int(n)
	}
	return -1
}

// picked is what an entry of a shuffle's pattern names.
func (f folder) picked(x, y Value, entry uint64) laneRef {
	switch n := uint64(f.Type(x).Lanes()); {
	case entry == AnyLane:
		return laneRef{}
	case entry >= n:
		return laneRef{y, int(entry - n)}
	}
	return laneRef{x, int(entry)}
}

// origin follows a lane back through the instructions that only move lanes.
func (f folder) origin(r laneRef) laneRef {
	for range maxLaneSteps {
		switch f.Op(r.v) {
		case OpUndef:
			return laneRef{}
		case OpSplat:
			r = laneRef{f.arg(r.v, 0), 0}
		case OpShuffle:
			r = f.picked(f.arg(r.v, 0), f.arg(r.v, 1), f.Words(r.v)[r.lane])
		case OpVector:
			r = f.within(f.Args(r.v), f.Type(r.v), r.lane)
		case OpInsert:
			switch f.laneNumber(f.arg(r.v, 2), f.Type(r.v)) {
			case -1:
				return r
			case r.lane:
				r = laneRef{f.arg(r.v, 1), 0}
			default:
				r.v = f.arg(r.v, 0)
			}
		default:
			return r
		}
	}
	return r
}

// within finds a lane of the vector of type t that joins these parts.
func (f folder) within(parts []Value, t Type, lane int) laneRef {
	if len(parts) == t.Lanes() {
		return laneRef{f.Find(parts[lane]), 0}
	}
	for lane >= f.Type(parts[0]).Lanes() {
		lane, parts = lane-f.Type(parts[0]).Lanes(), parts[1:]
	}
	return laneRef{f.Find(parts[0]), lane}
}

// extracted turns a reference to an extracted scalar into one to its vector.
func (f folder) extracted(r laneRef) laneRef {
	if x, number := f.binary(r.v, OpExtract); x != None && f.laneNumber(number, f.Type(x)) >= 0 {
		return laneRef{x, f.laneNumber(number, f.Type(x))}
	}
	return r
}

// recognise returns the vector of type t with these lanes if it is undefined,
// a constant, a splat, or a value that exists already.
func (f folder) recognise(t Type, lane func(i int) laneRef) Value {
	var first laneRef
	var whole Value
	constant, splat, identical := true, true, true
	for i := range t.Lanes() {
		r := f.origin(lane(i))
		if r.v == None {
			continue
		}
		source := f.extracted(r)
		if first.v == None {
			first, whole = r, source.v
		}
		constant = constant && f.isConst(r.v)
		splat = splat && r == first && !f.Type(r.v).IsVector()
		identical = identical && source == laneRef{whole, i} && f.Type(whole) == t
		if !constant && !splat && !identical {
			return None
		}
	}
	switch {
	case first.v == None:
		return f.Undef(t)
	case identical:
		return whole
	case !constant:
		return f.Splat(first.v, t.Lanes())
	}
	return f.tabulate(t, func(i int) uint64 {
		r := f.origin(lane(i))
		if r.v == None {
			r = first
		}
		c, _ := f.ConstLane(r.v, r.lane)
		return c
	})
}

func (f folder) foldVector(t Type, parts []Value) Value {
	if len(parts) == 1 {
		return f.Find(parts[0])
	}
	lane := func(i int) laneRef { return f.within(parts, t, i) }
	if v := f.recognise(t, lane); v != None || len(parts) < t.Lanes() || t.Kind() == Bool {
		return v
	}
	return f.asShuffle(t, true, func(i int) laneRef { return f.extracted(lane(i)) })
}

// asShuffle builds the vector with these lanes if they come from one vector, or from two of one type.
func (f folder) asShuffle(t Type, allowTwo bool, lane func(i int) laneRef) Value {
	var x, y Value
	for i := range t.Lanes() {
		switch r := lane(i); {
		case r.v == None || r.v == x || r.v == y:
		case x == None && f.Type(r.v).IsVector():
			x = r.v
		case allowTwo && y == None && f.Type(r.v) == f.Type(x):
			y = r.v
		default:
			return None
		}
	}
	pattern := make([]uint64, t.Lanes())
	for i := range pattern {
		switch r := lane(i); r.v {
		case None:
			pattern[i] = AnyLane
		case x:
			pattern[i] = uint64(r.lane)
		default:
			pattern[i] = uint64(r.lane + f.Type(x).Lanes())
		}
	}
	if y == None {
		y = x
	}
	return f.Shuffle(x, y, pattern)
}

// cheapShuffleBytes is the width within which any processor moves the lanes of one vector in one step.
const cheapShuffleBytes = 16

func (f folder) foldShuffle(t Type, x, y Value, pattern []uint64) Value {
	lane := func(i int) laneRef { return f.picked(x, y, pattern[i]) }
	if v := f.selectedPart(t, lane); v != None {
		return v
	}
	if v := f.recognise(t, lane); v != None || f.Op(x) != OpShuffle || t.Kind() == Bool {
		return v
	}
	// Wider shuffles stay apart: two cheap patterns may make a costly one.
	first, second := f.binary(x, OpShuffle)
	if max(t.Size(), f.Type(first).Size()) > cheapShuffleBytes ||
		slices.ContainsFunc(pattern, func(entry uint64) bool { return f.picked(x, y, entry).v == y && y != x }) {
		return None
	}
	return f.asShuffle(t, false, func(i int) laneRef {
		if lane(i).v == None {
			return laneRef{}
		}
		return f.picked(first, second, f.Words(x)[lane(i).lane])
	})
}

// selectedPart returns the operand of a shuffle, or the part of a joined operand, that has just these lanes.
func (f folder) selectedPart(t Type, lane func(i int) laneRef) Value {
	var part Value
	for i := range t.Lanes() {
		r := lane(i)
		if f.Op(r.v) == OpVector && f.Type(r.v) != t {
			r = f.within(f.Args(r.v), f.Type(r.v), r.lane)
		}
		if r.v == None {
			continue
		}
		if r.lane != i || f.Type(r.v) != t || part != None && part != r.v {
			return None
		}
		part = r.v
	}
	return part
}

// foldPermute takes how many lanes each number reaches, or 0 for the whole table.
func (f folder) foldPermute(t Type, table, numbers Value, reach int) Value {
	if !f.isConst(numbers) {
		return None
	}
	lane := func(i int) laneRef {
		n, _ := f.ConstLane(numbers, i)
		if reach != 0 {
			n = uint64(i&-reach) + n%uint64(reach)
		}
		return laneRef{table, int(n % uint64(f.Type(table).Lanes()))}
	}
	if !t.IsVector() {
		return f.Extract(table, lane(0).lane)
	}
	return f.asShuffle(t, false, lane)
}

func (f folder) foldExtract(t Type, x, number Value) Value {
	start := laneRef{x, f.laneNumber(number, f.Type(x))}
	if start.lane < 0 {
		if f.Op(x) != OpSplat && f.Op(x) != OpConst {
			return None
		}
		start.lane = 0
	}
	r := f.origin(start)
	if c, ok := f.ConstLane(r.v, r.lane); ok {
		return f.Const(t, c)
	}
	if source := f.unary(r.v, OpBitcast); source != None && f.Type(r.v).IsVector() && f.Type(source).Lanes() == f.Type(r.v).Lanes() {
		if scalar := f.origin(laneRef{source, r.lane}).v; scalar != None && !f.Type(scalar).IsVector() {
			return f.Bitcast(t, scalar)
		}
	}
	switch r.v {
	case None:
		return f.Undef(t)
	case x:
		return None
	}
	return f.Extract(r.v, r.lane)
}

func (f folder) foldInsert(t Type, x, scalar, number Value) Value {
	at := f.laneNumber(number, t)
	switch {
	case f.Op(scalar) == OpUndef:
		return x
	case at < 0:
		return None
	case f.extracted(laneRef{scalar, 0}) == laneRef{x, at}:
		return x
	case f.Op(x) == OpInsert && f.arg(x, 2) == number:
		return f.Insert(f.arg(x, 0), scalar, at)
	}
	lane := func(i int) laneRef {
		if i == at {
			return laneRef{scalar, 0}
		}
		return laneRef{x, i}
	}
	if f.isConst(scalar) && (f.isConst(x) || f.Op(x) == OpUndef) {
		return f.recognise(t, lane)
	}
	if !f.overwritesAll(t, x, at) {
		return None
	}
	parts := make([]Value, t.Lanes())
	for parts[at] = scalar; slices.Contains(parts, None); x = f.arg(x, 0) {
		if i := f.laneNumber(f.arg(x, 2), t); parts[i] == None {
			parts[i] = f.arg(x, 1)
		}
	}
	return f.Vector(parts...)
}

// overwritesAll reports whether the latest insertions that made x have set each lane but one.
func (f folder) overwritesAll(t Type, x Value, except int) bool {
	if t.Lanes() > maxLaneSteps {
		return false
	}
	set := uint64(1) << except
	for range t.Lanes() - 1 {
		if f.Op(x) != OpInsert || f.laneNumber(f.arg(x, 2), t) < 0 {
			return false
		}
		set |= 1 << f.laneNumber(f.arg(x, 2), t)
		x = f.arg(x, 0)
	}
	return set == 1<<t.Lanes()-1
}

func (f folder) foldBitcast(t Type, x Value) Value {
	switch {
	case f.Type(x) == t:
		return x
	case f.Op(x) == OpBitcast:
		return f.Bitcast(t, f.arg(x, 0))
	case f.Op(x) == OpUndef:
		return f.Undef(t)
	case !f.isConst(x):
		return None
	}
	from, to := f.Type(x).Kind().Size(), t.Kind().Size()
	if c, ok := f.ConstBits(x); ok && from == to {
		return f.Const(t, c)
	}
	return f.tabulate(t, func(i int) (pattern uint64) {
		for n := range to {
			at := i*to + n
			c, _ := f.ConstLane(x, at/from)
			pattern |= c >> (at % from * 8) & 0xff << (n * 8)
		}
		return pattern
	})
}

func (f folder) foldReduction(op Op, t Type, mask Value) Value {
	k, lanes := f.Type(mask).Kind(), f.Type(mask).Lanes()
	truth := f.unary(mask, OpSplat)
	if lanes == 1 {
		truth = mask
	}
	switch {
	case f.Type(truth) == TBool && op == OpMaskBits:
		return f.Select(truth, f.Const(t, 1<<lanes-1), f.Const(t, 0))
	case f.Type(truth) == TBool:
		return truth
	case !f.isConst(mask):
		return None
	}
	var set uint64
	count := 0
	for i := range lanes {
		if c, _ := f.ConstLane(mask, i); c >= k.signBit() {
			set, count = set|1<<i, count+1
		}
	}
	switch {
	case op == OpMaskBits:
		return f.Const(t, set)
	case count == lanes || op == OpAny && count > 0:
		return f.Const(t, 1)
	}
	return f.Const(t, 0)
}
