package opt_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// checkedLoop stores a counter at an index that it checks, and records the counter if that fails.
const checkedLoop = `func @f(%out ptr, %in ptr, %count i64) {
entry:
  %n = trunc i32 %count
  %minus = sub i32 1, %n
  %end = add i32 %n, END
  jump loop
loop:
  %i = phi i32 [entry START], [latch %j]
  %j = add i32 %i, STEP nsw
  %more = TEST bool TESTED, %end
  TOP
check:
  %scaled = mul i32 %i, STRIDE nsw
  %at = sext i64 %scaled
  %wide = add i64 %at, OFFSET
  %bytes = shl i64 %wide, 2
  %inside = ltu bool %bytes, LIMIT
  branch %inside, latch, failed
failed: cold
  %record = index ptr %out, 4000 scale=1
  store %record, %i align=4
  jump done
latch:
  %p = index ptr %out, %wide scale=4
  store %p, %i align=4
  BOTTOM
done:
  return
}`

// Limits are near the last index, so that a test before the loop that is off by one trip shows.
func TestChecksFailWhereTheyDid(t *testing.T) {
	versioned := 0
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		top, bottom := "branch %more, check, done", "jump loop"
		if r.IntN(2) == 0 {
			top, bottom = "jump check", "branch %more, loop, done"
		}
		m, err := ir.Parse(strings.NewReplacer("TOP", top, "BOTTOM", bottom,
			"TESTED", pick("%i", "%j"), "TEST", pick("lts", "les", "ltu", "leu"), "STRIDE", pick("1", "%n", "%minus"),
			"START", pick("0", "1", "-2"), "STEP", pick("1", "2", "3"), "END", pick("0", "3"),
			"OFFSET", fmt.Sprint(r.IntN(9)), "LIMIT", fmt.Sprint(1+4*r.IntN(16))).Replace(checkedLoop))
		if err != nil {
			t.Fatal(err)
		}
		optimise(t, m, opt.GangPasses, nil, fileCases()...)
		f := m.Funcs[0]
		if slices.ContainsFunc(ir.FindLoops(f, ir.Dominators(f)).Loops, func(l *ir.Loop) bool { return f.Blocks[l.Header].Cold }) {
			versioned++
		}
	}
	if versioned < 200 {
		t.Errorf("only %d loops of 400 lost their check", versioned)
	}
}
