package opt

import (
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxSpaceVersions bounds the versions of one function, and so the growth of the code.
const maxSpaceVersions = 6

// spaceVersion is a function, for arguments in some spaces.
type spaceVersion struct {
	original int64
	spaces   string
}

type separator struct {
	m         *ir.Module
	originals []int64 // by function
	counts    []int   // of versions, by original
	versions  map[spaceVersion]int64
}

// separateCallers gives calls whose pointers lie in different spaces functions
// of their own, and reports whether there were any. Each round goes one call deeper.
func separateCallers(m *ir.Module) bool {
	s := separator{m: m, counts: make([]int, len(m.Funcs)), versions: map[spaceVersion]int64{}}
	for fn := range m.Funcs {
		s.originals = append(s.originals, int64(fn))
	}
	for round := 0; round < maxSpaceRounds && len(m.Funcs) > 1 && s.redirect(findSpaces(m)); round++ {
	}
	if len(m.Funcs) == len(s.counts) {
		return false
	}
	m.Funcs = Extract(m, 0).Funcs // without the versions that have lost their callers
	return true
}

func (s *separator) redirect(flow *spaceFlow) (changed bool) {
	for fn, f := range s.m.Funcs {
		for _, block := range f.Blocks {
			for _, v := range block.Code {
				if f.Op(v) != ir.OpCall {
					continue
				}
				call := f.Inst(v)
				if callee, ok := s.version(spaceVersion{s.originals[call.Aux], flow.signature(fn, v)}); ok && callee != call.Aux {
					call.Aux, changed = callee, true
				}
			}
		}
	}
	return changed
}

func (s *separator) version(v spaceVersion) (fn int64, ok bool) {
	count := &s.counts[v.original]
	if fn, ok = s.versions[v]; ok || *count == maxSpaceVersions {
		return fn, ok
	}
	if fn = v.original; *count > 0 {
		f := s.m.Funcs[fn].Clone()
		f.Name += ".for" + strconv.Itoa(*count)
		fn, s.m.Funcs, s.originals = int64(len(s.m.Funcs)), append(s.m.Funcs, f), append(s.originals, fn)
	}
	*count++
	s.versions[v] = fn
	return fn, true
}

// signature lists the space of each argument of a call, or Generic if it has several.
func (s *spaceFlow) signature(fn int, call ir.Value) string {
	var spaces []byte
	for _, x := range s.m.Funcs[fn].Args(call) {
		space := ir.Generic
		if set := s.ofAccess(fn, x); set == set.First().Set() {
			space = set.First()
		}
		spaces = append(spaces, byte(space))
	}
	return string(spaces)
}
