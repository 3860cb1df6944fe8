package parse

import (
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// Each library function and table is parsed once in a process, by a parser of
// its own that no program can disturb, and only when a kernel reaches it.
var (
	libraryFunctions sync.Map // *builtin.Instance to the *ast.Symbol that declares it
	libraryTables    sync.Map // name to *ast.Symbol
)

// Library declares the overload of a built-in function that suits the arguments.
func Library(name string, args []*ast.Node) (*ast.Symbol, error) {
	var few [6]builtin.Type
	argTypes := few[:0]
	for _, x := range args {
		argTypes = append(argTypes, builtin.TypeOf(x.Type))
	}
	instance, err := builtin.Resolve(name, argTypes)
	if err != nil {
		return nil, err
	}
	sym, ok := libraryFunctions.Load(instance)
	if !ok {
		t := &types.Type{Kind: types.Function, Elem: instance.Result.Full()}
		for _, param := range instance.Params {
			t.Params = append(t.Params, param.Full())
		}
		load := sync.OnceValue(func() *ast.Symbol { return parseLibrary(instance.Source) })
		sym, _ = libraryFunctions.LoadOrStore(instance, &ast.Symbol{Name: name, Class: ast.Func, Type: t, Function: &ast.Function{Load: load, Yields: instance.Yields}})
	}
	return sym.(*ast.Symbol), nil
}

func (p *parser) callLibrary(name string, mark int, pos source.Pos) *ast.Node {
	sym, err := Library(name, p.pending[mark:])
	if err != nil {
		p.fail(pos, "%v", err)
	}
	return p.apply(sym, mark, pos)
}

func libraryTable(name string) *ast.Symbol {
	sym, ok := libraryTables.Load(name)
	if !ok {
		text, found := builtin.Table(name)
		if !found {
			return nil
		}
		sym, _ = libraryTables.LoadOrStore(name, parseLibrary(text))
	}
	return sym.(*ast.Symbol)
}

// parseLibrary parses one definition. A mistake in it is our own bug.
func parseLibrary(text string) (sym *ast.Symbol) {
	log := source.Log{Quiet: true}
	ok := log.Run(func() {
		p := newParser(cpp.Run("<library>", text, &cpp.Config{Expanded: true}, &log), Config{Version: 300}, &log)
		p.library, p.unit = true, new(ast.Unit)
		if p.attempt(p.external); !log.Failed() {
			sym = p.unit.Definitions[0]
			sym.Unit, sym.Exported = nil, false
		}
	})
	if !ok {
		signature, _, _ := strings.Cut(text, "{")
		panic("in " + signature + log.FirstError())
	}
	return sym
}
