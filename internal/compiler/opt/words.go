package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A dot product wants a char4 as one word, and scalarising would split it into
// bytes and join them again. So the loads, phis, selections and shuffles that bring
// bytes to a dot product are made to move words. Other users get bytes by shifting.
type wordKeeper struct {
	rebuilder
	wanted []bool
	phis   []ir.Value // new ones, whose operands are still bytes
}

func keepWords(u *unit) bool {
	k := wordKeeper{rebuilder: rebuilder{Builder: ir.Builder{Func: u.Func}}}
	if !k.mark() {
		return false
	}
	for _, b := range ir.Dominators(u.Func).Order {
		k.block(b)
	}
	for _, phi := range k.phis {
		for i, pred := range k.Blocks[k.Inst(phi).Block].Preds {
			beforeEnd(k.Func, pred, func(b *ir.Builder) {
				words := b.Bitcast(b.Type(phi), b.Find(b.Arg(phi, i)))
				b.Args(phi)[i] = words
			})
		}
	}
	k.Resolve()
	return true
}

// wordsOf is the type that holds a vector of bytes or shorts as words, or TVoid.
func wordsOf(t ir.Type) ir.Type {
	if k := t.Kind(); k != ir.I8 && k != ir.I16 || t.Size()%wordBytes != 0 {
		return ir.TVoid
	}
	return ir.I32.Vector(t.Size() / wordBytes)
}

// mark finds the values to move as words, and reports whether there are any.
func (k *wordKeeper) mark() (found bool) {
	var work []ir.Value
	for v := range k.Insts {
		if k.Insts[v].Op.IsDot() {
			work = append(work, k.Args(ir.Value(v))[:2]...)
		}
	}
	if len(work) == 0 {
		return false
	}
	k.wanted = make([]bool, len(k.Insts))
	seen := make([]bool, len(k.Insts))
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; seen[v] {
			continue
		}
		seen[v] = true
		k.wanted[v] = wordsOf(k.Type(v)) != ir.TVoid && k.movesWords(v)
		found = found || k.wanted[v]
		if op := k.Op(v); op == ir.OpBitcast || op == ir.OpExtract || op == ir.OpXor && k.Type(v) == ir.TI32 || k.wanted[v] && op != ir.OpLoad {
			work = append(work, k.Args(v)...)
		}
	}
	return found
}

func (k *wordKeeper) movesWords(v ir.Value) bool {
	switch in := k.Inst(v); in.Op {
	case ir.OpPhi:
		return true
	case ir.OpLoad:
		return in.Mem().Space != ir.Private // which is laid out by the size of its accesses
	case ir.OpSelect:
		return k.Type(k.Arg(v, 0)) == ir.TBool
	case ir.OpShuffle:
		return k.wordPattern(v) != nil
	}
	return false
}

// wordPattern returns the words that a shuffle picks, or nil if it breaks any up.
func (k *wordKeeper) wordPattern(shuffle ir.Value) (pattern []uint64) {
	if wordsOf(k.Type(k.Arg(shuffle, 0))) == ir.TVoid {
		return nil
	}
	n := wordBytes / k.Type(shuffle).Kind().Size()
	for lanes := range slices.Chunk(k.Words(shuffle), n) {
		for i, lane := range lanes {
			if lane != lanes[0]&^uint64(n-1)+uint64(i) {
				return nil
			}
		}
		pattern = append(pattern, lanes[0]/uint64(n))
	}
	return pattern
}

func (k *wordKeeper) block(b ir.BlockID) {
	count := len(k.Phis(b))
	code := k.open(b)
	first := len(k.phis)
	var replaced []ir.Value
	for _, v := range code[:count] {
		if k.wanted[v] {
			k.Pos = k.Inst(v).Pos
			k.phis, replaced = append(k.phis, k.Raw(ir.OpPhi, wordsOf(k.Type(v)), 0, 0, k.Args(v)...)), append(replaced, v)
		} else {
			k.keep(v)
		}
	}
	for i, v := range replaced {
		k.Replace(v, k.Bitcast(k.Type(v), k.phis[first+i]))
	}
	for _, v := range code[count:] {
		if k.take(v); k.wanted[v] {
			k.Replace(v, k.Bitcast(k.Type(v), k.onWords(v)))
			continue
		}
		if k.Op(v) == ir.OpStore && k.Inst(v).Mem().Space != ir.Private {
			if x := k.Arg(v, 1); k.Op(x) == ir.OpBitcast && k.Type(k.Arg(x, 0)) == wordsOf(k.Type(x)) {
				k.Args(v)[1] = k.Arg(x, 0)
			}
		}
		k.keep(v)
	}
}

// onWords repeats an instruction for words.
func (k *wordKeeper) onWords(v ir.Value) ir.Value {
	in := *k.Inst(v)
	operand := func(i int) ir.Value { return k.Bitcast(wordsOf(k.Type(k.Arg(v, i))), k.Arg(v, i)) }
	switch in.Op {
	case ir.OpLoad:
		return k.Raw(in.Op, wordsOf(in.Type), in.Aux, in.Flags, k.Arg(v, 0))
	case ir.OpSelect:
		return k.Select(k.Arg(v, 0), operand(1), operand(2))
	}
	sources := [...]ir.Value{operand(0), operand(1)}
	n := uint64(k.Type(sources[0]).Lanes())
	var words []ir.Value
	for _, from := range k.wordPattern(v) {
		words = append(words, k.Extract(sources[from/n], int(from%n)))
	}
	return k.Vector(words...)
}
