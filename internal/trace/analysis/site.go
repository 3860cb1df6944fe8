package analysis

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ianlancetaylor/demangle"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

// Site is a place in the program. Its line is looked up when it is first shown.
type Site struct {
	trace.Site
	lines lineTables
	text  string
}

func (s *Site) String() string {
	if s == nil {
		return "an unknown place"
	}
	if s.text != "" {
		return s.text
	}
	if s.File == "" {
		s.lines.open(s.Module, s.Modified).locate(&s.Site)
	}
	if s.text = fmt.Sprintf("%s:%d", s.File, s.Line); s.File == "" {
		s.text = fmt.Sprintf("%s+%#x", filepath.Base(s.Module), s.Address)
	}
	if s.Function != "" {
		s.text += " (" + s.Function + ")"
	}
	return s.text
}

// lineTables has what could be read of each module.
type lineTables map[moduleVersion]*module

type moduleVersion struct {
	path     string
	modified int64
}

type module struct {
	symbols []elf.Symbol
	debug   *dwarf.Data
}

// open gives an empty module for one that is missing, stripped, or has been rebuilt since the trace.
func (t lineTables) open(path string, modified int64) *module {
	key := moduleVersion{path, modified}
	if t[key] != nil {
		return t[key]
	}
	m := new(module)
	t[key] = m
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.ModTime().Unix() != modified {
		return m
	}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer file.Close()
	if m.symbols, err = file.Symbols(); err != nil {
		m.symbols, _ = file.DynamicSymbols()
	}
	m.debug, _ = file.DWARF()
	return m
}

func (m *module) locate(s *trace.Site) {
	call := s.Address - 1 // the return address may belong to the next line
	for _, symbol := range m.symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && call-symbol.Value < symbol.Size {
			s.Function = demangle.Filter(symbol.Name, demangle.NoParams, demangle.NoClones)
		}
	}
	if m.debug == nil {
		return
	}
	unit, err := m.debug.Reader().SeekPC(call)
	if err != nil {
		return
	}
	rows, err := m.debug.LineReader(unit)
	if err != nil || rows == nil {
		return
	}
	// LineReader.SeekPC takes the sequences to be in order, which those of optimised code are not.
	var row, next dwarf.LineEntry
	for row.EndSequence = true; rows.Next(&next) == nil; row = next {
		if !row.EndSequence && row.Address <= call && call < next.Address && row.File != nil {
			s.File, s.Line = row.File.Name, row.Line
			return
		}
	}
}
