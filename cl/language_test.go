package cl_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
	"github.com/trefoil-cl/trefoil/internal/jit"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// onEachTarget runs a test of what only the built-in device promises.
func onEachTarget(t *testing.T, test func(r *rig, printed *bytes.Buffer)) {
	devicetest.NeedBuiltIn(t, "a choice of target")
	for _, each := range target.Available() {
		t.Run(each.String(), func(t *testing.T) {
			var printed bytes.Buffer
			dev := cl.Must(cl.Open(cl.Target(each.String()), cl.PrintTo(&printed)))
			defer dev.Close()
			test(&rig{t, dev, dev.Queue()}, &printed)
		})
	}
}

// gives launches a kernel whose first argument has an int for each item, and checks them.
func (r *rig) gives(k *cl.Kernel, items, group int, want func(i int32) int32, args ...any) {
	r.Helper()
	out, all := r.ints(make([]int32, items)...), make([]int32, items)
	for i := range all {
		all[i] = want(int32(i))
	}
	r.ok(r.q.Run(background, k, cl.Global(items).Local(group), append([]any{out}, args...)...))
	r.holds(out, all...)
}

var (
	integerTypes = []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"}
	widths       = []int{2, 3, 4, 8, 16}
)

func TestHabitsOfRealPrograms(t *testing.T) {
	dir := filepath.Join(testenv.TempDir(t), "my kernels")
	const header = "\xef\xbb\xbf// caf\xe9\r\n#define SUM(first, ...) \\\r\n add(first, __VA_ARGS__)\r\ninline int add(int a, int b) { return a + b; } // \x00"
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "my sums.h"), []byte(header), 0o644)); err != nil {
		t.Fatal(err)
	}
	onEachTarget(t, func(r *rig, _ *bytes.Buffer) {
		k := cl.Must(r.BuildKernel(`
			#define QUOTE(x) #x
			#define HEADER(name) QUOTE(name.h)
			#include HEADER(my sums)
			#pragma vendor tune(3)
			_Pragma("vendor ivdep")
			typedef struct __attribute__((packed, aligned(2))) { char tag; int value; } Odd;
			__attribute__((vendor_hint(1, "a"))) uint first(uint *p) { return *p; }
			kernel void k(global int *out) {
				int i = get_global_id(0), trips = 0;
				Odd odd[2] = {{1, i}, {2, TWICE(i)}};
				if (i & 1) goto inside;
				switch (i & 2) {
				case 0: for (; trips < 10; trips += 4) {
				inside: trips += 2;
				default: trips++;
				}}
				out[i] = SUM(({ int kept = odd[i & 1].value; first(&kept); }), 100 * trips + 10000 * sizeof odd);
			}`, cl.CompilerFlags(`-I "`+dir+`" -D "TWICE(x)=(2 * (x))"`)))
		r.gives(k, 70, 35, func(i int32) int32 { return i*(1+i&1) + 100*[]int32{14, 14, 12, 14}[i&3] + 120000 })
	})
}

func TestEachItemHasItsOwnCopyOfAStructArgument(t *testing.T) {
	type thing struct {
		Tag    int8
		Counts [5]int32
		Wide   int64
	}
	onEachTarget(t, func(r *rig, _ *bytes.Buffer) {
		for _, change := range []string{"t.counts[i % 5] += i", "bump(t.counts + i % 5, i)", "t = bumped(t, i)", "t.wide += i"} {
			k := r.kernel(`
				typedef struct { char tag; int counts[5]; long wide; } Thing;
				__attribute__((noinline)) void bump(int *p, int n) { *p += n; }
				__attribute__((noinline)) Thing bumped(Thing t, int n) { t.counts[n % 5] += n; return t; }
				kernel void k(global int *out, Thing t, int last) {
					int i = get_global_id(0);
					` + change + `;
					barrier(CLK_LOCAL_MEM_FENCE);
					bumped(t, 1);
					out[i] = t.tag + t.wide + last;
					for (int j = 0; j < 5; j++) out[i] += t.counts[j];
				}`)
			for range 2 {
				r.gives(k, 111, 37, func(i int32) int32 { return i + 1114 }, thing{-1, [5]int32{1, 2, 3, 4, 5}, 100}, 1000)
			}
		}
	})
}

func TestBarriersInNestedLoopsWithAnyGroupSize(t *testing.T) {
	onEachTarget(t, func(r *rig, _ *bytes.Buffer) {
		k := r.kernel(`kernel void k(global int *out, local int *ring, int stay, int rounds) {
			int at = get_local_id(0), x = at;
			if (at >= stay) return;
			for (int i = 0; i < rounds; i++)
				for (int j = 0; j <= i; j++)
					if ((i + j + get_group_id(0)) % 2) {
						ring[at] = x;
						barrier(CLK_LOCAL_MEM_FENCE);
						x = ring[(at + 1) % stay];
						barrier(CLK_LOCAL_MEM_FENCE);
					}
			out[get_global_id(0)] = x + 1;
		}`)
		for _, size := range []int32{1, 2, 3, 7, 8, 9, 31, 33, 64, 65, 257, 1021, 1024} {
			stay := size - size/3
			r.gives(k, 2*int(size), int(size), func(i int32) int32 {
				if i%size >= stay {
					return 0
				}
				return (i%size+[]int32{4, 6}[i/size])%stay + 1
			}, cl.Local[int32](size), stay, 4)
		}
	})
}

// The divisors are constant, uniform and varying. Only the results that OpenCL defines are looked at.
func TestNoIntegerDivisionTraps(t *testing.T) {
	onEachTarget(t, func(r *rig, _ *bytes.Buffer) {
		sink := cl.Must(cl.NewBuffer[cl.Raw](r.Device, 40*128))
		for _, name := range integerTypes {
			for _, width := range []string{"", "3", "16"} {
				k := cl.Must(r.BuildKernel(`kernel void k(global int *out, global void *sink, int zero) {
					int i = get_global_id(0);
					V least = (T)((T)1 << (8 * sizeof(T) - 1)), x = least ^ (T)(i / 20), none = (T)zero, mixed = (T)(i % 3 - 1);
					((global V *)sink)[i] = x / (T)0 ^ x % (T)0 ^ x / (T)-1 ^ x % (T)-1 ^ x / none ^ x % none ^ x / ~none ^ x % ~none ^
						least / none ^ least % ~none ^ (least ^ none) / ~none ^ x / mixed ^ x % mixed;
					V fine = (V)((T)(i + 50)) / (V)((T)(i % 4));
					out[i] = i % 4 ? *(T *)&fine : 0;
				}`, cl.CompilerFlags("-DT="+name+" -DV="+name+width)))
				r.gives(k, 40, 40, func(i int32) int32 { return (i + 50) / max(i%4, 1) * min(i%4, 1) }, sink, 0)
			}
		}
	})
}

func TestEveryVectorTypePrints(t *testing.T) {
	conversions := []string{"hhd", "hhu", "hd", "hu", "hld", "hlu", "ld", "lu", "hlg", "lg"}
	var body, want strings.Builder
	for i, name := range append(slices.Clone(integerTypes), "float", "double") {
		for _, width := range widths {
			lanes := make([]string, width)
			for lane := range lanes {
				if lanes[lane] = fmt.Sprint(100 + lane); name[0] != 'u' {
					lanes[lane] = "-" + lanes[lane]
				}
			}
			list := strings.Join(lanes, ",")
			fmt.Fprintf(&body, "printf(\"%%v%d%s\\n\", (%s%[1]d)(%[4]s) * (%[3]s)(get_global_id(0) / 17));\n", width, conversions[i], name, list)
			want.WriteString(list + "\n")
		}
	}
	onEachTarget(t, func(r *rig, printed *bytes.Buffer) {
		r.ok(r.q.Run(background, r.kernel("kernel void k() { if (get_global_id(0) != 17) return;\n"+body.String()+"}"), cl.Global(40)))
		if printed.String() != want.String() {
			r.Errorf("got\n%swant\n%s", printed, &want)
		}
	})
}

func TestPrintingBeforeAFaultIsDelivered(t *testing.T) {
	const source = `kernel void k(global int *p) { printf("before %d\n", 1); p[get_global_id(0)] = 1; printf("after\n"); }`
	onEachTarget(t, func(r *rig, printed *bytes.Buffer) {
		builds := [][]cl.BuildOption{nil}
		if jit.Contained {
			builds = append(builds, []cl.BuildOption{cl.NoBoundsChecks()})
		}
		for _, options := range builds {
			printed.Reset()
			r.fails(r.q.Run(background, cl.Must(r.BuildKernel(source, options...)), cl.Global(1), nil), cl.ErrFault, "")
			if printed.String() != "before 1\n" {
				r.Errorf("got %q", printed)
			}
		}
	})
}
