package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

type keyword uint8

// Those from kwVoid on start a type name, and those from kwTypedef on a declaration.
const (
	notKeyword keyword = iota
	kwIf
	kwElse
	kwWhile
	kwDo
	kwFor
	kwSwitch
	kwCase
	kwDefault
	kwBreak
	kwContinue
	kwGoto
	kwReturn
	kwSizeof
	kwAlignof
	kwVecStep
	kwSelection
	kwTrue
	kwFalse
	kwExtension
	kwAsm
	kwStaticAssert

	kwTypedef
	kwExtern
	kwStatic
	kwAuto
	kwInline
	kwKernel
	kwAlignas

	kwVoid
	kwBool
	kwChar
	kwShort
	kwInt
	kwLong
	kwFloat
	kwDouble
	kwSigned
	kwUnsigned
	kwStruct
	kwUnion
	kwEnum
	kwTypeof
	kwAttribute
	kwReadOnly
	kwWriteOnly
	kwReadWrite
	kwConst // kwConst to kwGeneric are in the order of types.Quals
	kwVolatile
	kwRestrict
	kwGlobal
	kwConstant
	kwLocal
	kwPrivate
	kwGeneric
)

func keywordOf(text string) keyword {
	switch text {
	case "if":
		return kwIf
	case "else":
		return kwElse
	case "while":
		return kwWhile
	case "do":
		return kwDo
	case "for":
		return kwFor
	case "switch":
		return kwSwitch
	case "case":
		return kwCase
	case "default":
		return kwDefault
	case "break":
		return kwBreak
	case "continue":
		return kwContinue
	case "goto":
		return kwGoto
	case "return":
		return kwReturn
	case "sizeof":
		return kwSizeof
	case "_Alignof", "__alignof", "__alignof__":
		return kwAlignof
	case "_Generic":
		return kwSelection
	case "vec_step":
		return kwVecStep
	case "true":
		return kwTrue
	case "false":
		return kwFalse
	case "__extension__":
		return kwExtension
	case "__asm", "__asm__":
		return kwAsm
	case "_Static_assert":
		return kwStaticAssert
	case "typedef":
		return kwTypedef
	case "extern":
		return kwExtern
	case "static":
		return kwStatic
	case "auto", "register", "_Noreturn":
		return kwAuto
	case "inline", "__inline", "__inline__":
		return kwInline
	case "kernel", "__kernel":
		return kwKernel
	case "_Alignas":
		return kwAlignas
	case "void":
		return kwVoid
	case "bool", "_Bool":
		return kwBool
	case "char":
		return kwChar
	case "short":
		return kwShort
	case "int":
		return kwInt
	case "long":
		return kwLong
	case "float":
		return kwFloat
	case "double":
		return kwDouble
	case "signed", "__signed", "__signed__":
		return kwSigned
	case "unsigned":
		return kwUnsigned
	case "struct":
		return kwStruct
	case "union":
		return kwUnion
	case "enum":
		return kwEnum
	case "typeof", "__typeof", "__typeof__":
		return kwTypeof
	case "__attribute", "__attribute__":
		return kwAttribute
	case "__generic":
		return kwGeneric
	case "read_only", "__read_only":
		return kwReadOnly
	case "write_only", "__write_only":
		return kwWriteOnly
	case "read_write", "__read_write":
		return kwReadWrite
	case "const", "__const", "__const__":
		return kwConst
	case "volatile", "__volatile", "__volatile__":
		return kwVolatile
	case "restrict", "__restrict", "__restrict__":
		return kwRestrict
	case "global", "__global":
		return kwGlobal
	case "constant", "__constant":
		return kwConstant
	case "local", "__local":
		return kwLocal
	case "private", "__private":
		return kwPrivate
	}
	return notKeyword
}

// meaning is what a name stands for in the current scope.
type meaning struct {
	sym                *ast.Symbol
	tag                *types.Type
	symDepth, tagDepth int32
}

// name is what the parser knows about one spelling.
type name struct {
	meaning
	linked    *ast.Symbol // the function or variable with linkage, even if it is out of scope
	keyword   keyword
	reported  bool // as undeclared
	called    bool
	inLibrary bool // known once it has been called
}

// shadow is a meaning to restore when a scope closes.
type shadow struct {
	meaning
	name  cpp.Name
	depth int32
}

func (n *name) predefine(text string, dialect Config) {
	if n.keyword = keywordOf(text); text == "generic" && dialect.Generic {
		n.keyword = kwGeneric
	}
	if n.keyword != notKeyword {
		return
	}
	t := types.Named(text)
	if t == nil && dialect.Version >= 200 {
		t = types.NamedSince20(text)
	}
	if t != nil {
		n.sym = &ast.Symbol{Name: text, Class: ast.Typedef, Type: t}
	}
}

func (p *parser) openScope() { p.depth++ }

func (p *parser) closeScope() {
	for n := len(p.shadowed); n > 0 && p.shadowed[n-1].depth == p.depth; n-- {
		s := p.shadowed[n-1]
		p.names[s.name].meaning, p.shadowed = s.meaning, p.shadowed[:n-1]
	}
	p.depth--
}

// rebind returns a name's meaning, to be changed for the rest of the current scope.
func (p *parser) rebind(n cpp.Name) *meaning {
	m := &p.names[n].meaning
	if p.depth > 0 {
		p.shadowed = append(p.shadowed, shadow{*m, n, p.depth})
	}
	return m
}

// inScope returns the symbol that the current scope itself declares with this name.
func (p *parser) inScope(n cpp.Name) *ast.Symbol {
	if m := &p.names[n]; m.symDepth == p.depth {
		return m.sym
	}
	return nil
}

func (p *parser) bind(n cpp.Name, sym *ast.Symbol) {
	m := p.rebind(n)
	m.sym, m.symDepth = sym, p.depth
}

// declare binds a name that the current scope must not have yet.
func (p *parser) declare(n cpp.Name, sym *ast.Symbol) {
	if old := p.inScope(n); old != nil {
		p.conflict(sym, old, "redefinition of '%s'")
	}
	p.bind(n, sym)
}

func (p *parser) conflict(sym, old *ast.Symbol, format string) {
	p.Errorf(sym.Pos, format, sym.Name)
	p.Notef(old.Pos, "previous declaration is here")
}

func (p *parser) isTypedef(t cpp.Token) bool {
	sym := p.names[t.Name].sym
	return sym != nil && sym.Class == ast.Typedef
}

func (p *parser) startsType(t cpp.Token) bool {
	return p.names[t.Name].keyword >= kwVoid || p.isTypedef(t)
}

func (p *parser) startsDeclaration() bool { return p.keyword() >= kwTypedef || p.isTypedef(p.tok) }
