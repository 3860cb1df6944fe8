package spirv

import (
	"cmp"
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
)

// marks are the decorations that have no operand, and the presence of others.
type marks uint16

const (
	packed marks = 1 << iota
	saturated
	noSignedWrap
	noUnsignedWrap
	byValue
	structResult
	restrict
	volatile
	readOnly
	isBuiltIn
	imported
	exported
	merged
)

// decorations are those of one id that matter here.
type decorations struct {
	marks
	builtIn, alignment, alignmentID uint32
	rounding, linkName              string
}

func (m marks) has(any marks) bool { return m&any != 0 }

var (
	decorationMarks = map[uint32]marks{
		decorationCPacked: packed, decorationSaturatedConversion: saturated,
		decorationNoSignedWrap: noSignedWrap, decorationNoUnsignedWrap: noUnsignedWrap,
		decorationRestrict: restrict, decorationVolatile: volatile, decorationNonWritable: readOnly,
	}
	parameterMarks = map[uint32]marks{parameterByVal: byValue, parameterSret: structResult, parameterNoAlias: restrict, parameterNoWrite: readOnly}
	linkageMarks   = []marks{linkageExport: exported, linkageImport: imported, linkageLinkOnceODR: exported | merged}
	roundings      = []string{roundRTE: "_rte", roundRTZ: "_rtz", roundRTP: "_rtp", roundRTN: "_rtn"}
)

// choice reads the number of one of the entries of a table.
func choice[T any](in *instruction, table []T, what string) T {
	i := in.word()
	if uint64(i) >= uint64(len(table)) {
		in.fail("%d is not %s", i, what)
	}
	return table[i]
}

func (r *reader) decorationsOf(id uint32) decorations {
	if d := r.decorations[id]; d != nil {
		return *d
	}
	return decorations{}
}

func (r *reader) decorate(id uint32, with decorations) {
	d := r.decorationsOf(id)
	r.decorations[id] = &decorations{d.marks | with.marks, cmp.Or(with.builtIn, d.builtIn), cmp.Or(with.alignment, d.alignment),
		cmp.Or(with.alignmentID, d.alignmentID), cmp.Or(with.rounding, d.rounding), cmp.Or(with.linkName, d.linkName)}
}

func (r *reader) annotate() {
	switch r.op {
	case opDecorate, opDecorateId:
		target := r.word()
		r.decorate(target, r.decoration())
	case opGroupDecorate:
		for group := r.decorationsOf(r.word()); r.more(); {
			r.decorate(r.word(), group)
		}
	}
}

func (r *reader) decoration() (d decorations) {
	switch kind := r.word(); kind {
	case decorationBuiltIn:
		d.marks, d.builtIn = isBuiltIn, r.word()
	case decorationAlignment:
		d.alignment = r.word()
	case decorationAlignmentId:
		d.alignmentID = r.word()
	case decorationFPRoundingMode:
		d.rounding = choice(&r.instruction, roundings, "a rounding mode")
	case decorationFuncParamAttr:
		d.marks = parameterMarks[r.word()]
	case decorationLinkageAttributes:
		d.linkName = r.text()
		d.marks = choice(&r.instruction, linkageMarks, "a type of linkage")
	default:
		d.marks = decorationMarks[kind]
	}
	return d
}

func (r *reader) checkAlignment(align uint64) int {
	if bits.OnesCount64(align) > 1 || align > parse.MaxAlignment {
		r.fail("the alignment %d is not a power of two up to %d", align, parse.MaxAlignment)
	}
	return int(align)
}

// symbol starts the symbol of the current instruction, with its name, linkage and alignment.
func (r *reader) symbol(class ast.Class) *ast.Symbol {
	d := r.decorationsOf(r.id)
	align := uint64(d.alignment)
	if d.alignmentID != 0 {
		align = r.constantOf(r.value(d.alignmentID).Node)
	}
	return &ast.Symbol{Name: r.nameOf(r.id), Class: class, Unit: r.unit, Pos: r.position(), Align: int32(r.checkAlignment(align)),
		Defined: !d.has(imported), Exported: d.has(imported | exported), Merged: d.has(merged)}
}
