// Package clc is the OpenCL C front end. Package cpp preprocesses a source,
// parse checks it, and lower links such units into IR; this package holds the
// dialect that they are configured with.
package clc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// Extensions are the language extensions. Each is also a predefined macro.
var Extensions = []string{
	"cl_khr_byte_addressable_store",
	"cl_khr_global_int32_base_atomics",
	"cl_khr_global_int32_extended_atomics",
	"cl_khr_local_int32_base_atomics",
	"cl_khr_local_int32_extended_atomics",
	"cl_khr_int64_base_atomics",
	"cl_khr_int64_extended_atomics",
	"cl_khr_3d_image_writes",
	"cl_khr_extended_bit_ops",
	"cl_khr_integer_dot_product",
	"cl_khr_fp16",
	"cl_khr_fp64",
	"cl_khr_subgroups",
	"cl_khr_subgroup_ballot",
	"cl_khr_subgroup_clustered_reduce",
	"cl_khr_subgroup_extended_types",
	"cl_khr_subgroup_non_uniform_arithmetic",
	"cl_khr_subgroup_non_uniform_vote",
	"cl_khr_subgroup_rotate",
	"cl_khr_subgroup_shuffle",
	"cl_khr_subgroup_shuffle_relative",
	"cl_ext_float_atomics",
}

// Features are the optional features of OpenCL C 3.0. From version 2.0 on each is a predefined macro.
var Features = []string{
	"__opencl_c_3d_image_writes",
	"__opencl_c_atomic_order_acq_rel",
	"__opencl_c_atomic_order_seq_cst",
	"__opencl_c_atomic_scope_all_devices",
	"__opencl_c_atomic_scope_device",
	"__opencl_c_ext_fp16_global_atomic_add",
	"__opencl_c_ext_fp16_global_atomic_load_store",
	"__opencl_c_ext_fp16_global_atomic_min_max",
	"__opencl_c_ext_fp16_local_atomic_add",
	"__opencl_c_ext_fp16_local_atomic_load_store",
	"__opencl_c_ext_fp16_local_atomic_min_max",
	"__opencl_c_ext_fp32_global_atomic_add",
	"__opencl_c_ext_fp32_global_atomic_min_max",
	"__opencl_c_ext_fp32_local_atomic_add",
	"__opencl_c_ext_fp32_local_atomic_min_max",
	"__opencl_c_ext_fp64_global_atomic_add",
	"__opencl_c_ext_fp64_global_atomic_min_max",
	"__opencl_c_ext_fp64_local_atomic_add",
	"__opencl_c_ext_fp64_local_atomic_min_max",
	"__opencl_c_fp64",
	"__opencl_c_generic_address_space",
	"__opencl_c_images",
	"__opencl_c_int64",
	"__opencl_c_integer_dot_product_input_4x8bit",
	"__opencl_c_integer_dot_product_input_4x8bit_packed",
	"__opencl_c_program_scope_global_variables",
	"__opencl_c_read_write_images",
	"__opencl_c_subgroups",
	"__opencl_c_work_group_collective_functions",
}

// Options are the build options that the front end acts on.
type Options struct {
	parse.Config
	Macros      []cpp.Definition
	IncludeDirs []string
	FastMath    bool
	FiniteMath  bool
}

// Preprocess preprocesses a source. Call it within log.Run.
func Preprocess(name, text string, o *Options, headers map[string]string, log *source.Log) *cpp.Output {
	return cpp.Run(name, text, &cpp.Config{Macros: o.Macros, IncludeDirs: o.IncludeDirs, Headers: headers, Predefined: o.predefined, Supports: supports}, log)
}

// Reread reads what cpp.Output.Text gave. Call it within log.Run.
func Reread(text string, log *source.Log) *cpp.Output {
	return cpp.Run("<binary>", text, &cpp.Config{Expanded: true, Supports: supports}, log)
}

func supports(question, name string) bool {
	switch question {
	case "__has_attribute":
		return parse.KnowsAttribute(name)
	case "__has_builtin":
		return parse.KnowsBuiltin(name)
	case "extension":
		return slices.Contains(Extensions, name)
	}
	return name == "c_static_assert" || name == "c_alignas" || name == "c_alignof" || name == "c_generic_selections" ||
		name == "attribute_overloadable"
}

func (o *Options) predefined(name string) (definition string, ok bool) {
	switch name {
	case "__OPENCL_VERSION__":
		return " 310", true
	case "__OPENCL_C_VERSION__":
		return " " + strconv.Itoa(o.Version), true
	case "CL_VERSION_1_0", "CL_VERSION_1_1", "CL_VERSION_1_2", "CL_VERSION_2_0", "CL_VERSION_3_0", "CL_VERSION_3_1":
		return " " + name[11:12] + name[13:] + "0", true
	case "__ENDIAN_LITTLE__", "__IMAGE_SUPPORT__", "__STDC__", "__TREFOIL__":
		return " 1", true
	case "__STDC_VERSION__":
		return " 199901L", true
	case "__FAST_RELAXED_MATH__":
		return " 1", o.FastMath
	case "__FINITE_MATH_ONLY__":
		return " 1", o.FiniteMath
	case "__kernel_exec", "kernel_exec":
		return "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))", true
	}
	switch {
	case strings.HasPrefix(name, "cl_"):
		return " 1", slices.Contains(Extensions, name)
	case strings.HasPrefix(name, "__opencl_c_"):
		return " 1", o.Version >= 200 && slices.Contains(Features, name)
	}
	if body, ok := builtin.Macro(name, o.Version); ok {
		return " " + body, true
	}
	return "", false
}
