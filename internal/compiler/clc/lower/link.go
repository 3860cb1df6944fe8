package lower

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// linker finds the definitions of names among several units.
type linker struct {
	log     *source.Log
	exports map[string]*ast.Symbol
}

// Check reports duplicate definitions and recursion among units that may still
// leave names undefined. Call it within log.Run.
func Check(units []*ast.Unit, log *source.Log) { link(units, log) }

func link(units []*ast.Unit, log *source.Log) *linker {
	l := &linker{log: log, exports: map[string]*ast.Symbol{}}
	inline := func(sym *ast.Symbol) bool { return sym.Merged || sym.Class == ast.Func && sym.Inline }
	for _, u := range units {
		for _, sym := range u.Definitions {
			if !sym.Exported {
				continue
			}
			switch old := l.exports[sym.LinkName()]; {
			case old == nil || inline(old) && !inline(sym):
				l.exports[sym.LinkName()] = sym
			case !inline(sym):
				l.in(u).Errorf(sym.Pos, "'%s' is defined in more than one program", sym.Name)
				l.in(old.Unit).Notef(old.Pos, "another definition is here")
			}
		}
	}
	l.forbidRecursion(units)
	return l
}

func (l *linker) in(u *ast.Unit) source.Reporter {
	if u == nil {
		return source.Reporter{Log: l.log} // the library's positions are not shown
	}
	return source.Reporter{Log: l.log, Files: u.Files}
}

// find returns the definition of sym, or nil.
func (l *linker) find(sym *ast.Symbol) *ast.Symbol {
	switch {
	case sym.Defined && !sym.Merged:
		return sym
	case sym.Exported:
		return l.exports[sym.LinkName()]
	}
	return nil
}

// definition returns what a symbol, used at pos, stands for.
func (l *linker) definition(sym *ast.Symbol, pos source.Pos) *ast.Symbol {
	if sym.Class == ast.Func && sym.Load != nil {
		return sym.Load()
	}
	found := l.find(sym)
	if found == nil && sym.Class == ast.Func && sym.Restates != nil {
		return sym.Restates.Load()
	}
	if found == nil {
		l.in(sym.Unit).Fatalf(pos, "'%s' is used but never defined", sym.Name)
	}
	if found != sym && !types.SameShape(found.LinkType(), sym.LinkType()) {
		l.in(sym.Unit).Fatalf(sym.Pos, "'%s' is declared as '%s' but defined as '%s'", sym.Name, sym.LinkType(), found.LinkType())
	}
	if sym.Class == ast.Static && found.Quals.Space() != sym.Quals.Space() {
		l.in(sym.Unit).Fatalf(sym.Pos, "'%s' is declared in %s memory but defined in %s memory", sym.Name, sym.Quals.Space(), found.Quals.Space())
	}
	return found
}

// forbidRecursion searches the call graph depth first, on a stack of its own.
func (l *linker) forbidRecursion(units []*ast.Unit) {
	type visit struct {
		sym  *ast.Symbol
		next int
	}
	active := map[*ast.Symbol]bool{} // false once finished
	var stack []visit
	enter := func(sym *ast.Symbol) {
		if _, seen := active[sym]; !seen && sym.Class == ast.Func && len(sym.Calls) > 0 {
			active[sym], stack = true, append(stack, visit{sym: sym})
		}
	}
	for _, u := range units {
		for _, root := range u.Definitions {
			for enter(root); len(stack) > 0; {
				top := &stack[len(stack)-1]
				if top.next == len(top.sym.Calls) {
					active[top.sym], stack = false, stack[:len(stack)-1]
					continue
				}
				call := top.sym.Calls[top.next]
				top.next++
				if callee := l.find(call.Sym); active[callee] {
					l.in(top.sym.Unit).Errorf(call.Pos, "recursive call to '%s'; OpenCL C does not allow recursion", callee.Name)
				} else if callee != nil {
					enter(callee)
				}
			}
		}
	}
}
