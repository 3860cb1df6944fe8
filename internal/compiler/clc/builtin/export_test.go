package builtin

import "strings"

// Form is one overload of a function that programs can call.
type Form struct {
	Name   string
	Params []Type
}

// Forms lists every overload.
func Forms() []Form {
	cache.Lock()
	defer cache.Unlock()
	var all []Form
	for at, e := range index().entries {
		if name := e.key(); at == 0 || name[0] == '=' || strings.HasPrefix(name, "__") {
			continue
		}
		d := index().definition(uint16(at))
		d.header.eachName(d.name, binding{}, func(b binding) {
			var name strings.Builder
			b.expand(&name, d.name)
			d.forms(&b, func() bool {
				f := Form{Name: name.String()}
				for i := range d.params {
					f.Params = append(f.Params, d.param(i, &b))
				}
				all = append(all, f)
				return true
			})
		})
	}
	return all
}

func (h *header) eachName(pattern string, b binding, f func(binding)) {
	_, rest, found := strings.Cut(pattern, "$")
	if !found {
		f(b)
		return
	}
	v := h.variable(rest[0])
	for i := range v.words {
		b.set(v.letter, &v.words[i])
		h.eachName(rest, b, f)
	}
}

// Forget drops the index and every instance, as at start-up.
func Forget() {
	cache.library, cache.byCall, cache.byName = nil, nil, nil
}

// Sources are the files that the index reads.
var Sources = sources
