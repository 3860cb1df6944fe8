package cpp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// lexer cuts one text into tokens.
type lexer struct {
	p         *preprocessor
	text      string
	at        int
	base      source.Pos // zero if the text is in no file
	midLine   bool
	directive bool // a newline reads as EOF
}

func (l *lexer) pos() source.Pos {
	if l.base == 0 {
		return 0
	}
	return l.base + source.Pos(l.at)
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c == '$' }

// skipSpace passes white space and comments.
func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch l.text[l.at] {
		case '\n':
			if l.directive {
				return
			}
			l.midLine = false
			l.at++
		case ' ', '\t', '\v', '\f', 0:
			l.at++
		case '/':
			if !l.skipComment() {
				return
			}
		case 0xc2, 0xef:
			// Pasted text brings no-break spaces, and joined files their byte-order marks.
			r, size := utf8.DecodeRuneInString(l.text[l.at:])
			if r != 0xa0 && r != 0xfeff {
				return
			}
			l.at += size
		default:
			return
		}
	}
}

func (l *lexer) skipComment() bool {
	switch l.peek(1) {
	case '/':
		if n := strings.IndexByte(l.text[l.at:], '\n'); n >= 0 {
			l.at += n
		} else {
			l.at = len(l.text)
		}
	case '*':
		n := strings.Index(l.text[l.at+2:], "*/")
		if n < 0 {
			l.p.Fatalf(l.pos(), "unterminated /* comment")
		}
		l.at += n + 4
	default:
		return false
	}
	return true
}

// skipLine moves to the newline that ends the current line, without making tokens.
func (l *lexer) skipLine() {
	for l.at < len(l.text) {
		switch l.text[l.at] {
		case '\n':
			return
		case '"', '\'':
			l.skipQuoted()
		case '/':
			if !l.skipComment() {
				l.at++
			}
		default:
			l.at++
		}
	}
}

// skipQuoted passes a quotation, and reports whether it is closed on its line.
func (l *lexer) skipQuoted() bool {
	quote := l.text[l.at]
	for l.at++; l.at < len(l.text) && l.text[l.at] != '\n'; l.at++ {
		if c := l.text[l.at]; c == quote {
			l.at++
			return true
		} else if c == '\\' && l.peek(1) != '\n' && l.at+1 < len(l.text) {
			l.at++
		}
	}
	return false
}

func (l *lexer) next() Token {
	before := l.at
	l.skipSpace()
	t := Token{Pos: l.pos()}
	start := l.at
	if start > before {
		t.flags = spaced
	}
	if start == len(l.text) || l.text[start] == '\n' {
		return t
	}
	if !l.midLine {
		t.flags |= firstOnLine
		l.midLine = true
	}
	switch c := l.text[start]; {
	case isLetter(c) || c >= utf8.RuneSelf:
		t.Kind = l.identifier()
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		t.Kind = Number
		l.skipNumber()
	case c == '"' || c == '\'':
		t.Kind = l.quotation()
	default:
		if t.Kind = l.punctuator(c); t.Kind != Stray {
			return t
		}
	}
	t.Name = l.p.intern(l.text[start:l.at])
	return t
}

func (l *lexer) quotation() Kind {
	quote := l.text[l.at]
	switch {
	case !l.skipQuoted():
		return Stray
	case quote == '"':
		return String
	}
	return Char
}

func (l *lexer) identifier() Kind {
	text, i := l.text, l.at
	for i < len(text) {
		if c := text[i]; isLetter(c) || isDigit(c) {
			i++
			continue
		} else if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !unicode.IsLetter(r) {
			if i == l.at {
				l.at += size
				return Stray
			}
			break
		}
		i += size
	}
	l.at = i
	return Ident
}

func (l *lexer) skipNumber() {
	for l.at++; l.at < len(l.text); l.at++ {
		c, before := l.text[l.at], l.text[l.at-1]|0x20
		exponentSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !isLetter(c) && !isDigit(c) && c != '.' && !exponentSign {
			return
		}
	}
}

var singles = [utf8.RuneSelf]Kind{
	'(': LParen, ')': RParen, '[': LBracket, ']': RBracket, '{': LBrace, '}': RBrace, '.': Dot, '~': Tilde,
	'!': Not, '?': Question, ':': Colon, ';': Semicolon, ',': Comma, '#': Hash, '*': Star, '/': Slash,
	'%': Percent, '+': Plus, '-': Minus, '&': Amp, '^': Caret, '|': Pipe, '<': Less, '>': Greater, '=': Assign,
}

func (l *lexer) punctuator(c byte) Kind {
	k := singles[c]
	l.at++
	if k == EOF {
		return Stray
	}
	if k <= RBrace {
		return k
	}
	if k == Dot && l.peek(0) == '.' && l.peek(1) == '.' {
		l.at += 2
		return Ellipsis
	}
	for {
		longer := extend(k, l.peek(0))
		if k == Hash && l.peek(0) == '%' && l.peek(1) == ':' {
			longer = HashHash
			l.at++
		}
		if longer == EOF {
			return k
		}
		k = longer
		l.at++
	}
}

// extend returns the punctuator that k and one more character make, or EOF.
func extend(k Kind, c byte) Kind {
	if c == '=' && k >= Star && k <= Pipe {
		return k - Star + StarAssign
	}
	type pair struct {
		k Kind
		c byte
	}
	if c >= utf8.RuneSelf || singles[c] <= RBrace {
		return EOF
	}
	switch (pair{k, c}) {
	case pair{Plus, '+'}:
		return Inc
	case pair{Minus, '-'}:
		return Dec
	case pair{Minus, '>'}:
		return Arrow
	case pair{Less, '<'}:
		return Shl
	case pair{Greater, '>'}:
		return Shr
	case pair{Less, '='}:
		return LessEq
	case pair{Greater, '='}:
		return GreaterEq
	case pair{Assign, '='}:
		return Eq
	case pair{Not, '='}:
		return NotEq
	case pair{Amp, '&'}:
		return AndAnd
	case pair{Pipe, '|'}:
		return OrOr
	case pair{Hash, '#'}:
		return HashHash
	case pair{Less, ':'}:
		return LBracket
	case pair{Colon, '>'}:
		return RBracket
	case pair{Less, '%'}:
		return LBrace
	case pair{Percent, '>'}:
		return RBrace
	case pair{Percent, ':'}:
		return Hash
	}
	return EOF
}

// rest appends the tokens up to the end of the directive or the text.
func (l *lexer) rest(tokens []Token) []Token {
	for t := l.next(); t.Kind != EOF; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}
