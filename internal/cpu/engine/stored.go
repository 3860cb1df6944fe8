package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/cpu/codecache"
)

// cacheFrom is the size in instructions from which a kernel is dearer to compile than to look up on disk.
const cacheFrom = 200

// stored is a variant's machine code as the cache holds it.
type stored struct {
	Layout    spmd.Layout
	Bytes     []byte
	Frame     int
	Lines     []codegen.Line
	BuildTime time.Duration
}

// machineCode compiles a variant, or finds it in the cache.
func (v *Variant) machineCode() (stored, error) {
	k := v.kernel
	var s stored
	var name codecache.Key
	o := k.program.options
	cached := o.Cache != nil && k.size >= cacheFrom && codecache.Compiler() != ""
	if cached {
		name = sha256.Sum256(fmt.Append(nil, codecache.Compiler(), compiler.Tuning(o.Target), k.program.source.Hash(), k.index, o.Target, o.Bounds, v.key, v.bindings, v.choice))
		if data := o.Cache.Get(name); data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&s) == nil {
			return s, nil
		}
	}
	start := time.Now()
	generated, err := k.generate(v.job(), ir.Legal)
	if err != nil {
		return s, err
	}
	code := generated.Code
	s = stored{generated.Layout, code.Bytes, code.Frame, code.Lines, time.Since(start)}
	if data := new(bytes.Buffer); cached && gob.NewEncoder(data).Encode(s) == nil {
		o.Cache.Put(name, data.Bytes())
	}
	return s, nil
}
