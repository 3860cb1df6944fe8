package spirv

import (
	"math"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// A scope or an ordering that is not a constant is taken to be the strongest. A sub-group
// shares memory as its work-group does.

var (
	atomicUpdates = map[opcode]string{
		opAtomicStore: "store", opAtomicExchange: "exchange",
		opAtomicIAdd: "fetch_add", opAtomicIIncrement: "fetch_add", opAtomicFAddEXT: "fetch_add",
		opAtomicISub: "fetch_sub", opAtomicIDecrement: "fetch_sub",
		opAtomicSMin: "fetch_min", opAtomicUMin: "fetch_min", opAtomicFMinEXT: "fetch_min",
		opAtomicSMax: "fetch_max", opAtomicUMax: "fetch_max", opAtomicFMaxEXT: "fetch_max",
		opAtomicAnd: "fetch_and", opAtomicOr: "fetch_or", opAtomicXor: "fetch_xor",
	}
	scopeNames = []string{scopeCrossDevice: "all_devices", scopeDevice: "device", scopeWorkgroup: "work_group",
		scopeSubgroup: "work_group", scopeInvocation: "work_item"}
)

// macro is the value of one of OpenCL C's predefined numbers.
func macro(name string) uint64 {
	text, _ := builtin.Macro(name, math.MaxInt)
	bits, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		panic("OpenCL C has no number " + name)
	}
	return bits
}

// known reads an integer, and gives another if that is not a constant.
func (r *reader) known(otherwise uint64) uint64 {
	n := r.operandIn(integers)
	return pick(n.Kind == ast.Const, n.Bits, otherwise)
}

// memoryScope reads a scope as a memory_scope.
func (r *reader) memoryScope() *ast.Node {
	scope := r.known(scopeCrossDevice)
	if scope >= uint64(len(scopeNames)) {
		r.fail("scope %d is not supported", scope)
	}
	return constant(intType, macro("memory_scope_"+scopeNames[scope]))
}

// semantics reads memory semantics as a memory_order and the flags of a fence.
func (r *reader) semantics() (order, flags *ast.Node) {
	bits, name := r.known(math.MaxUint32), "relaxed"
	switch both := uint64(semanticsAcquire | semanticsRelease); {
	case bits&semanticsSequentiallyConsistent != 0:
		name = "seq_cst"
	case bits&semanticsAcquireRelease != 0 || bits&both == both:
		name = "acq_rel"
	case bits&both != 0:
		name = pick(bits&semanticsAcquire != 0, "acquire", "release")
	}
	fences := pick(bits&semanticsWorkgroupMemory != 0, macro("CLK_LOCAL_MEM_FENCE"), 0) |
		pick(bits&semanticsCrossWorkgroupMemory != 0, macro("CLK_GLOBAL_MEM_FENCE"), 0) |
		pick(bits&semanticsImageMemory != 0, macro("CLK_IMAGE_MEM_FENCE"), 0)
	return constant(intType, macro("memory_order_"+name)), constant(uintType, fences)
}

func (r *reader) atomic() *ast.Node {
	signed := r.op == opAtomicSMin || r.op == opAtomicSMax || r.op == opAtomicFlagTestAndSet || r.op == opAtomicFlagClear
	target := r.writable()
	t, p, scope := r.check(r.pointee(target).Type, numbers), r.typed(target, signed), r.memoryScope()
	order, _ := r.semantics()
	switch r.op {
	case opAtomicLoad:
		return r.library("atomic_load_explicit", p, order, scope)
	case opAtomicFlagTestAndSet:
		return r.library("atomic_flag_test_and_set_explicit", p, order, scope)
	case opAtomicFlagClear:
		return r.library("atomic_flag_clear_explicit", p, order, scope)
	case opAtomicCompareExchange, opAtomicCompareExchangeWeak:
		unequal, _ := r.semantics()
		x, seen := r.operandOf(t), r.automatic(t)
		r.emit(assign(variable(seen), r.operandOf(t)))
		r.emit(r.library("atomic_compare_exchange_strong_explicit", p, retype(address(seen), types.PointerTo(t, 0)), x, order, unequal, scope))
		return variable(seen)
	}
	x := constant(t, 1)
	if r.op != opAtomicIIncrement && r.op != opAtomicIDecrement {
		x = r.operandOf(t)
	}
	return r.library("atomic_"+atomicUpdates[r.op]+"_explicit", p, signedIf(signed, x), order, scope)
}

func (r *reader) barrier() *ast.Node {
	switch r.op {
	case opControlBarrier:
		group, scope := r.executionScope(), r.memoryScope()
		_, flags := r.semantics()
		return r.library(group+"barrier", flags, scope)
	case opMemoryBarrier:
		scope := r.memoryScope()
		order, flags := r.semantics()
		return r.library("atomic_work_item_fence", flags, order, scope)
	}
	r.unsupported()
	return nil
}
