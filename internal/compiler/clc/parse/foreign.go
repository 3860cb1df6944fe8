package parse

import "github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"

// Library declares the overload of a built-in function that suits the arguments, for a front end of another language.
func Library(name string, args []*ast.Node) (*ast.Symbol, error) { return resolveLibrary(name, args) }
