package parse

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// collective reads the arguments of a primitive such as __sg_ballot or __wg_reduce_fadd,
// which names a sub-group or a work-group, an ir.Action and an ir.Op. It returns nil if name is none.
func (p *parser) collective(name string, pos source.Pos) *ast.Node {
	scope := ir.OpCollective
	rest, ok := strings.CutPrefix(name, "__sg_")
	if !ok {
		scope = ir.OpBarrier
		rest, ok = strings.CutPrefix(name, "__wg_")
	}
	for action := ir.Wait; ok && action < ir.NumActions; action++ {
		op, found := strings.CutPrefix(rest, action.String())
		if !found {
			continue
		}
		how := ir.Collective{Action: action, Op: lanewiseOps()[strings.TrimPrefix(op, "_")]}
		args, t := p.operands(name, how.Arity(scope), pos), voidType
		if action == ir.Ballot {
			args[0], t = p.convert(args[0], types.Of(types.Bool)), uintType
		} else if len(args) > 0 {
			t = args[0].Type
		}
		n := p.node(ast.Op, t, pos, args...)
		n.Op, n.Bits, n.Flags = scope, uint64(how.Aux()), ast.Runtime
		return effect(n)
	}
	return nil
}
