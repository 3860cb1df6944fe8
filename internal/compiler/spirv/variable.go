package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// builtIns gives the function of OpenCL C for each built-in variable. One with three lanes takes the dimension.
var builtIns = map[uint32]string{
	builtInWorkDim:                   "get_work_dim",
	builtInGlobalSize:                "get_global_size",
	builtInGlobalInvocationId:        "get_global_id",
	builtInWorkgroupSize:             "get_local_size",
	builtInEnqueuedWorkgroupSize:     "get_enqueued_local_size",
	builtInLocalInvocationId:         "get_local_id",
	builtInNumWorkgroups:             "get_num_groups",
	builtInWorkgroupId:               "get_group_id",
	builtInGlobalOffset:              "get_global_offset",
	builtInGlobalLinearId:            "get_global_linear_id",
	builtInLocalInvocationIndex:      "get_local_linear_id",
	builtInSubgroupSize:              "get_sub_group_size",
	builtInSubgroupMaxSize:           "get_max_sub_group_size",
	builtInNumSubgroups:              "get_num_sub_groups",
	builtInNumEnqueuedSubgroups:      "get_enqueued_num_sub_groups",
	builtInSubgroupId:                "get_sub_group_id",
	builtInSubgroupLocalInvocationId: "get_sub_group_local_id",
	builtInSubgroupEqMask:            "get_sub_group_eq_mask",
	builtInSubgroupGeMask:            "get_sub_group_ge_mask",
	builtInSubgroupGtMask:            "get_sub_group_gt_mask",
	builtInSubgroupLeMask:            "get_sub_group_le_mask",
	builtInSubgroupLtMask:            "get_sub_group_lt_mask",
}

// newVariable reads what all variables have. The value, its address, has no node yet.
func (r *reader) newVariable(class ast.Class) (v *value, sym *ast.Symbol, initial *value) {
	v, sym = &value{t: r.result(), traits: traits{volatile: r.decorationsOf(r.id).has(volatile)}}, r.symbol(class)
	if sym.Quals = r.space(); v.t.Kind != types.Pointer || v.t.Quals != sym.Quals {
		r.fail("its type is not a pointer to its storage class")
	}
	t := r.pointee(v).Type
	if sym.Type = stored(t); r.more() {
		initial = r.operand()
		r.expect(initial.Node, t)
	}
	r.entities[r.number] = v
	return v, sym, initial
}

func (r *reader) globalVariable() {
	v, sym, initial := r.newVariable(ast.Static)
	if d := r.decorationsOf(r.id); d.has(isBuiltIn) {
		if v.builtIn = builtIns[d.builtIn]; v.builtIn == "" {
			r.fail("built-in %d is not supported", d.builtIn)
		}
		return
	}
	if initial != nil {
		sym.Init = initialiser(initial)
	}
	switch {
	case sym.Quals == types.Local && sym.Init != nil && !isZeros(sym.Init):
		r.fail("local memory cannot be initialised")
	case sym.Quals == types.Local:
		sym.Init = nil
	case sym.Quals == 0:
		sym.Quals, v.misplaced = types.Constant, true
	case sym.Quals == types.Generic:
		r.fail("a variable cannot be generic")
	}
	r.chargeData(r.cost)
	v.Node, v.cost = address(sym), cost{1, r.depth + 1, sym.Quals == types.Local}
	v.Type = v.t.Type
	if sym.Defined {
		r.unit.Definitions = append(r.unit.Definitions, sym)
	}
}

// maxLookups bounds the search for the values of a function's variables, which may take each through every block.
const maxLookups = 1 << 20

func (r *reader) localVariable() {
	v, sym, initial := r.newVariable(ast.Automatic)
	if sym.Quals != 0 {
		r.fail("a variable in a function must have the storage class Function")
	}
	v.Node, v.block = address(r.enrol(sym)), r.body.at
	// It stays out of memory until its address is used for more than a load or a store.
	if sym.Addressed = r.body.Locals*len(r.body.blocks) > maxLookups; initial != nil {
		r.store(variable(sym), initial)
	}
}

// builtInValue is the contents of a built-in variable.
func (r *reader) builtInValue(v *value) *ast.Node {
	t := r.check(v.t.elem.Type, integers)
	if t.Count() != 3 {
		n := r.library(v.builtIn)
		return r.expect(resize(n, t.Kind, false), t)
	}
	return tabulate(t, func(dimension int) *ast.Node {
		return resize(r.library(v.builtIn, constant(uintType, uint64(dimension))), t.Kind, false)
	})
}

// copyOfBuiltIn stands for a built-in variable whose address is used for more than a load.
func (r *reader) copyOfBuiltIn(v *value) *value {
	if r.body == nil || v.t.Quals != 0 {
		r.fail("this use of a built-in variable is not supported")
	}
	contents := r.builtInValue(v)
	sym := r.automatic(contents.Type)
	r.emit(assign(variable(sym), contents))
	return &value{Node: address(sym), t: v.t}
}
