package ir

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// String gives the text that Parse reads. Values and blocks are numbered in the
// order in which they appear, so the text does not depend on how a function was made.
func (m *Module) String() string {
	p := newPrinter(m)
	for _, name := range m.Files {
		p.printf("file %q\n", name)
	}
	for i := range m.Globals {
		g := &m.Globals[i]
		p.printf("global @%s", p.globals[i])
		p.declaredName(p.globals[i], g.Name)
		p.attributes(g.attributes())
		for _, ptr := range g.Pointers {
			p.printf("\n  pointer %d, @%s, %d", ptr.At, label(p.globals, int64(ptr.Global)), ptr.Addend)
		}
		p.printf("\n")
	}
	for i := range m.Kernels {
		p.kernel(&m.Kernels[i])
	}
	for i, f := range m.Funcs {
		if p.Len() > 0 {
			p.printf("\n")
		}
		p.function(f, p.funcs[i])
	}
	return p.String()
}

// String gives the function's text, with numbers for the names of globals and callees.
func (f *Func) String() string {
	p := &printer{}
	p.function(f, labels(1, func(int) string { return f.Name })[0])
	return p.String()
}

type printer struct {
	strings.Builder
	m                     *Module
	f                     *Func
	globals, funcs, slots []string
	values, blocks        []int // the printed number plus one, or zero
}

func newPrinter(m *Module) *printer {
	return &printer{m: m,
		globals: labels(len(m.Globals), func(i int) string { return m.Globals[i].Name }),
		funcs:   labels(len(m.Funcs), func(i int) string { return m.Funcs[i].Name })}
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// labels gives each of n things its name, or its number if the name cannot identify it.
func labels(n int, name func(int) string) []string {
	list, seen := make([]string, n), map[string]bool{}
	for i := range list {
		switch s := name(i); {
		case s == "" || seen[s]:
			list[i] = strconv.Itoa(i)
		case isDigit(s[0]) || wordLength(s) < len(s):
			list[i] = strconv.Quote(s)
		default:
			list[i] = s
		}
		seen[name(i)] = true
	}
	return list
}

func label(list []string, i int64) string {
	if uint64(i) < uint64(len(list)) {
		return list[i]
	}
	return strconv.FormatInt(i, 10)
}

func (p *printer) declaredName(label, name string) {
	if isDigit(label[0]) {
		p.attributes([]attribute{{"name", &name}})
	}
}

func (p *printer) attributes(list []attribute) {
	for _, a := range list {
		if c, ok := a.field.(choice); ok {
			if *c.field != 0 {
				p.printf(" %s=%s", a.name, label(c.names, int64(*c.field)))
			}
			continue
		}
		switch value := reflect.ValueOf(a.field).Elem(); x := value.Interface().(type) {
		case []abi.Field:
			for i := range x {
				p.record(a.name, fieldAttributes(&x[i]))
			}
		case []byte:
			if len(x) > 0 {
				p.printf(" %s=%x", a.name, x)
			}
		default:
			if !value.IsZero() {
				p.attribute(a.name, x)
			}
		}
	}
}

func (p *printer) attribute(name string, value any) {
	switch x := value.(type) {
	case bool:
		p.printf(" %s", name)
	case *abi.Layout:
		p.record(name, layoutAttributes(x))
	case Pos:
		p.printf(" %s=", name)
		if x.File() != 0 {
			p.printf("%d:", x.File())
		}
		p.printf("%d", x.Line())
	default:
		p.printf(" %s=%#v", name, x)
	}
}

func (p *printer) record(name string, list []attribute) {
	p.printf(" %s={", name)
	p.attributes(list)
	p.printf(" }")
}

func (p *printer) kernel(k *Kernel) {
	p.printf("kernel @%s", label(p.funcs, int64(k.Func)))
	if uint(k.Func) >= uint(len(p.m.Funcs)) || k.Name != p.m.Funcs[k.Func].Name {
		p.printf(" name=%q", k.Name)
	}
	p.attributes(k.attributes())
	for i := range k.Args {
		p.printf("\n  arg %s", argKindNames[k.Args[i].Kind])
		p.attributes(argAttributes(&k.Args[i]))
	}
	p.printf("\n")
}

// number makes f the current function.
func (p *printer) number(f *Func) {
	p.f, p.values, p.blocks = f, make([]int, len(f.Insts)), make([]int, len(f.Blocks))
	p.slots = labels(len(f.Slots), func(i int) string { return f.Slots[i].Name })
	values, blocks := 0, 0
	for _, v := range f.Params {
		values++
		p.values[v] = values
	}
	for b, block := range f.Blocks {
		if len(block.Code) > 0 {
			blocks++
			p.blocks[b] = blocks
		}
		for _, v := range block.Code {
			if f.Type(v) != TVoid {
				values++
				p.values[v] = values
			}
		}
	}
}

func (p *printer) function(f *Func, name string) {
	p.number(f)
	p.printf("func @%s(", name)
	for i, v := range f.Params {
		if i > 0 {
			p.printf(", ")
		}
		p.printf("%%%d %s", i, f.Type(v))
	}
	p.printf(")")
	if f.Result != TVoid {
		p.printf(" %s", f.Result)
	}
	p.declaredName(name, f.Name)
	p.attributes(f.attributes())
	if len(f.Blocks) == 0 {
		p.printf("\n")
		return
	}
	p.printf(" {\n")
	for i := range f.Slots {
		p.printf("  slot $%s", p.slots[i])
		p.declaredName(p.slots[i], f.Slots[i].Name)
		p.attributes(f.Slots[i].attributes())
		p.printf("\n")
	}
	for b := range f.Blocks {
		block := &f.Blocks[b]
		if len(block.Code) == 0 {
			continue
		}
		p.printf("%s:", p.block(BlockID(b)))
		p.attributes(block.attributes())
		p.printf("\n")
		for _, v := range block.Code {
			p.printf("  ")
			p.instruction(block, v)
			p.printf("\n")
		}
	}
	p.printf("}\n")
}

func (p *printer) block(b BlockID) string {
	if uint(b) >= uint(len(p.blocks)) || p.blocks[b] == 0 {
		return fmt.Sprintf("empty%d", b)
	}
	return fmt.Sprintf("b%d", p.blocks[b]-1)
}

func (p *printer) instruction(block *Block, v Value) {
	f, in := p.f, p.f.Inst(v)
	if in.Type != TVoid {
		p.printf("%%%d = %s %s", p.values[v]-1, in.Op, in.Type)
	} else {
		p.printf("%s", in.Op)
	}
	var items []string
	for i, a := range f.Args(v) {
		items = append(items, p.operand(a, f.impliedType(p.m, v, i)))
	}
	switch {
	case in.Op == OpPhi && len(items) == len(block.Preds):
		sorted := make([]string, len(items))
		for i, pred := range slices.Sorted(slices.Values(block.Preds)) {
			sorted[i] = "[" + p.block(pred) + " " + items[slices.Index(block.Preds, pred)] + "]"
		}
		items = sorted
	case in.Op == OpCall:
		items = slices.Insert(items, 0, "@"+label(p.funcs, in.Aux))
	case in.Op == OpShuffle:
		items = append(items, formatLanes(f.Words(v), func(lane uint64) string {
			if lane == AnyLane {
				return "_"
			}
			return strconv.FormatUint(lane, 10)
		}))
	case in.Op.Is(Terminates):
		for _, s := range block.Succs {
			items = append(items, p.block(s))
		}
	}
	if len(items) > 0 {
		p.printf(" %s", strings.Join(items, ", "))
	}
	d := instFields{in.Flags&NoSignedWrap != 0, in.Flags&NoUnsignedWrap != 0, in.Flags&Volatile != 0, in.Flags&Streaming != 0, in.Flags&Indivisible != 0,
		in.Mem(), in.Collective(), in.Aux, in.Pos}
	if d.mem.Align == 1 {
		d.mem.Align = 0
	}
	p.attributes(d.attributes(in.Op))
}

func (p *printer) operand(v Value, implied Type) string {
	if v <= None || int(v) >= len(p.values) {
		return "%none"
	}
	in, text := p.f.Inst(v), "undef"
	switch in.Op {
	case OpAlias:
		return p.operand(Value(in.Aux), implied)
	case OpSlot:
		return "$" + label(p.slots, in.Aux)
	case OpGlobal:
		return "@" + label(p.globals, in.Aux)
	case OpWorkItem:
		return fmt.Sprintf("%s.%d", label(workItemNames, in.Aux>>2), WorkItem(in.Aux).Dim())
	case OpEnv:
		text, implied = fmt.Sprintf("env.%d", in.Aux), TI64
	case OpConst:
		text = in.Type.Kind().format(uint64(in.Aux))
	case OpConstVector:
		text = formatLanes(p.f.Words(v), in.Type.Kind().format)
	case OpUndef:
	default:
		if p.values[v] == 0 {
			return fmt.Sprintf("%%unplaced.%s.%d", in.Op, v)
		}
		return fmt.Sprintf("%%%d", p.values[v]-1)
	}
	if in.Type == implied {
		return text
	}
	return in.Type.String() + " " + text
}

func formatLanes(lanes []uint64, format func(uint64) string) string {
	texts := make([]string, len(lanes))
	for i, lane := range lanes {
		texts[i] = format(lane)
	}
	return "<" + strings.Join(texts, " ") + ">"
}

func (k Kind) format(pattern uint64) string {
	switch {
	case k == Bool:
		return strconv.FormatBool(pattern != 0)
	case !k.IsFloat():
		return strconv.FormatInt(k.Signed(pattern), 10)
	case math.IsNaN(k.float(pattern)):
		return fmt.Sprintf("%#x", pattern)
	}
	return strconv.FormatFloat(k.float(pattern), 'g', -1, k.Bits())
}
