package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// Overloads are ranked as in C++, which is what other OpenCL compilers do: the
// winner is no worse than any rival in each argument, and better in one. OpenCL's
// mixed forms, such as max(int4, int), are reached by widening the scalar.

// rank says how far an argument is from a parameter.
type rank uint8

const (
	exact rank = iota
	promoted
	converted
	widened
	convertedAndWidened
	otherPointee
	impossible
)

func rankOf(arg, param Type) rank {
	switch {
	case arg == param:
		return exact
	case arg.Space != param.Space:
		return impossible
	case arg.Space != 0:
		return otherPointee
	case arg.Lanes > 0 || !arg.Kind.IsNumber():
		return impossible
	case !param.Kind.IsNumber():
		if arg.Kind.IsInteger() && (param.Kind == types.Sampler || param.Kind == types.Event) {
			return converted
		}
		return impossible
	case param.Lanes > 0 && arg.Kind == param.Kind:
		return widened
	case param.Lanes > 0:
		return convertedAndWidened
	case arg.Kind.PromotesTo(param.Kind):
		return promoted
	}
	return converted
}

// candidate is a template with all its variables bound.
type candidate struct {
	*definition
	binding binding
	ranks   [maxParams]rank
}

// forms calls f with b completed in each way that gives d different parameters,
// until f returns false.
func (d *definition) forms(b *binding, f func() bool) {
	d.parseSignature()
	free := make([]*variable, 0, 4)
	for i := range d.header.variables {
		if v := &d.header.variables[i]; b[v.letter-'A'] == nil {
			if b.set(v.letter, &v.words[0]); d.uses(v.letter) {
				free = append(free, v)
			}
		}
	}
	var at [4]int
	for f() {
		i := 0
		for ; i < len(free); i++ {
			at[i] = (at[i] + 1) % len(free[i].words)
			if b.set(free[i].letter, &free[i].words[at[i]]); at[i] != 0 {
				break
			}
		}
		if i == len(free) {
			return
		}
	}
}

func noWorse(a, b *[maxParams]rank) bool {
	for i := range a {
		if a[i] > b[i] {
			return false
		}
	}
	return true
}

func choose(name string, args []Type) (*candidate, error) {
	// A winner has the least rank in every argument, and is alone in that.
	var (
		best   candidate
		least  [maxParams]rank
		rivals int
		counts []int
	)
	index().visit(name, func(d *definition, b *binding) {
		if d.parseSignature(); len(args) < len(d.params) || len(args) > len(d.params)+d.header.hints {
			counts = append(counts, len(d.params))
			return
		}
		if best.definition != nil && best.ranks == [maxParams]rank{} {
			return
		}
		d.forms(b, func() bool {
			var ranks [maxParams]rank
			for i, arg := range args {
				if ranks[i] = rankOf(arg, d.param(i, b)); ranks[i] == impossible {
					return true
				}
			}
			// A pointer to the wrong type is a last resort, however well the rest fits.
			if slices.Contains(ranks[:], otherPointee) {
				for i := range args {
					ranks[i] += impossible
				}
			}
			switch {
			case best.definition == nil, ranks != best.ranks && noWorse(&ranks, &least):
				best, least, rivals = candidate{d, *b, ranks}, ranks, 0
			case ranks == best.ranks:
				rivals++
			}
			for i := range args {
				least[i] = min(least[i], ranks[i])
			}
			return ranks != [maxParams]rank{}
		})
	})
	switch {
	case best.definition == nil:
		return nil, fmt.Errorf("no matching function for call to '%s(%s)'%s", name, spell(args), countHint(name, counts))
	case rivals > 0 || best.ranks != least:
		return nil, fmt.Errorf("call to '%s(%s)' is ambiguous; cast the arguments to the types meant", name, spell(args))
	}
	return &best, nil
}

// countHint says how many arguments name takes, if all its templates refused
// the call for the same count.
func countHint(name string, counts []int) string {
	templates := 0
	index().visit(name, func(d *definition, _ *binding) {
		if len(counts) > 0 && len(d.params) == counts[0] {
			templates++
		} else {
			counts = nil
		}
	})
	switch {
	case len(counts) == 0 || templates != len(counts):
		return ""
	case counts[0] == 1:
		return "; it takes 1 argument"
	}
	return fmt.Sprintf("; it takes %d arguments", counts[0])
}

func spell(types []Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
