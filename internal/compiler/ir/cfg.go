package ir

import "slices"

// SplitEdge puts a new block on an edge. Both ends keep the order of their edges.
func (f *Func) SplitEdge(from, to BlockID) BlockID {
	mid := f.NewBlock()
	f.Blocks[from].Succs[slices.Index(f.Blocks[from].Succs, to)] = mid
	f.Blocks[to].Preds[f.PredIndex(to, from)] = mid
	ends := []BlockID{from, to}
	f.Blocks[mid] = Block{Preds: ends[:1:1], Succs: ends[1:], Cold: f.Blocks[from].Cold || f.Blocks[to].Cold}
	f.appendJump(mid, f.Insts[f.Terminator(from)].Pos)
	return mid
}

func (f *Func) appendJump(b BlockID, pos Pos) {
	jump := f.New(OpJump, TVoid, 0)
	f.Insts[jump].Pos = pos
	f.Append(b, jump)
}

// SplitBlock moves b's code from position i on, and its successors, to a new block that b jumps to.
func (f *Func) SplitBlock(b BlockID, i int) BlockID {
	tail := f.NewBlock()
	head := &f.Blocks[b]
	f.Blocks[tail] = Block{Code: head.Code[i:], Cold: head.Cold}
	head.Code = head.Code[:i:i]
	for _, v := range f.Blocks[tail].Code {
		f.Insts[v].Block = tail
	}
	f.MoveSuccs(b, tail)
	f.appendJump(b, f.Insts[f.Blocks[tail].Code[0]].Pos)
	f.AddEdge(b, tail)
	return tail
}

// MoveSuccs makes the edges that leave from leave to instead, in place of its own.
func (f *Func) MoveSuccs(from, to BlockID) {
	f.Blocks[to].Succs, f.Blocks[from].Succs = f.Blocks[from].Succs, nil
	for _, s := range f.Blocks[to].Succs {
		f.Blocks[s].Preds[f.PredIndex(s, from)] = to
	}
}

// RemoveEdge removes an edge and its phi operands. A branch that loses an edge becomes a jump.
func (f *Func) RemoveEdge(from, to BlockID) {
	f.RemovePreds(to, func(p BlockID) bool { return p == from })
	block := &f.Blocks[from]
	i := slices.Index(block.Succs, to)
	block.Succs = slices.Delete(block.Succs, i, i+1)
	if len(block.Succs) == 1 && len(block.Code) > 0 {
		if in := &f.Insts[f.Terminator(from)]; in.Op == OpBranch {
			in.Op, in.count = OpJump, 0
		}
	}
}

// RemovePreds drops the chosen predecessors of b and their phi operands. The caller updates their successors.
func (f *Func) RemovePreds(b BlockID, chosen func(BlockID) bool) {
	block := &f.Blocks[b]
	if !slices.ContainsFunc(block.Preds, chosen) {
		return
	}
	for _, v := range block.Code {
		in := &f.Insts[v]
		if in.Op > OpPhi {
			break
		}
		args := f.Args(v)
		in.count = 0
		for i, a := range args {
			if !chosen(block.Preds[i]) {
				args[in.count] = a
				in.count++
			}
		}
	}
	block.Preds = slices.DeleteFunc(block.Preds, chosen)
}

// RemoveUnreachable empties the blocks that no path reaches, and reports whether there were any.
func (f *Func) RemoveUnreachable() bool {
	reached := make([]bool, len(f.Blocks))
	reached[Entry] = true
	live := append(make([]BlockID, 0, len(f.Blocks)), Entry)
	for i := 0; i < len(live); i++ {
		for _, s := range f.Blocks[live[i]].Succs {
			if !reached[s] {
				reached[s] = true
				live = append(live, s)
			}
		}
	}
	removed := false
	for b := range f.Blocks {
		if block := &f.Blocks[b]; !reached[b] {
			removed = removed || len(block.Code)+len(block.Succs) > 0
			*block = Block{}
		}
	}
	if removed {
		for _, b := range live {
			f.RemovePreds(b, func(p BlockID) bool { return !reached[p] })
		}
	}
	return removed
}

// AddPhi puts a new phi at the start of a block.
func (f *Func) AddPhi(b BlockID, t Type, args ...Value) Value {
	v := f.New(OpPhi, t, 0, args...)
	f.Insts[v].Block = b
	f.Blocks[b].Code = slices.Insert(f.Blocks[b].Code, 0, v)
	return v
}

// ReplacePhi turns a phi into an ordinary instruction, which comes just after the block's other phis.
func (f *Func) ReplacePhi(phi Value, op Op, aux int64, args ...Value) {
	phis := f.Phis(f.Inst(phi).Block)
	at := slices.Index(phis, phi)
	copy(phis[at:], phis[at+1:])
	phis[len(phis)-1] = phi
	f.Inst(phi).Op, f.Inst(phi).Aux = op, aux
	f.SetArgs(phi, args...)
}

// AppendArg gives v one more operand.
func (f *Func) AppendArg(v, arg Value) {
	if in := &f.Insts[v]; int(in.first+in.count) != len(f.operands) {
		args := f.Args(v)
		in.first = int32(len(f.operands))
		f.operands = append(f.operands, args...)
	}
	f.operands = append(f.operands, arg)
	f.Insts[v].count++
}

// InsertBeforeEnd puts v just before the terminator of a block.
func (f *Func) InsertBeforeEnd(b BlockID, v Value) {
	f.Append(b, v)
	code := f.Blocks[b].Code
	code[len(code)-2], code[len(code)-1] = v, code[len(code)-2]
}

// SoleOperand returns the one value, other than the phi itself, that a phi
// merges: None if there are several, and Undef if there is none.
func (f *Func) SoleOperand(phi Value) Value {
	sole := None
	for _, a := range f.Args(phi) {
		if a = f.Find(a); a != phi && a != sole {
			if sole != None {
				return None
			}
			sole = a
		}
	}
	if sole == None {
		return f.Undef(f.Type(phi))
	}
	return sole
}
