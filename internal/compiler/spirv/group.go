package spirv

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

const (
	workGroup = "work_group_"
	subGroup  = "sub_group_"
)

var (
	// combiners names the operation of each reduction and scan, by the end of the instruction's name.
	combiners = map[string]string{
		"IAdd": "add", "FAdd": "add", "IMul": "mul", "FMul": "mul",
		"SMin": "min", "UMin": "min", "FMin": "min", "SMax": "max", "UMax": "max", "FMax": "max",
		"BitwiseAnd": "and", "BitwiseOr": "or", "BitwiseXor": "xor",
		"LogicalAnd": "logical_and", "LogicalOr": "logical_or", "LogicalXor": "logical_xor",
	}
	groupOperations = []string{groupReduce: "reduce_", groupInclusiveScan: "scan_inclusive_", groupExclusiveScan: "scan_exclusive_",
		groupClusteredReduce: "clustered_reduce_"}
	ballotCounts = []string{groupReduce: "ballot_bit_count", groupInclusiveScan: "ballot_inclusive_scan", groupExclusiveScan: "ballot_exclusive_scan"}

	votes = map[opcode]string{opGroupAll: "all", opGroupAny: "any", opGroupNonUniformAll: "non_uniform_all", opGroupNonUniformAny: "non_uniform_any"}
	// exchanges take a value and then numbers.
	exchanges = map[opcode]string{
		opGroupNonUniformBroadcast: "non_uniform_broadcast", opGroupNonUniformBroadcastFirst: "broadcast_first",
		opGroupNonUniformShuffle: "shuffle", opGroupNonUniformShuffleXor: "shuffle_xor",
		opGroupNonUniformShuffleUp: "shuffle_up", opGroupNonUniformShuffleDown: "shuffle_down",
	}
)

// executionScope reads a scope as the start of the names of its functions.
func (r *reader) executionScope() string {
	scope := r.constantOf(r.operandIn(integers))
	if scope != scopeWorkgroup && scope != scopeSubgroup {
		r.fail("the scope of execution must be Workgroup or Subgroup")
	}
	return pick(scope == scopeWorkgroup, workGroup, subGroup)
}

func (r *reader) group() *ast.Node {
	group := r.executionScope()
	if name, ok := votes[r.op]; ok {
		return truth(r.library(group+name, r.predicate()))
	}
	if name, ok := exchanges[r.op]; ok {
		x := r.operandIn(numbers)
		if !r.more() {
			return r.exchange(group+name, x)
		}
		return r.exchange(group+name, x, r.index(uintType))
	}
	ballot := func() *ast.Node { return r.operandOf(types.Vector(types.UInt, 4)) }
	switch r.op {
	case opGroupAsyncCopy:
		return r.asyncCopy()
	case opGroupWaitEvents:
		return r.library("wait_group_events", constant(intType, 0), constant(types.PointerTo(types.Of(types.Event), 0), 0))
	case opGroupBroadcast:
		x, id := r.operandIn(numbers), r.operandIn(integers)
		var ids []*ast.Node
		for i := range id.Type.Count() {
			ids = append(ids, resize(lane(id, i), pick(group == workGroup, types.ULong, types.UInt), false))
		}
		return r.exchange(group+"broadcast", x, ids...)
	case opGroupNonUniformRotateKHR:
		x, delta := r.operandIn(numbers), r.index(intType)
		if r.more() {
			return r.exchange(group+"clustered_rotate", x, delta, r.index(uintType))
		}
		return r.exchange(group+"rotate", x, delta)
	case opGroupNonUniformElect:
		return truth(r.library(group + "elect"))
	case opGroupNonUniformAllEqual:
		return truth(r.library(group+"non_uniform_all_equal", asNumber(r.operandIn(numbers))))
	case opGroupNonUniformBallot:
		return r.library(group+"ballot", r.predicate())
	case opGroupNonUniformInverseBallot:
		return truth(r.library(group+"inverse_ballot", ballot()))
	case opGroupNonUniformBallotBitExtract:
		return truth(r.library(group+"ballot_bit_extract", ballot(), r.index(uintType)))
	case opGroupNonUniformBallotBitCount:
		name := choice(&r.instruction, ballotCounts, "a reduction or a scan")
		return r.count(r.library(group+name, ballot()))
	case opGroupNonUniformBallotFindLSB, opGroupNonUniformBallotFindMSB:
		return r.count(r.library(group+"ballot_find_"+pick(r.op == opGroupNonUniformBallotFindLSB, "lsb", "msb"), ballot()))
	}
	return r.combination(group)
}

// count gives an integer the width of the result.
func (r *reader) count(n *ast.Node) *ast.Node {
	return resize(n, r.check(r.result().Type, integers).Kind, false)
}

// asNumber makes ints of bools.
func asNumber(x *ast.Node) *ast.Node {
	if x.Type.Kind == types.Bool {
		return resize(x, types.Int, false)
	}
	return x
}

// exchange calls a function that gives each work-item a value of the type that it gave, lane by lane.
func (r *reader) exchange(name string, x *ast.Node, more ...*ast.Node) *ast.Node {
	return tabulate(withSign(x.Type, false), func(i int) *ast.Node {
		n := r.library(name, append([]*ast.Node{asNumber(lane(x, i))}, more...)...)
		if x.Type.Kind == types.Bool {
			return truth(n)
		}
		return r.expect(n, withSign(types.Of(x.Type.Kind), false))
	})
}

// combination translates a reduction or a scan.
func (r *reader) combination(group string) *ast.Node {
	word := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(r.name, "OpGroup"), "NonUniform"), "KHR")
	if combiners[word] == "" {
		r.unsupported()
	}
	name := choice(&r.instruction, groupOperations, "a reduction or a scan") + combiners[word]
	kind := pick(word[0] == 'F', floats, pick(word[0] == 'L', truths, integers))
	x := signedIf(word[0] == 'S', r.operandIn(kind))
	switch {
	case strings.HasPrefix(name, groupOperations[groupClusteredReduce]):
		return r.exchange(group+name, x, r.index(uintType))
	case r.class == classNonUniform:
		group += "non_uniform_"
	}
	return r.exchange(group+name, x)
}

// asyncCopy copies elements as integers of their size.
func (r *reader) asyncCopy() *ast.Node {
	to, from := r.writable(), r.pointer()
	t := r.check(r.pointee(to).Type, numbers)
	of := func(p *value) *ast.Node {
		return retype(p.Node, types.PointerTo(t.WithKind(t.Kind.Unsigned()), p.Type.Quals))
	}
	return r.library("async_work_group_strided_copy", of(to), of(from), r.index(ulongType), r.index(ulongType), r.operandOf(types.Of(types.Event)))
}
