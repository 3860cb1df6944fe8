package engine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/codecache"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func native(t *testing.T) Options {
	best := target.Available()[0]
	if best == target.Interp {
		t.Skip("this processor has no back end")
	}
	return Options{Target: best}
}

func TestVariantsAreCapped(t *testing.T) {
	k := load(t, build(t, preamble+"KERNEL(k) { out[I] = LID; }", ""), "k", native(t))
	for size := 1; size <= maxVariants+5; size++ {
		got, err := launch(t, k, randkernel.Case{Global: []int{size}, Local: []int{size}, Args: patternArgs([]int{size})})
		if err != nil || int(got[0][4*(size-1)]) != size-1 {
			t.Fatalf("a group of %d went wrong; error %v", size, err)
		}
	}
	if n := len(*k.variants.Load()); n != maxVariants {
		t.Errorf("%d variants are kept, not %d", n, maxVariants)
	}
}

func TestLargePrivateArrays(t *testing.T) {
	const source = `KERNEL(k) {
		uint a[WORDS];
		for (int j = 0; j < WORDS; j += 4099) a[j] = I + j;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[I] = a[n % 50 * 4099];
	}`
	c := randkernel.Case{Kernel: "k", Global: []int{40}, Local: []int{20}, Args: patternArgs([]int{40})}
	agrees(t, build(t, preamble+source, "-DWORDS=262144"), c, []Options{native(t)})
	_, err := launch(t, load(t, build(t, preamble+source, "-DWORDS=250000000"), "k", native(t)), c)
	if !errors.Is(err, ErrResources) {
		t.Errorf("a gigabyte for each item gave %v", err)
	}
}

func TestLargeKernelsComeFromTheCache(t *testing.T) {
	var body strings.Builder
	for i := range cacheFrom / 2 {
		fmt.Fprintf(&body, "x = x * x + %du;\n", i)
	}
	p := build(t, preamble+"uint kept[50]; KERNEL(k) { uint x = in[I] + kept[I]++;\n"+body.String()+"out[I] = x; }", "-cl-std=CL2.0")
	c := randkernel.Case{Kernel: "k", Global: []int{50}, Args: patternArgs([]int{50})}
	o := native(t)
	o.Cache = &codecache.Cache{Dir: testenv.TempDir(t), Limit: codecache.DefaultLimit}
	var variants [2]*Variant
	for i := range variants {
		k := load(t, p, "k", o)
		if _, err := launch(t, k, c); err != nil {
			t.Fatal(err)
		}
		variants[i] = (*k.variants.Load())[0]
	}
	if variants[0].buildTime != variants[1].buildTime {
		t.Error("the second load compiled the kernel again")
	}
	checked := o
	checked.Bounds = true
	agrees(t, p, c, []Options{o, checked})
	if entries, _ := os.ReadDir(o.Cache.Dir); len(entries) != 2 {
		t.Errorf("the cache has %d entries, not one with checks and one without", len(entries))
	}
}

func TestGroupsOfOneItemShareGangsUnlessTheyCooperate(t *testing.T) {
	const ids = `__attribute__((noinline)) uint ids(int d) { return get_group_id(d) * get_local_size(d) + 7 * get_local_id(d) + get_num_groups(d); }
		KERNEL(k) { out[I] = ids(0) + 1000 * get_group_id(1) + get_local_id(1); EXTRA; }`
	for _, test := range []struct {
		extra          string
		global, offset []int
		shared         bool
	}{
		{"", []int{301}, nil, true},
		{"", []int{3, 100}, nil, true},
		{"", []int{20}, nil, false},
		{"", []int{301}, []int{5}, false},
		{"atomic_inc(out+I)", []int{301}, nil, true},
		{"atomic_xchg(out+I,1)", []int{301}, nil, false},
		{"barrier(CLK_GLOBAL_MEM_FENCE)", []int{301}, nil, false},
	} {
		p := build(t, preamble+ids, "-DEXTRA="+test.extra)
		c := randkernel.Case{Kernel: "k", Global: test.global, Local: []int{1, 1}, Offset: test.offset, Args: patternArgs(test.global)}
		agrees(t, p, c, ways())
		k := load(t, p, "k", native(t))
		if _, err := launch(t, k, c); err != nil {
			t.Fatal(err)
		}
		if gang := (*k.variants.Load())[0].layout.Gang; (gang != [3]int{1, 1, 1}) != test.shared {
			t.Errorf("%+v runs in gangs of %v", test, gang)
		}
	}
}

func TestAFewLongItemsReachEveryWorker(t *testing.T) {
	p := build(t, preamble+"KERNEL(k) { uint x = in[I]; for (int j = 0; j < n; j++) x = x * x + j; out[I] = x; }", "")
	agrees(t, p, randkernel.Case{Kernel: "k", Global: []int{7}, Args: patternArgs([]int{7})}, ways())
	const workers = 12
	k, l := load(t, p, "k", native(t)), &abi.Launch{Dims: 1, Global: [3]uint64{2 * workers, 1, 1}}
	if _, err := k.Prepare(l, make([]byte, k.ArgBytes), workers); err != nil || l.Total != workers {
		t.Errorf("there are %d blocks for %d workers; error %v", l.Total, workers, err)
	}
}
