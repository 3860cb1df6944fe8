package spirv

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// LLVM's translator lists the types of a kernel's arguments in a string that starts with this and the kernel's name.
const argumentTypes = "kernel_arg_type"

// maxEntries bounds the names of one function, each of which is compiled apart.
const maxEntries = 16

type entryPoint struct {
	number   int
	function uint32
	name     string
}

func (r *reader) declareEntryPoint() {
	if r.word() != modelKernel {
		r.fail("the execution model must be Kernel")
	}
	r.entryPoints = append(r.entryPoints, entryPoint{r.number, r.word(), r.text()})
}

func (r *reader) defineKernels() {
	names := map[string]bool{}
	var kernels []*ast.Symbol
	for _, e := range r.entryPoints {
		if r.seek(e.number); e.name == "" || names[e.name] {
			r.fail("each kernel needs a name of its own, and %q is none", e.name)
		}
		names[e.name], kernels = true, append(kernels, r.kernel(e))
	}
	// LLVM's translator exports a kernel's body under the kernel's name, and wraps it in the entry point.
	for _, sym := range r.unit.Definitions {
		if names[sym.Name] {
			sym.Exported, sym.Merged = false, false
		}
	}
	r.unit.Definitions = append(r.unit.Definitions, kernels...)
}

// kernel makes a second function with the same body.
func (r *reader) kernel(e entryPoint) *ast.Symbol {
	f := find[*function](r, e.function, "a function")
	if f.entries++; !f.Defined || f.Type.Elem != voidType || f.entries > maxEntries {
		r.fail("a kernel must have a body, no result, and at most %d names", maxEntries)
	}
	k := &abi.Signature{Name: e.name, Args: make([]abi.Arg, len(f.parameters))}
	spellings, qualifiers := r.argumentList(argumentTypes, k), r.argumentList(argumentTypes+"_qual", k)
	taken := map[string]bool{}
	for i, p := range f.parameters {
		k.Args[i] = r.argument(p, spellings[i], qualifiers[i])
		// Names reach files and workload headers, so they must be what OpenCL C would allow.
		name := r.names[p.id]
		if !isIdentifier(name) || taken[name] {
			name = fmt.Sprint("arg", i)
		}
		for taken[name] {
			name += "_"
		}
		k.Args[i].Name, taken[name] = name, true
	}
	if k.Place(); k.ArgBytes > abi.MaxArgBytes {
		r.fail("the arguments take more than %d MiB", abi.MaxArgBytes>>20)
	}
	for _, number := range r.modes[e.function] {
		r.seek(number)
		r.executionMode(k)
	}
	sym, definition := *f.Symbol, *f.Function
	sym.Name, sym.Exported, sym.Merged, sym.Function, definition.Kernel = e.name, true, false, &definition, k
	return &sym
}

func isIdentifier(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// argumentList gives a word, perhaps an empty one, for each argument.
func (r *reader) argumentList(key string, k *abi.Signature) []string {
	if words := strings.Split(r.argumentText[key+"."+k.Name], ","); len(words) == len(k.Args)+1 {
		return words
	}
	return make([]string, len(k.Args))
}

func (r *reader) argument(p parameter, spelling, qualifiers string) (arg abi.Arg) {
	t, stars := p.typ, ""
	switch {
	case p.has(byValue):
		t = p.elem
	case t.Kind == types.Pointer:
		kind, ok := map[types.Quals]abi.ArgKind{types.Global: abi.ArgGlobal, types.Constant: abi.ArgConstant, types.Local: abi.ArgLocal}[t.Quals]
		if !ok || t.elem == nil {
			r.fail("a kernel's pointer must point to global, constant or local memory")
		}
		words := strings.Fields(qualifiers)
		arg.Kind, t, stars = kind, t.elem, "*"
		arg.Const = kind == abi.ArgConstant || slices.Contains(words, "const") || qualifiers == "" && p.has(readOnly)
		arg.Restrict, arg.Volatile = p.has(restrict), p.has(volatile)
	case t.Kind == types.Image:
		arg.Kind, arg.Image, arg.Access = abi.ArgImage, t.Image, t.Access
	case t.Kind == types.Sampler:
		arg.Kind = abi.ArgSampler
	}
	if arg.Kind == abi.ArgValue && (t.Kind == types.Bool || !t.Kind.IsNumber() && !t.IsAggregate()) {
		r.fail("a kernel cannot take a %s", t)
	}
	arg.TypeName = cmp.Or(spelling, withSign(t.Type, true).String()+stars)
	switch named := types.Named(strings.TrimSuffix(spelling, stars)); {
	case arg.Kind == abi.ArgImage || arg.Kind == abi.ArgSampler:
	case named != nil && named.Kind.IsNumber() && types.Same(withSign(named, false), t.Type):
		arg.Layout = named.Layout()
	case stars == "" || t.Type != ucharType: // LLVM has bytes for void
		arg.Layout = hostLayout(t.Type)
	}
	return arg
}

// hostLayout describes a type to the host, without what SPIR-V does not know:
// the signs of integers, and which fields are padding or stand for a union.
func hostLayout(t *types.Type) *abi.Layout {
	l := withSign(t, true).Layout()
	loosen(l)
	return l
}

func loosen(l *abi.Layout) {
	if l == nil || l.Union { // a struct's layout is shared, and loosened once
		return
	}
	l.Union, l.Signless = l.Fields != nil, l.Scalar == abi.Signed || l.Scalar == abi.Unsigned
	loosen(l.Elem)
	for _, f := range l.Fields {
		loosen(f.Layout)
	}
}

func (r *reader) executionMode(k *abi.Signature) {
	r.word()
	switch mode := r.word(); mode {
	case modeLocalSize, modeLocalSizeId:
		k.Required = [3]int{r.size(), r.size(), r.size()}
	case modeSubgroupsPerWorkgroup, modeSubgroupsPerWorkgroupId:
		k.SubGroups = r.size()
	case modeSubgroupSize:
		if size := r.size(); size != abi.SubGroupSize {
			r.fail("sub-groups have %d work-items, not %d", abi.SubGroupSize, size)
		}
	case modeLocalSizeHint, modeLocalSizeHintId, modeVecTypeHint, modeContractionOff:
	default:
		r.fail("execution mode %d is not supported", mode)
	}
}

// size reads an operand of an execution mode.
func (r *reader) size() int {
	size := uint64(r.word())
	if r.op == opExecutionModeId {
		size = r.constantOf(r.value(uint32(size)).Node)
	}
	if size == 0 || size > math.MaxInt32 {
		r.fail("%d cannot be a size", size)
	}
	return int(size)
}
