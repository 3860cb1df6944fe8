package cpp

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Integer is the meaning of an integer literal.
type Integer struct {
	Value          uint64
	Unsigned, Long bool // from the suffix
	Decimal        bool
}

// IsFloat reports whether a Number is meant as a floating literal.
func IsFloat(text string) bool {
	exponent := byte('e')
	if len(text) > 1 && text[1]|0x20 == 'x' {
		exponent = 'p'
	}
	for i := range len(text) {
		if text[i] == '.' || text[i]|0x20 == exponent {
			return true
		}
	}
	return false
}

// digitValue is 16 for anything but a hexadecimal digit.
func digitValue(c byte) uint64 {
	switch {
	case isDigit(c):
		return uint64(c - '0')
	case c|0x20-'a' < 6:
		return uint64(c|0x20-'a') + 10
	}
	return 16
}

// ParseInteger reads an integer literal.
func ParseInteger(text string) (n Integer, err error) {
	base, start := uint64(10), 0
	if text[0] == '0' {
		base = 8
		if len(text) > 2 && text[1]|0x20 == 'x' {
			base, start = 16, 2
		} else if len(text) > 2 && text[1]|0x20 == 'b' {
			base, start = 2, 2
		}
	}
	n.Decimal = base == 10
	i := start
	for ; i < len(text) && digitValue(text[i]) < base; i++ {
		high, low := bits.Mul64(n.Value, base)
		if n.Value = low + digitValue(text[i]); high != 0 || n.Value < low {
			return n, errors.New("integer literal is too large to be represented in any integer type")
		}
	}
	if i == len(text) {
		return n, nil
	}
	switch suffix := strings.ToLower(text[i:]); {
	case i > start && (suffix == "u" || suffix == "l" || suffix == "ll" || suffix == "ul" || suffix == "lu" || suffix == "ull" || suffix == "llu"):
		n.Unsigned, n.Long = strings.Contains(suffix, "u"), suffix != "u"
	case isDigit(text[i]):
		err = fmt.Errorf("invalid digit '%c' in integer constant", text[i])
	default:
		err = fmt.Errorf("invalid suffix '%s' on integer constant", text[i:])
	}
	return n, err
}

// ParseChar reads a character literal.
func ParseChar(text string) (int32, error) {
	var few [8]byte
	chars := Unquote(few[:0], text)
	switch len(chars) {
	case 0:
		return 0, errors.New("empty character constant")
	case 1:
		return int32(int8(chars[0])), nil
	}
	var n int32
	for _, c := range chars {
		n = n<<8 | int32(c)
	}
	return n, nil
}

// Unquote appends the bytes that a string or character literal stands for.
func Unquote(out []byte, text string) []byte {
	text = text[1 : len(text)-1]
	digits := func(base uint64, most int) (n uint64) {
		for ; most > 0 && text != "" && digitValue(text[0]) < base; most-- {
			n, text = n*base+digitValue(text[0]), text[1:]
		}
		return n
	}
	for text != "" {
		c := text[0]
		if text = text[1:]; c != '\\' || text == "" {
			out = append(out, c)
			continue
		}
		if c = text[0]; digitValue(c) < 8 {
			out = append(out, byte(digits(8, 3)))
			continue
		}
		switch text = text[1:]; c {
		case 'x':
			out = append(out, byte(digits(16, len(text))))
		case 'u':
			out = utf8.AppendRune(out, rune(digits(16, 4)))
		case 'U':
			out = utf8.AppendRune(out, rune(digits(16, 8)))
		default:
			if i := strings.IndexByte("abefnrtv", c); i >= 0 {
				c = "\a\b\x1b\f\n\r\t\v"[i]
			}
			out = append(out, c)
		}
	}
	return out
}
