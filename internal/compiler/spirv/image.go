package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// extents lists what OpImageQuerySize gives for each type of image, and so its coordinates.
var extents = [...][]string{
	abi.Image1D: {"width"}, abi.Image1DBuffer: {"width"}, abi.Image1DArray: {"width", "array_size"},
	abi.Image2D: {"width", "height"}, abi.Image2DArray: {"width", "height", "array_size"}, abi.Image3D: {"width", "height", "depth"},
}

func (r *reader) image() *ast.Node {
	switch r.op {
	case opSampledImage:
		return r.construct(r.result(), []*ast.Node{r.imageOperand(), r.operandOf(types.Of(types.Sampler))})
	case opImage:
		image, _ := r.sampledImage()
		return image
	case opImageSampleExplicitLod:
		image, sampler := r.sampledImage()
		return r.transfer("read_image", r.result().Type, image, sampler, r.coordinate(image))
	case opImageRead:
		image := r.imageOperand()
		return r.transfer("read_image", r.result().Type, image, r.coordinate(image))
	case opImageWrite:
		image := r.imageOperand()
		at, texel := r.coordinate(image), r.operandIn(numbers)
		return r.transfer("write_image", texel.Type, image, at, texel)
	case opImageQueryFormat:
		return r.count(combineInt(ir.OpSub, r.library("get_image_channel_data_type", r.imageOperand()), int64(macro("CLK_SNORM_INT8"))))
	case opImageQueryOrder:
		return r.count(combineInt(ir.OpSub, r.library("get_image_channel_order", r.imageOperand()), int64(macro("CLK_R"))))
	case opImageQuerySize, opImageQuerySizeLod:
		image := r.imageOperand()
		names := extents[image.Type.Image]
		return tabulate(types.Vector(r.check(r.result().Type, integers).Kind, len(names)), func(i int) *ast.Node {
			return r.count(r.library("get_image_"+names[i], image))
		})
	}
	r.unsupported()
	return nil
}

func (r *reader) imageOperand() *ast.Node {
	x := r.operand().Node
	if x.Type.Kind != types.Image {
		r.fail("found %s where an image is needed", x.Type)
	}
	return x
}

func (r *reader) sampledImage() (image, sampler *ast.Node) {
	x := r.operand()
	if m := x.t.members; len(m) != 2 || m[0].Kind != types.Image || m[1].Kind != types.Sampler {
		r.fail("found %s where a sampled image is needed", x.Type)
	}
	field := func(i int) *ast.Node { return part(x.Node, x.t.members[i].Type, x.Type.Fields[i].Offset) }
	return field(0), field(1)
}

// coordinate reads a coordinate, which may have spare lanes, in the form that the library takes.
func (r *reader) coordinate(image *ast.Node) *ast.Node {
	x, needed := r.operandIn(numbers), len(extents[image.Type.Image])
	if x.Type.Count() < needed || x.Type.Kind == types.Bool {
		r.fail("a %s is not a coordinate in an %s", x.Type, image.Type)
	}
	if integers.has(x.Type.Kind) {
		x = resize(x, types.Int, true)
	}
	return tabulate(types.Vector(x.Type.Kind, pick(needed == 3, 4, needed)), func(i int) *ast.Node {
		return pick(i < needed, lane(x, min(i, needed-1)), constant(types.Of(x.Type.Kind), 0))
	})
}

// transfer reads or writes a texel. Unless an operand says so, integers are signed if the image's are.
func (r *reader) transfer(name string, texel *types.Type, args ...*ast.Node) *ast.Node {
	var operands uint32
	if r.more() {
		operands = r.word()
	}
	if operands&^(imageLod|imageSignExtend|imageZeroExtend|imageNontemporal) != 0 {
		r.fail("the image operands %#x are not supported", operands)
	}
	if texel.Kind.IsFloat() {
		return r.library(name+pick(texel.Kind == types.Half, "h", "f"), args...)
	}
	call := func(signed bool) *ast.Node {
		list := append([]*ast.Node(nil), args...)
		if r.op == opImageWrite {
			list[2] = signedIf(signed, list[2])
		}
		return r.library(name+pick(signed, "i", "ui"), list...)
	}
	if operands&(imageSignExtend|imageZeroExtend) != 0 {
		return call(operands&imageSignExtend != 0)
	}
	signed := combineInt(ir.OpLtU, r.library("get_image_channel_data_type", args[0]), int64(macro("CLK_UNSIGNED_INT8")))
	n := &ast.Node{Kind: ast.Cond, X: signed, Y: call(true), Z: call(false)}
	n.Type, n.Y.Cost = n.Y.Type, ast.Costly
	return n
}
