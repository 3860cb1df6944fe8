package builtin

import (
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// constant returns the text that ${name} stands for.
func (b *binding) constant(name string) string {
	if line, ok := index().text("=" + name); ok {
		_, text, _ := strings.Cut(line, " ")
		return text
	}
	if number, ok := contract(name); ok {
		return strconv.FormatInt(number, 10)
	}
	if text, ok := b.limit(name); ok {
		return text
	}
	if text, ok := Macro(name, math.MaxInt); ok {
		return text
	}
	panic("builtin: no constant " + name)
}

// contract gives the numbers that packages abi and ir fix.
func contract(name string) (int64, bool) {
	var image abi.Image
	for _, c := range [...]struct {
		name  string
		value int64
	}{
		{"launch_dims", abi.LaunchDims},
		{"launch_offset", abi.LaunchOffset},
		{"launch_global", abi.LaunchGlobal},
		{"launch_local", abi.LaunchLocal},
		{"launch_groups", abi.LaunchGroups},
		{"launch_sub_group", abi.LaunchSubGroup},
		{"image_address", int64(unsafe.Offsetof(image.Address))},
		{"image_row_pitch", int64(unsafe.Offsetof(image.RowPitch))},
		{"image_slice_pitch", int64(unsafe.Offsetof(image.SlicePitch))},
		{"image_width", int64(unsafe.Offsetof(image.Width))},
		{"image_height", int64(unsafe.Offsetof(image.Height))},
		{"image_depth", int64(unsafe.Offsetof(image.Depth))},
		{"image_format", abi.ImageFormat},
		{"address_mask", abi.SamplerAddressMask},
		{"global", int64(ir.Global)},
		{"local", int64(ir.Local)},
		{"fence_order", int64(ir.FenceOrder)},
		{"fence_implied", int64(ir.FenceImplied)},
	} {
		if c.name == name {
			return c.value, true
		}
	}
	for op := range ir.NumAtomicOps {
		if name == "atomic_"+op.String() {
			return int64(op), true
		}
	}
	return 0, false
}

// limit gives the lowest and highest integers that both of the types T and D hold.
func (b *binding) limit(name string) (string, bool) {
	if name != "lowest" && name != "highest" {
		return "", false
	}
	lowest, highest := int64(math.MinInt64), uint64(math.MaxUint64)
	for _, letter := range []byte("TD") {
		t := b.word(letter).Kind
		if !t.IsInteger() {
			continue
		}
		top := uint64(math.MaxUint64) >> (64 - 8*t.Size())
		if t.IsSigned() {
			lowest, highest = max(lowest, ^int64(top>>1)), min(highest, top>>1)
		} else {
			lowest, highest = 0, min(highest, top)
		}
	}
	if name == "highest" {
		return strconv.FormatUint(highest, 10) + "ul", true
	}
	return "(" + strconv.FormatInt(lowest+1, 10) + "l - 1)", true
}
