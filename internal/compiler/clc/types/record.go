package types

import "github.com/trefoil-cl/trefoil/internal/compiler/abi"

// Members is the definition of a struct or union, which its Types share.
type Members struct {
	Name    string // "struct tag", or a typedef's name if it has no tag
	Union   bool
	Defined bool
	Fields  []Field

	bytes     int64
	alignment int
	index     map[string]int
	layout    *abi.Layout
}

// Field is a member. One with no name is a struct or union whose own members show through.
type Field struct {
	Name   string
	Type   *Type
	Quals  Quals
	Align  int // from an attribute, or 0
	Packed bool
	Offset int64
}

// NewRecord declares a struct or union.
func NewRecord(name string, union bool) *Type {
	return &Type{Kind: Record, Members: &Members{Name: name, Union: union}}
}

// Placement is what attributes and pragmas say of a record's layout.
type Placement struct {
	Packed        bool
	Align         int // of the whole, or 0
	MaxFieldAlign int // which overrides a field's own attribute, or 0
}

// Define lays the fields out. It returns the name of a field that occurs twice, if any.
func (t *Type) Define(fields []Field, how Placement) (duplicate string) {
	t.Fields, t.Defined, t.alignment = fields, true, max(how.Align, 1)
	t.index = make(map[string]int, len(fields))
	enter := func(name string, i int) {
		if _, ok := t.index[name]; ok && (duplicate == "" || name < duplicate) {
			duplicate = name
		}
		t.index[name] = i
	}
	for i := range fields {
		f := &fields[i]
		align := max(f.Align, 1)
		if !how.Packed && !f.Packed {
			align = max(align, f.Type.Align())
		}
		if how.MaxFieldAlign != 0 {
			align = min(align, how.MaxFieldAlign)
		}
		if !t.Union {
			f.Offset = abi.RoundUp(t.bytes, int64(align))
		}
		t.bytes, t.alignment = max(t.bytes, f.Offset+f.Type.Size()), max(t.alignment, align)
		t.Depth = max(t.Depth, f.Type.Depth+1)
		if f.Name != "" {
			enter(f.Name, i)
			continue
		}
		for name := range f.Type.index {
			enter(name, i)
		}
	}
	t.bytes = abi.RoundUp(t.bytes, int64(t.alignment))
	return duplicate
}

// Find returns the number of the field that has the name, or of the unnamed one that holds it.
func (m *Members) Find(name string) (int, bool) {
	i, ok := m.index[name]
	return i, ok
}

// Layout describes t to the host. It is nil for a type with no size.
func (t *Type) Layout() *abi.Layout {
	if !t.IsComplete() && t.Kind != Array {
		return nil
	}
	if t.Kind == Record && t.layout != nil && t.layout.Align == t.Align() {
		return t.layout
	}
	l := &abi.Layout{Name: t.String(), Size: int(t.Size()), Align: t.Align()}
	switch {
	case t.IsVector():
		l.Elem, l.Len = Of(t.Kind).Layout(), t.Count()
	case t.Kind == Array:
		l.Elem, l.Len = t.Elem.Layout(), int(max(t.Len, 0))
	case t.Kind == Record:
		if l.Union = t.Union; t.layout != nil {
			l.Fields = t.layout.Fields
			break
		}
		for _, f := range t.Fields {
			l.Fields = append(l.Fields, abi.Field{Name: f.Name, Offset: int(f.Offset), Layout: f.Type.Layout()})
		}
		t.layout = l
	default:
		l.Scalar = t.Kind.Class()
	}
	return l
}

// Class is how the host reads a scalar of this kind.
func (k Kind) Class() abi.Scalar {
	switch {
	case k.IsFloat():
		return abi.Float
	case k.IsSigned():
		return abi.Signed
	case k >= Image:
		return abi.Address
	}
	return abi.Unsigned
}
