package spirv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc"
)

const standardSet = "OpenCL.std"

// InstructionSets are the extended instruction sets that a module may import. So may it any non-semantic one.
var InstructionSets = []string{standardSet, "OpenCL.DebugInfo.100", "DebugInfo", "SPIRV.debug"}

// feature is a part of SPIR-V, and the extension or feature of OpenCL C whose built-ins it needs, if any.
type feature struct {
	needs        string
	capabilities []uint32
	extensions   []string
}

var features = []feature{
	{"", []uint32{
		capAddresses, capLinkage, capKernel, capVector16, capFloat16Buffer, capFloat64, capInt64, capInt64Atomics, capInt16, capInt8,
		capImageBasic, capImageReadWrite, capLiteralSampler, capSampled1D, capImage1D, capSampledBuffer, capImageBuffer,
		capUniformDecoration, capExpectAssumeKHR,
	}, []string{"SPV_KHR_expect_assume", "SPV_KHR_linkonce_odr", "SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_non_semantic_info"}},
	{"cl_khr_fp16", []uint32{capFloat16}, nil},
	{"__opencl_c_generic_address_space", []uint32{capGenericPointer}, nil},
	{"__opencl_c_subgroups", []uint32{capGroups, capSubgroupDispatch}, nil},
	{"cl_khr_subgroup_non_uniform_vote", []uint32{capGroupNonUniform, capGroupNonUniformVote}, nil},
	{"cl_khr_subgroup_ballot", []uint32{capGroupNonUniformBallot}, nil},
	{"cl_khr_subgroup_non_uniform_arithmetic", []uint32{capGroupNonUniformArithmetic}, nil},
	{"cl_khr_subgroup_shuffle", []uint32{capGroupNonUniformShuffle}, nil},
	{"cl_khr_subgroup_shuffle_relative", []uint32{capGroupNonUniformShuffleRelative}, nil},
	{"cl_khr_subgroup_clustered_reduce", []uint32{capGroupNonUniformClustered}, nil},
	{"cl_khr_subgroup_rotate", []uint32{capGroupNonUniformRotateKHR}, []string{"SPV_KHR_subgroup_rotate"}},
	{"__opencl_c_work_group_collective_functions", []uint32{capGroupUniformArithmeticKHR}, []string{"SPV_KHR_uniform_group_instructions"}},
	{"cl_khr_extended_bit_ops", []uint32{capBitInstructions}, []string{"SPV_KHR_bit_instructions"}},
	{"cl_khr_integer_dot_product", []uint32{capDotProduct, capDotProductInput4x8Bit, capDotProductInput4x8BitPacked}, []string{"SPV_KHR_integer_dot_product"}},
	{"cl_ext_float_atomics",
		[]uint32{capAtomicFloat32AddEXT, capAtomicFloat64AddEXT, capAtomicFloat32MinMaxEXT, capAtomicFloat64MinMaxEXT,
			capAtomicFloat16AddEXT, capAtomicFloat16MinMaxEXT},
		[]string{"SPV_EXT_shader_atomic_float16_add", "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max"}},
}

func supported[T any](of func(*feature) []T) (list []T) {
	for _, f := range features {
		if f.needs == "" || slices.Contains(clc.Extensions, f.needs) || slices.Contains(clc.Features, f.needs) {
			list = append(list, of(&f)...)
		}
	}
	return list
}

// Capabilities lists those that a module may declare.
func Capabilities() []uint32 { return supported(func(f *feature) []uint32 { return f.capabilities }) }

// Extensions lists the extensions of SPIR-V that a module may declare.
func Extensions() []string { return supported(func(f *feature) []string { return f.extensions }) }

type named struct {
	value uint32
	name  string
}

func (r *reader) capability() {
	c := r.word()
	if r.generic = r.generic || c == capGenericPointer; slices.Contains(r.capabilities, c) {
		return
	}
	name := strconv.FormatUint(uint64(c), 10)
	if i := slices.IndexFunc(capabilityNames[:], func(n named) bool { return n.value == c }); i >= 0 {
		name = capabilityNames[i].name
	}
	r.fail("the capability %s is not supported", name)
}

func (r *reader) extension() {
	if name := r.text(); !slices.Contains(r.extensions, name) {
		r.fail("the extension %q is not supported", name)
	}
}

// instructionSet is an imported set. Those other than OpenCL.std have no effect on a program.
type instructionSet struct{ standard bool }

func (r *reader) importSet() {
	name := r.text()
	if !slices.Contains(InstructionSets, name) && !strings.HasPrefix(name, "NonSemantic.") {
		r.fail("the instruction set %q is not supported", name)
	}
	r.entities[r.number] = instructionSet{name == standardSet}
}

func (r *reader) memoryModel() {
	switch addressing := r.word(); {
	case addressing == addressingPhysical32:
		r.fail("the module has 32-bit addresses; compile it for spir64 or spirv64")
	case addressing != addressingPhysical64 || r.word() != memoryModelOpenCL:
		r.fail("the models must be Physical64 and OpenCL")
	}
	r.hasModel = true
}
