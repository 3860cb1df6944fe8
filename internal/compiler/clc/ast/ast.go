// Package ast is a checked translation unit. Its trees are close to the IR:
// conversions are explicit, operators are IR operations, and scalar constants
// are folded. Nothing changes a tree once its unit has been parsed.
package ast

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Kind says what a Node is, and so which of its fields count.
type Kind uint8

// The kinds of node.
const (
	// These name an object, or a part of X. Using one as a value reads it.

	Var     Kind = iota // Sym
	Literal             // Sym, which is initialised here
	Deref               // *X
	Element             // X[Y], of an array or a pointer; Y has 64 bits
	Member              // at byte Bits of X
	Swizzle             // the lanes of X numbered by the nibbles of Bits
	Lane                // lane Y of X

	Const   // the scalar pattern Bits
	Address // &X
	Retype  // the bits of X as another C type, or nothing if that is void
	Op      // Op of X, Y and Z as far as they exist, with Aux Bits; a load or store is an atomic one
	Vector  // List joined
	Cond    // X ? Y : Z, where X is a bool; && and || too
	Expect  // the bool X, which is nearly always Bits
	Comma   // X, Y
	Assign  // X = Y
	Update  // X = Y, where Y may hold an Old
	Old     // the value of the innermost Update's X
	Call    // Sym(List)
	Printf  // List

	Init  // the Entry nodes in List, applied in order to zeros
	Entry // X, or zeros if it is nil, as the Type at byte Bits
	Text  // the bytes of Sym.Text

	Block    // List, and then the value X if this is a statement expression
	Declare  // Sym, which has an initialiser
	If       // if (X) Y else Z
	Loop     // for (; X; Z) Y, with the unrolling hint Bits
	Switch   // switch (X) Y; List holds the Range nodes in rising order, and Z is a Goto to the default
	Range    // values from X to Y go to label Bits
	Label    // number Bits, which a Goto names; X, if any, is the Const unrolling hint of the loop that it heads
	Case     // label number Bits, which only its Switch names
	Goto     // label Bits
	Break    //
	Continue //
	Return   // X
)

// Flags qualify a node.
type Flags uint8

// The flags. A node inherits the first two from its parts.
const (
	Runtime  Flags = 1 << iota // its value is not known when the program is linked
	Labelled                   // control can enter it from the side

	Lvalue
	LastFirst // the last operand of an Op is evaluated before the others
	NoWrap    // signed overflow is undefined
	NoCarry   // unsigned overflow is undefined
	Postfix   // an Update gives the old value; a Loop tests after its body
)

// Costly is the Cost of a node that must not be evaluated unless the program asks.
const Costly = 255

// Node is an expression or a statement. A statement's Type is nil.
type Node struct {
	Kind    Kind
	Op      ir.Op
	Flags   Flags
	Quals   types.Quals // of an lvalue
	Cost    uint8       // roughly, in instructions
	Height  uint16
	Pos     source.Pos
	Bits    uint64
	Type    *types.Type
	X, Y, Z *Node
	Sym     *Symbol
	List    []*Node
}

// Is reports whether n has any of the flags.
func (n *Node) Is(f Flags) bool { return n.Flags&f != 0 }

// Int is a Const's value, extended as its type says.
func (n *Node) Int() int64 {
	if n.Type.Kind.IsSigned() {
		return n.Type.IR().Kind().Signed(n.Bits)
	}
	return int64(n.Bits)
}

// Class says what a Symbol names.
type Class uint8

// The classes.
const (
	Automatic Class = iota // a parameter or a private variable
	Static                 // a variable in global, constant or local memory, or a string
	Func
	Typedef
	Enumerator
)

// Symbol is something that a declaration names.
type Symbol struct {
	Name      string
	Class     Class
	Quals     types.Quals
	Exported  bool // other units see it
	Defined   bool
	Merged    bool // several units may define it, and all use one of the definitions
	Addressed bool // a pointer to it, or into it, is made; a function is called
	Assigned  bool // it is written after its initialisation
	Pos       source.Pos
	Index     int32 // among its function's Automatic symbols
	Align     int32 // from an attribute, or 0
	Type      *types.Type
	Init      *Node
	Text      string // of a string literal
	Unit      *Unit  // nil in the library
	*Function
}

// Function is what only a Func symbol has.
type Function struct {
	Parameters   []*Symbol
	Body         *Node
	Locals       int
	Labels       []int // how many gotos name each
	Ordered      bool  // no goto passes a Declare on the way to a use
	Nodes        int
	Calls        []*Node // of functions outside the library
	Inlining     ir.Inlining
	Inline       bool // so several units may define it
	Overloadable bool
	Overload     *Symbol // the next function of this name
	Restates     *Symbol // the library function that it is, unless the program defines it
	Kernel       *abi.Signature
	// Linked, if set, is its type in other units, where what it writes through its first parameter is its result.
	Linked *types.Type
	// Load, in the declaration of a library function, returns its definition.
	Load   func() *Symbol
	Yields bool // this library function gives way to the program's own
}

// LinkName is the name that other units know the symbol by.
func (s *Symbol) LinkName() string {
	if s.Class == Func && s.Overloadable {
		return s.Name + ":" + s.Type.String()
	}
	return s.Name
}

// LinkType is the type that other units know the symbol by.
func (s *Symbol) LinkType() *types.Type {
	if s.Class == Func && s.Linked != nil {
		return s.Linked
	}
	return s.Type
}

// Unit is a translation unit.
type Unit struct {
	Definitions []*Symbol // at program scope, in order
	Files       *source.Set
}
