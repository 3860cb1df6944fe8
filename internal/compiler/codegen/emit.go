package codegen

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// jumpSpacing is the instructions between the jumps that Compiler.DecodedCache asks for.
const jumpSpacing = 384

// Label names a place in the code. Label i, for each function i of the module, is its entry.
type Label int32

// Backend is what differs between instruction sets.
type Backend interface {
	// Lower adds the instructions for a value to the Selector, and returns the
	// register of the result, if any. It sees no phis, jumps or calls.
	Lower(v ir.Value) VReg

	// NewLabels reserves n consecutive labels.
	NewLabels(n int) Label
	// Bind places a label. A hot one heads an innermost loop.
	Bind(l Label, hot bool)
	// Line says where the instructions that follow come from.
	Line(pos ir.Pos)
	// Prologue starts a function whose frame is a multiple of FrameAlign.
	Prologue(frame int32, calls bool)
	// Encode encodes an instruction that is neither a Jump nor a Branch.
	Encode(in *Inst)
	// Branch goes to a label if the instruction's condition equals when.
	Branch(in *Inst, when bool, to Label)
	Jump(to Label)
	// Copy, Load and Store move size bytes, or all of a general or mask register.
	Copy(to, from Reg, size int)
	Load(to Reg, from Home, size int)
	Store(offset int32, from Reg, size int)
}

// Compiler holds the memory of the shared passes, to be used again.
type Compiler struct {
	Selector
	// DecodedCache, if not 0, is the instructions that fit a cache of decoded ones, to
	// which the processor returns after a miss only at a jump. Long blocks then get some.
	DecodedCache int32

	allocator allocator
	layout    frameLayout
	order     []int32
	backend   Backend
	code      *Code
	current   *block
}

// Compile feeds a module in legal form through a back end, and returns a Code that lacks only what the encoder knows.
func (c *Compiler) Compile(m *ir.Module, regs *Registers, backend Backend) *Code {
	code := &Code{}
	c.backend, c.code = backend, code
	entries := backend.NewLabels(len(m.Funcs))
	for i, f := range m.Funcs {
		if len(f.Blocks) == 0 {
			continue
		}
		c.run(f, backend)
		c.allocator.run(&c.Func, regs)
		c.layout.place(&c.Func)
		backend.Bind(entries+Label(i), false)
		backend.Prologue(c.frame, c.calls)
		c.emitBlocks()
		code.Frame += int(c.frame) + FrameAlign
	}
	slices.Sort(code.SpillLines)
	code.SpillLines = slices.Compact(code.SpillLines)
	c.IR, c.loopTree, c.code = nil, nil, nil
	return code
}

// needed reports whether a move turned out to be an instruction.
func (f *Func) needed(m move) bool {
	switch m.kind {
	case spill:
		return !f.values[m.v].storeDef
	case defined:
		return f.values[m.v].storeDef
	}
	return m.kind != cancelled
}

// arrange lists the blocks that do something, cold ones last, and forwards the others.
func (c *Compiler) arrange() {
	for i := int32(len(c.blocks)) - 1; i >= 0; i-- {
		b := &c.blocks[i]
		b.forward = i
		empty := i > 0 && c.insts[b.code.from].Role == Jump && b.edge.from == b.edge.to && c.loops[b.loop].blocks.from != i &&
			!slices.ContainsFunc(c.moves[b.fixes.from:b.fixes.to], c.needed)
		if empty {
			if b.forward = b.succs[0]; b.forward > i {
				b.forward = c.blocks[b.forward].forward
			}
		}
	}
	c.order = c.order[:0]
	for _, cold := range [...]bool{false, true} {
		for i := range int32(len(c.blocks)) {
			if b := &c.blocks[i]; b.cold == cold && b.forward == i {
				c.order = append(c.order, i)
			}
		}
	}
	c.turnLoops()
}

// turnLoops puts a loop's last block before its header, if it only jumps there and the one before it may
// leave the loop. Each trip then takes one branch, where it would pass one and take another.
func (c *Compiler) turnLoops() {
	for n := 1; n < len(c.order); n++ {
		index := c.order[n]
		last, before := &c.blocks[index], &c.blocks[c.order[n-1]]
		l := &c.loops[last.loop]
		if !l.innermost || last.cold || last.succs != [2]int32{l.blocks.from, -1} || index == l.blocks.from || before.succs[1] < 0 {
			continue
		}
		other := before.succs[0] + before.succs[1] - index
		if before.loop == last.loop && slices.Contains(before.succs[:], index) && c.blocks[other].loop != last.loop && !c.blocks[other].cold {
			at := n
			for ; c.order[at-1] >= l.blocks.from; at-- {
				c.order[at] = c.order[at-1]
			}
			c.order[at] = index
		}
	}
}

func (c *Compiler) emitBlocks() {
	c.arrange()
	labels := c.backend.NewLabels(len(c.blocks))
	for n, i := range c.order {
		b := &c.blocks[i]
		c.backend.Bind(labels+Label(i), c.loops[b.loop].innermost && !b.cold && c.blocks[c.order[n-1]].loop != b.loop)
		last := c.emitBody(b)
		if last.Role == Return {
			continue
		}
		next := int32(-1)
		if n+1 < len(c.order) {
			next = c.order[n+1]
		}
		to := c.blocks[b.succs[0]].forward
		if last.Role == Branch {
			taken, when := to, true
			to = c.blocks[b.succs[1]].forward
			if taken == next || to != next && c.heat(&c.blocks[to]) > c.heat(&c.blocks[taken]) {
				taken, to, when = to, taken, false
			}
			c.backend.Branch(last, when, labels+Label(taken))
		}
		if to != next {
			c.backend.Jump(labels + Label(to))
		}
	}
}

// emitBody emits all of a block but its jump or branch, and returns its last instruction.
func (c *Compiler) emitBody(b *block) *Inst {
	c.current = b
	fixes := c.moves[b.fixes.from:b.fixes.to]
	for at := b.code.from; at < b.code.to; at++ {
		if n := at - b.code.from; n%jumpSpacing == 0 && n > 0 && !b.cold && b.code.to-b.code.from <= c.DecodedCache {
			onwards := c.backend.NewLabels(1)
			c.backend.Jump(onwards)
			c.backend.Bind(onwards, false)
		}
		in := &c.insts[at]
		if in.Pos != 0 {
			c.backend.Line(in.Pos)
		}
		for ; len(fixes) > 0 && fixes[0].at == at; fixes = fixes[1:] {
			c.emitMove(fixes[0])
		}
		if in.Role == Jump || in.Role == Branch {
			break
		}
		c.backend.Encode(in)
		if c.values[in.Def].storeDef {
			c.emitMove(move{at: at, v: in.Def, kind: store, to: NoReg, from: in.Regs[Def]})
		}
	}
	for _, m := range c.moves[b.edge.from:b.edge.to] {
		c.emitMove(m)
	}
	return &c.insts[b.code.to-1]
}

func (c *Compiler) emitMove(m move) {
	v := &c.values[m.v]
	size := int(v.size)
	if min(m.to, m.from).Class() != Vector {
		size = 8 // the homes that values are set aside in are larger
	}
	switch {
	case !c.needed(m):
	case m.kind == copyReg:
		c.backend.Copy(m.to, m.from, size)
	case m.kind == reload:
		c.backend.Load(m.to, c.Home(m.v), size)
		if v.constant == 0 {
			c.code.Reloads++
		}
	default:
		c.backend.Store(v.offset, m.from, size)
		c.code.Spills++
		if pos := c.insts[m.at].Pos; pos != 0 && !c.current.cold && c.loops[c.current.loop].innermost {
			c.code.SpillLines = append(c.code.SpillLines, pos)
		}
	}
}
