package cpp

import "github.com/trefoil-cl/trefoil/internal/compiler/clc/source"

// Kind is the class of a token.
type Kind uint8

// The kinds. Those from Ident to Stray have a Name.
const (
	EOF Kind = iota // also ends a directive or a macro's argument
	Ident
	Number
	Char
	String
	Stray // a character or unclosed quotation that no other token takes

	Pragma // opens the tokens of a pragma that the parser acts on
	PragmaEnd
	parameter   // in a macro's body; Name is its number
	placemarker // an empty operand of ##

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	Dot
	Arrow
	Inc
	Dec
	Tilde
	Not
	Question
	Colon
	Semicolon
	Ellipsis
	Comma
	Hash
	HashHash

	Star // Star to Pipe are in the order of their assignments
	Slash
	Percent
	Plus
	Minus
	Shl
	Shr
	Amp
	Caret
	Pipe
	Less
	Greater
	LessEq
	GreaterEq
	Eq
	NotEq
	AndAnd
	OrOr

	Assign
	StarAssign
	SlashAssign
	PercentAssign
	PlusAssign
	MinusAssign
	ShlAssign
	ShrAssign
	AmpAssign
	CaretAssign
	PipeAssign
	numKinds
)

var spellings = [numKinds]string{
	Pragma: "#pragma", LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}",
	Dot: ".", Arrow: "->", Inc: "++", Dec: "--", Tilde: "~", Not: "!", Question: "?", Colon: ":",
	Semicolon: ";", Ellipsis: "...", Comma: ",", Hash: "#", HashHash: "##",
	Star: "*", Slash: "/", Percent: "%", Plus: "+", Minus: "-", Shl: "<<", Shr: ">>", Amp: "&", Caret: "^",
	Pipe: "|", Less: "<", Greater: ">", LessEq: "<=", GreaterEq: ">=", Eq: "==", NotEq: "!=", AndAnd: "&&",
	OrOr: "||", Assign: "=", StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=", PlusAssign: "+=",
	MinusAssign: "-=", ShlAssign: "<<=", ShrAssign: ">>=", AmpAssign: "&=", CaretAssign: "^=", PipeAssign: "|=",
}

// String spells a punctuator.
func (k Kind) String() string { return spellings[k] }

var precedences = [numKinds]uint8{
	OrOr: 1, AndAnd: 2, Pipe: 3, Caret: 4, Amp: 5, Eq: 6, NotEq: 6, Less: 7, Greater: 7, LessEq: 7, GreaterEq: 7,
	Shl: 8, Shr: 8, Plus: 9, Minus: 9, Star: 10, Slash: 10, Percent: 10,
}

// Precedence is higher for binary operators that bind more tightly, and 0 for other tokens.
func (k Kind) Precedence() int { return int(precedences[k]) }

// Operator returns the binary operator of a compound assignment.
func (k Kind) Operator() Kind { return k - StarAssign + Star }

// Name stands for a spelling, and indexes Output.Names. Zero is the empty spelling.
type Name int32

type tokenFlags uint8

const (
	spaced tokenFlags = 1 << iota // white space comes before it
	firstOnLine
	painted // names a macro, but is never to be expanded
)

// Token is a preprocessing token. One from a macro's body has the position of the macro's use.
type Token struct {
	Kind  Kind
	flags tokenFlags
	Name  Name
	Pos   source.Pos
}

// Output is a preprocessed translation unit.
type Output struct {
	Tokens []Token // the last is EOF
	Names  []string
	Files  *source.Set
}

// Spell returns a token's text.
func (o *Output) Spell(t Token) string {
	if t.Kind >= Ident && t.Kind <= Stray {
		return o.Names[t.Name]
	}
	return t.Kind.String()
}

// Join returns the text of several tokens, with a space wherever the source had some.
func (o *Output) Join(tokens []Token) string {
	var text []byte
	for i, t := range tokens {
		if i > 0 && t.flags&spaced != 0 {
			text = append(text, ' ')
		}
		text = append(text, o.Spell(t)...)
	}
	return string(text)
}
