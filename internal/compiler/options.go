package compiler

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
)

// Settings are the build options that matter after the front end.
type Settings struct {
	NoBoundsChecks bool // -trefoil-no-bounds-checks
	UniformGroups  bool // -cl-uniform-work-group-size
}

type options struct {
	clc.Options
	Settings
	quiet, strict        bool
	library, linkOptions bool
}

// CheckOptions reports whether Build would accept the options.
func CheckOptions(options string) error {
	_, err := parseOptions(options, false)
	return err
}

func parseOptions(text string, linking bool) (*options, error) {
	o := new(options)
	o.Version = 120
	list, err := SplitOptions(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	for _, option := range list {
		switch {
		case option.Flag == "-I":
			o.IncludeDirs = append(o.IncludeDirs, option.Operand)
		case option.Flag == "-D" || option.Flag == "-U":
			o.Macros = append(o.Macros, cpp.Definition{Text: option.Operand, Undefine: option.Flag == "-U"})
		case !o.setFlag(option.Flag, linking):
			return nil, fmt.Errorf("%w: unknown option %q", ErrOptions, option.Flag)
		}
	}
	if o.linkOptions && !o.library {
		return nil, fmt.Errorf("%w: -enable-link-options needs -create-library", ErrOptions)
	}
	return o, nil
}

// setFlag reports whether it knows the option. The linker takes the compiler's too: programs pass one string to both.
func (o *options) setFlag(word string, linking bool) bool {
	switch word {
	case "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CL3.1":
		o.Version = 100*int(word[10]-'0') + 10*int(word[12]-'0')
		o.Generic = o.Version >= 200
	case "-cl-single-precision-constant":
		o.SingleConsts = true
	case "-cl-fast-relaxed-math":
		o.FastMath, o.FiniteMath = true, true
	case "-cl-finite-math-only":
		o.FiniteMath = true
	case "-trefoil-no-bounds-checks":
		o.NoBoundsChecks = true
	case "-cl-uniform-work-group-size":
		o.UniformGroups = true
	case "-w":
		o.quiet = true
	case "-Werror":
		o.strict = true
	case "-create-library":
		o.library = true
		return linking
	case "-enable-link-options":
		o.linkOptions = true
		return linking
	case "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
		"-cl-denorms-are-zero", "-cl-strict-aliasing", "-cl-fp32-correctly-rounded-divide-sqrt",
		"-cl-no-subgroup-ifp", "-cl-kernel-arg-info", "-cl-opt-disable", "-g", "-O0", "-O1", "-O2", "-O3":
		// These ask for what always holds, allow what is never done, or change no result.
	default:
		return strings.HasPrefix(word, "-W")
	}
	return true
}

// Option is one build option. The operand of -I is a directory, and that of -D or -U
// is what would follow #define or #undef. Other flags have none.
type Option struct{ Flag, Operand string }

// SplitOptions reads build options, known or not.
func SplitOptions(text string) (list []Option, err error) {
	words, closed := splitWords(text)
	if !closed {
		return nil, errors.New("a quotation is not closed")
	}
	for i := 0; i < len(words); i++ {
		flag := words[i][:min(len(words[i]), 2)]
		if flag != "-D" && flag != "-U" && flag != "-I" {
			list = append(list, Option{Flag: words[i]})
			continue
		}
		operand := words[i][2:]
		if operand == "" {
			if i++; i == len(words) {
				return nil, fmt.Errorf("%s needs an argument", flag)
			}
			operand = words[i]
		}
		if flag == "-D" {
			name, body, given := strings.Cut(operand, "=")
			if !given {
				body = "1"
			}
			operand = name + " " + body
		}
		list = append(list, Option{flag, operand})
	}
	return list, nil
}

// splitWords cuts at white space outside quotes, and drops the quotes. Those within
// a macro's value stay, as in -DNAME="text", unless they are there to protect a space.
// A backslash escapes only a quote or a space, so that Windows paths survive.
func splitWords(text string) (words []string, closed bool) {
	var word []byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c <= ' ':
			if started {
				words, word = append(words, string(word)), word[:0]
			}
			started = false
			continue
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"' `, text[i+1]) >= 0:
			i++
			word = append(word, text[i])
		case c == '"' || c == '\'':
			end := closingQuote(text, i)
			if end < 0 {
				return nil, false
			}
			inner := text[i+1 : end]
			if strings.Contains(string(word), "=") && !strings.ContainsAny(inner, " \t\"") {
				inner = text[i : end+1]
			}
			word, i = append(word, strings.ReplaceAll(inner, `\"`, `"`)...), end
		default:
			word = append(word, c)
		}
		started = true
	}
	if started {
		words = append(words, string(word))
	}
	return words, true
}

func closingQuote(text string, open int) int {
	last := -1
	for i := open + 1; i < len(text); i++ {
		if text[i] == text[open] {
			if last = i; text[i-1] != '\\' {
				break
			}
		}
	}
	return last
}
