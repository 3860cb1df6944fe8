package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// loadVectorArguments makes a kernel take its vectors by address, as it does structs.
func loadVectorArguments(f *ir.Func) {
	for i, p := range f.Params {
		if t := f.Type(p); t.IsVector() {
			f.Params[i] = f.New(ir.OpParam, ir.TPtr, int64(i))
			load := f.New(ir.OpLoad, t, ir.Mem{Space: ir.Constant, Align: t.Kind().Size()}.Aux(), f.Params[i])
			f.Inst(load).Block = ir.Entry
			f.Blocks[ir.Entry].Code = slices.Insert(f.Blocks[ir.Entry].Code, 0, load)
			f.Replace(p, load)
		}
	}
}

// splitTriples removes loads and stores of three lanes, since gang form has only
// powers of two. Scalarising has left such vectors nowhere else but at calls.
func splitTriples(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		t := f.MovedType(v)
		if t.Lanes() != 3 {
			return false
		}
		p, m, flags, size := f.Arg(v, 0), f.Inst(v).Mem(), f.Inst(v).Flags, t.Kind().Size()
		m.Align = min(m.Align, size)
		var lanes [3]ir.Value
		for i := range lanes {
			address := b.Offset(p, int64(i*size))
			if f.Op(v) == ir.OpStore {
				b.Raw(ir.OpStore, ir.TVoid, m.Aux(), flags, address, b.Extract(f.Arg(v, 1), i))
			} else {
				lanes[i] = b.Raw(ir.OpLoad, t.Elem(), m.Aux(), flags, address)
			}
		}
		if f.Op(v) == ir.OpLoad {
			f.Replace(v, b.Vector(lanes[:]...))
		}
		return true
	})
}

// passVectorsInMemory passes the vector parameters and results of functions through private memory, lane by
// lane, so that calls deal in scalars alone. No function is recursive, so fixed places serve.
func (k *kernel) passVectorsInMemory() {
	funcs := k.module.Funcs
	places := make([][]int64, len(funcs)) // for each parameter, and then the result
	for i, f := range funcs[1:] {
		for _, t := range append(paramTypes(f), f.Result) {
			var place int64
			if t.IsVector() {
				place = k.reservePrivate(storedSize(t), 8)
			}
			places[i+1] = append(places[i+1], place)
		}
	}
	if len(funcs) == 1 {
		return
	}
	for i, f := range funcs {
		own := places[i]
		loadParams := i > 0
		f.Rewrite(func(b *ir.Builder, v ir.Value) bool {
			if loadParams {
				loadParams = false
				for j, p := range f.Params {
					if own[j] != 0 {
						f.Replace(p, fetchLanes(b, f.Type(p), own[j]))
						f.Params[j] = f.New(ir.OpParam, ir.TI32, int64(j))
					}
				}
			}
			switch f.Op(v) {
			case ir.OpReturn:
				if f.Result.IsVector() {
					keepLanes(b, own[len(own)-1], f.Find(f.Arg(v, 0)))
					f.SetArgs(v)
				}
			case ir.OpCall:
				return callWithScalars(b, v, places[f.Inst(v).Aux])
			}
			return false
		})
		if f.Result.IsVector() {
			f.Result = ir.TVoid
		}
	}
}

func callWithScalars(b *ir.Builder, call ir.Value, places []int64) bool {
	for i, place := range places[:len(places)-1] {
		if place != 0 {
			keepLanes(b, place, b.Find(b.Arg(call, i)))
			zero := b.Int(ir.TI32, 0)
			b.Args(call)[i] = zero
		}
	}
	in := *b.Inst(call)
	if !in.Type.IsVector() {
		return false
	}
	b.Raw(ir.OpCall, ir.TVoid, in.Aux, in.Flags, b.Args(call)...)
	b.Replace(call, fetchLanes(b, in.Type, places[len(places)-1]))
	return true
}

func paramTypes(f *ir.Func) []ir.Type {
	types := make([]ir.Type, len(f.Params))
	for i, p := range f.Params {
		types[i] = f.Type(p)
	}
	return types
}

// keepLanes stores each lane of x as an element of private memory, and returns the stores.
func keepLanes(b *ir.Builder, offset int64, x ir.Value) []ir.Value {
	stores := make([]ir.Value, b.Type(x).Lanes())
	for i := range stores {
		stores[i] = keep(b, b.Int(ir.TPtr, offset+int64(i)*storedSize(b.Type(x).Elem())), b.Extract(x, i), ir.Private)
	}
	return stores
}

// fetchLanes loads what keepLanes stored.
func fetchLanes(b *ir.Builder, t ir.Type, offset int64) ir.Value {
	lanes := make([]ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = fetch(b, t.Elem(), b.Int(ir.TPtr, offset+int64(i)*storedSize(t.Elem())), ir.Private)
	}
	return b.Vector(lanes...)
}
