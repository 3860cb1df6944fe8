package workload

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Limits, far above real use, that keep every size clear of overflow.
const (
	maxCount    = 1 << 40
	maxLaunches = 1 << 24
	maxValue    = 1 << 16 // elements of an argument that is passed by value
)

var (
	headerLine = regexp.MustCompile(`^[\s\p{Zs}]*//[\s\p{Zs}]*@`)
	kernelLine = regexp.MustCompile(`//[\s\p{Zs}]*@kernel\b`)
	wordRegexp = regexp.MustCompile(`[^\s\p{Zs}]+`)
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// NamesKernel reports whether a source has a header's @kernel line, and so is meant as a workload.
func NamesKernel(source string) bool { return kernelLine.MatchString(source) }

// Parse reads the header lines of a source. The path is for messages.
func Parse(path, source string) (*Workload, error) {
	p := parser{w: &Workload{Path: path, Source: source, Launches: 1}, seen: map[string]word{}}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(strings.TrimPrefix(source, "\ufeff"))) {
		number++
		if prefix := headerLine.FindString(line); prefix != "" {
			p.line(strings.TrimRight(line, "\n"), number, len(prefix)-1)
		}
	}
	p.checkWhole()
	if p.err != nil {
		return nil, p.err
	}
	return p.w, nil
}

// A word is a piece of a header line, with its place.
type word struct {
	text         string
	line, column int
}

func (w word) cut(separator string) (before, after word, found bool) {
	left, right, found := strings.Cut(w.text, separator)
	return word{left, w.line, w.column}, word{right, w.line, w.column + len(left) + len(separator)}, found
}

// A parser keeps its first error and carries on with harmless values.
type parser struct {
	w     *Workload
	seen  map[string]word // the lines that may appear once
	words []word          // what is left of this line
	end   word            // just past this line
	err   error
}

func (p *parser) fail(at word, format string, args ...any) {
	if p.err == nil {
		p.err = &Error{p.w.Path, at.line, at.column, fmt.Sprintf(format, args...)}
	}
}

func (p *parser) next(what string) word {
	if len(p.words) == 0 {
		p.fail(p.end, "expected %s", what)
		return p.end
	}
	w := p.words[0]
	p.words = p.words[1:]
	return w
}

func (p *parser) line(text string, number, start int) {
	p.words, p.end = nil, word{"", number, len(text) + 1}
	for _, span := range wordRegexp.FindAllStringIndex(text[start:], -1) {
		w := word{text[start+span[0] : start+span[1]], number, start + span[0] + 1}
		if strings.HasPrefix(w.text, "//") {
			break
		}
		p.words = append(p.words, w)
	}
	key := p.next("a key")
	if first, ok := p.seen[key.text]; ok && key.text != "@arg" {
		p.fail(key, "%s was already given on line %d", key.text, first.line)
	}
	p.seen[key.text] = key
	switch key.text {
	case "@kernel":
		p.w.Kernel = p.next("the kernel's name").text
	case "@options":
		p.w.Options, p.words = strings.TrimSpace(text[start+len(key.text):]), nil
	case "@spirv":
		p.w.ModuleFile = p.path(p.next("a file of SPIR-V"))
	case "@global":
		p.w.Global = p.sizes()
	case "@local":
		p.w.Local = p.sizes()
	case "@launches":
		p.w.Launches = p.count(p.next("a number of launches"), maxLaunches)
	case "@arg":
		p.arg()
	default:
		p.fail(key, "unknown line %q: the lines are @kernel, @global, @local, @options, @spirv, @launches and @arg", key.text)
	}
	if len(p.words) > 0 {
		p.fail(p.words[0], "unexpected %q at the end of %s", p.words[0].text, key.text)
	}
}

func (p *parser) checkWhole() {
	for _, key := range []string{"@kernel", "@global"} {
		if _, ok := p.seen[key]; !ok {
			p.fail(word{"", 1, 1}, "the file has no \"// %s\" line to describe its launch", key)
		}
	}
	if p.w.Local != nil && len(p.w.Local) != len(p.w.Global) {
		p.fail(p.seen["@local"], "@local has %d sizes but @global has %d", len(p.w.Local), len(p.w.Global))
	}
}

func (p *parser) sizes() []int {
	sizes := []int{p.count(p.next("a size"), maxCount)}
	for len(sizes) < 3 && len(p.words) > 0 {
		sizes = append(sizes, p.count(p.next("a size"), maxCount))
	}
	return sizes
}

func (p *parser) arg() {
	name := p.next("the argument's name")
	a := Arg{Name: name.text, Line: name.line, Count: 1}
	a.Role = Role(p.choice("role", roleNames))
	a.Type = Type(p.choice("type", typeNames))
	switch a.Role {
	case Scalar:
		p.scalar(&a, p.next("a value"))
	case Value:
		a.Count = p.count(p.next("a number of elements"), maxValue)
	default:
		a.Count = p.count(p.next("a number of elements"), maxCount)
	}
	for len(p.words) > 0 {
		p.setting(&a, p.next("a setting"))
	}
	p.w.Args = append(p.w.Args, a)
}

func (p *parser) setting(a *Arg, w word) {
	key, value, found := w.cut("=")
	if !found {
		p.fail(w, "expected KEY=VALUE, not %q", w.text)
	}
	switch key.text {
	case "step":
		a.Step = p.number(value)
	case "tol":
		a.Tolerance = p.notNegative(value)
	case "outliers":
		a.Outliers = p.notNegative(value)
	case "image":
		a.ImageWidth = p.count(value, maxCount)
		if a.Type != Uchar && a.Type != Float {
			p.fail(key, "an image holds uchar or float, not %s", a.Type)
		}
		if a.Count%(4*a.ImageWidth) != 0 {
			p.fail(value, "%d elements are not whole rows of %d RGBA pixels", a.Count, a.ImageWidth)
		}
	case "file":
		a.File = p.path(value)
	case "fill":
		for more := true; more; {
			var item word
			item, value, more = value.cut(",")
			a.Fill = append(a.Fill, p.numberRange(item))
		}
	default:
		p.fail(key, "unknown key %q: the keys are fill, file, step, image, tol and outliers", key.text)
	}
	if !a.Role.IsMemory() && (a.Role != Scalar || key.text != "step") && (a.Role != Value || key.text != "file" && key.text != "fill") {
		p.fail(key, "%s does not apply to a %s argument", key.text, roleNames[a.Role])
	}
}

func (p *parser) path(w word) string {
	path, err := url.PathUnescape(w.text)
	if err != nil || !filepath.IsLocal(path) {
		p.fail(w, "%q is not a path within the workload's folder", w.text)
	}
	return path
}

func (p *parser) choice(what string, names []string) int {
	w := p.next("a " + what)
	i := slices.Index(names, w.text)
	if i < 0 {
		p.fail(w, "unknown %s %q: the %ss are %s", what, w.text, what, strings.Join(names, ", "))
	}
	return max(i, 0)
}
