package lower

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const (
	// maxStoredBytes is the size above which a private aggregate is copied from constant data, not written piece by piece.
	maxStoredBytes = 256
	// maxTableBytes bounds the private aggregates that get a twin in constant data.
	maxTableBytes = 1 << 20
)

// initialise runs a private variable's initialiser.
func (f *function) initialise(sym *ast.Symbol) {
	if !sym.Type.IsAggregate() {
		f.define(sym, f.value(sym.Init))
		return
	}
	if f.initialiseFromTable(sym) {
		return
	}
	p := f.local(sym)
	if !covers(sym.Init) {
		f.zero(p)
	}
	for _, e := range sym.Init.List {
		switch x := e.X; {
		case x == nil:
			f.zero(f.within(p, e.Type, int64(e.Bits)))
		case x.Kind == ast.Text:
			to, from := f.within(p, e.Type, int64(e.Bits)), f.global(f.m.global(x.Sym, x.Pos), x.Type, types.Constant)
			if x.Type.Len < e.Type.Len {
				f.zero(to)
				to.t = x.Type
			}
			f.copy(to, from)
		case x.Type.IsAggregate():
			from := f.place(x)
			f.copy(f.within(p, e.Type, int64(e.Bits)), from)
		default:
			v := f.value(x)
			f.locate(e.Pos)
			f.store(f.within(p, e.Type, int64(e.Bits)), v)
		}
	}
}

// covers reports whether an initialiser's entries write every byte.
func covers(init *ast.Node) bool {
	var end int64
	for _, e := range init.List {
		if int64(e.Bits) != end {
			return false
		}
		end += e.Type.Size()
	}
	return end == init.Type.Size()
}

// initialiseFromTable gives a constant aggregate a twin in constant data. An array
// that is only ever indexed is read from there, and not copied for each work-item.
func (f *function) initialiseFromTable(sym *ast.Symbol) bool {
	t := sym.Type
	shared := t.Kind == types.Array && !sym.Addressed && !sym.Assigned && f.locals[sym.Index].storage == nowhere
	wanted := shared || t.Size() > maxStoredBytes || t.Kind == types.Array && sym.Quals&types.Const != 0
	if !wanted || sym.Init.Is(ast.Runtime) || t.Size() > maxTableBytes || len(sym.Init.List) < 2 {
		return false
	}
	number, ok := f.m.globals[sym]
	if !ok {
		if number, ok = f.m.addGlobal(sym, ir.Constant); !ok {
			delete(f.m.globals, sym)
			return false
		}
	}
	if table := f.global(number, t, types.Constant); shared {
		f.locals[sym.Index] = table
	} else {
		f.copy(f.local(sym), table)
	}
	return true
}
