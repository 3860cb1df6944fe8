package printf

import (
	"math"
	"strconv"
	"strings"
)

// field is a converted value before padding. Zeros go between its prefix and text.
type field struct {
	prefix, text string
	takesZeros   bool
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has('+'):
		return "+"
	case s.has(' '):
		return " "
	}
	return ""
}

// cased gives f in capitals if the verb is one.
func (s spec) cased(f field) field {
	if s.verb < 'a' {
		f.prefix, f.text = strings.ToUpper(f.prefix), strings.ToUpper(f.text)
	}
	return f
}

func (s spec) integer(bits uint64) field {
	f := field{takesZeros: s.precision == absent}
	unused := 64 - 8*s.size
	value, base := bits<<unused>>unused, 10
	switch s.verb {
	case 'd', 'i':
		signed := int64(bits<<unused) >> unused
		if f.prefix = s.sign(signed < 0); signed < 0 {
			value = -uint64(signed)
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.has('#') && value != 0 {
			f.prefix = "0x"
		}
	}
	if value != 0 || s.precision != 0 {
		f.text = strconv.FormatUint(value, base)
	}
	f.text = strings.Repeat("0", max(s.precision-len(f.text), 0)) + f.text
	if s.verb == 'o' && s.has('#') && !strings.HasPrefix(f.text, "0") {
		f.text = "0" + f.text
	}
	return s.cased(f)
}

func (s spec) float(x float64) field {
	switch {
	case math.IsNaN(x):
		// A NaN's sign differs between processors, so it is not shown.
		return s.cased(field{prefix: s.sign(false), text: "nan"})
	case math.IsInf(x, 0):
		return s.cased(field{prefix: s.sign(x < 0), text: "inf"})
	}
	f := field{prefix: s.sign(math.Signbit(x)), takesZeros: true}
	verb, precision := s.verb|0x20, s.precision
	if precision == absent && verb != 'a' {
		precision = 6
	}
	var mantissa, exponent string
	switch x = math.Abs(x); verb {
	case 'a':
		mantissa, exponent = cutBefore(strconv.FormatFloat(x, 'x', precision, 64)[2:], 'p')
		if f.prefix += "0x"; exponent[2] == '0' {
			exponent = exponent[:2] + exponent[3:] // C has no leading zero here
		}
	case 'g':
		mantissa, exponent = general(x, max(precision, 1))
		if !s.has('#') && strings.Contains(mantissa, ".") {
			mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
		}
	default:
		mantissa, exponent = cutBefore(strconv.FormatFloat(x, verb, precision, 64), 'e')
	}
	if s.has('#') && !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	f.text = mantissa + exponent
	return s.cased(f)
}

// general gives so many significant digits in the style that %g picks.
func general(x float64, significant int) (mantissa, exponent string) {
	mantissa, exponent = cutBefore(strconv.FormatFloat(x, 'e', significant-1, 64), 'e')
	if power, _ := strconv.Atoi(exponent[1:]); -4 <= power && power < significant {
		return strconv.FormatFloat(x, 'f', significant-1-power, 64), ""
	}
	return mantissa, exponent
}

func cutBefore(text string, letter byte) (before, from string) {
	if at := strings.IndexByte(text, letter); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}
