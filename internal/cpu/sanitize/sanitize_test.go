package sanitize_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
)

const head = `#line 1 "head.cl"
#define G get_global_id(0)
#define L get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
constant char *constant names[] = {"one", "two"};
__attribute__((noinline)) void meet(void) { SYNC; }
kernel void k(global int *out, global int *in, local int *scratch) {
#line 1 "k.cl"
`

type rig struct {
	*testing.T
	*cl.Device
	out, in *cl.Buffer[int32]
}

func open(t *testing.T, printed io.Writer) *rig {
	t.Setenv("TREFOIL_CHECK", "all")
	dev := cl.Must(cl.Open(cl.Choose("0"), cl.PrintTo(printed)))
	t.Cleanup(func() { dev.Close() })
	return &rig{t, dev, cl.Must(cl.NewBuffer[int32](dev, 8)), cl.Must(cl.NewBuffer[int32](dev, 8, cl.ReadOnly))}
}

func (r *rig) run(ctx context.Context, body string) error {
	return r.launch(ctx, head+body+"}", cl.Global(8).Local(4), r.out, r.in, cl.Local[int32](4))
}

func (r *rig) launch(ctx context.Context, source string, items cl.Range, args ...any) error {
	q := cl.Must(r.NewQueue())
	return cl.Must(q.WithContext(ctx).Launch(cl.Must(r.BuildKernel(source, cl.CompilerFlags("-cl-std=CL3.0"))), items, args...)).Wait(context.Background())
}

func (r *rig) finds(err error, want ...string) {
	r.Helper()
	got, _ := errors.AsType[sanitize.Findings](err)
	if !slices.Equal(got, want) || (err != nil) != errors.Is(err, cl.ErrFault) || (err != nil) != (len(want) > 0) {
		r.Errorf("got %v\nwant\n%s", err, strings.Join(want, "\n"))
	}
}

func TestKernels(t *testing.T) {
	for _, file := range cl.Must(txtar.ParseFile("testdata/kernels.txtar")).Files {
		for _, target := range target.Available() {
			t.Run(file.Name+"/"+target.String(), func(t *testing.T) {
				t.Setenv("TREFOIL_TARGET", target.String())
				parts := strings.Split(strings.TrimSpace(string(file.Data)), "\n=> ")
				r := open(t, io.Discard)
				r.finds(r.run(t.Context(), parts[0]), parts[1:]...)
			})
		}
	}
}

func TestMappings(t *testing.T) {
	r := open(t, io.Discard)
	// The first is mapped by copying, and the second in place.
	for _, r.out = range []*cl.Buffer[int32]{r.out, cl.Must(cl.Wrap(r.Device, make([]int32, 8)))} {
		m := cl.Must(r.out.MapAt(r.Queue(), cl.MapRead, 5, 2))
		r.finds(m.Ready.Wait(t.Context()))
		r.finds(r.run(t.Context(), "if (G < 4) out[G] = out[G + 4];"))
		r.finds(r.run(t.Context(), "out[G] = 1;"), "k.cl:1: mapped memory in k: work-item (5) writes out at index 5, which the host has mapped")
		r.finds(cl.Must(m.Unmap(r.Queue())).Wait(t.Context()))
		r.finds(r.run(t.Context(), "out[G] = 1;"))

		r.finds(cl.Must(r.out.MapAt(r.Queue(), cl.MapWrite, 7, 1)).Ready.Wait(t.Context()))
		r.finds(r.run(t.Context(), "scratch[L] = out[G];"), "k.cl:1: mapped memory in k: work-item (7) reads out at index 7, which the host has mapped")
	}
}

func TestWriteOnlyBuffer(t *testing.T) {
	r := open(t, io.Discard)
	r.out = cl.Must(cl.NewBuffer[int32](r.Device, 8, cl.WriteOnly))
	r.finds(r.run(t.Context(), "out[G]++;"), "k.cl:1: forbidden read in k: work-item (0) reads out at index 0, which is write-only")
}

func TestArgumentsThatShareMemory(t *testing.T) {
	r := open(t, io.Discard)
	r.in = r.out
	r.finds(r.run(t.Context(), "if (in != out) out[8] = 1;"))
	r.out = cl.Must(cl.NewBuffer[int32](r.Device, 40))
	r.in = cl.Must(r.out.Sub(32, 8))
	r.finds(r.run(t.Context(), "if (G == 0) out[33] = 1; else out[G] = in[G];"),
		"k.cl:1: data race in k: work-item (1) reads in at index 1, and work-item (0) writes it at k.cl:1, with no barrier between")
}

func TestImagesAndIdsInTwoDimensions(t *testing.T) {
	r := open(t, io.Discard)
	image := cl.Must(cl.NewImage[int32](r.Device, cl.Format{Order: cl.R, Type: cl.Int32}, cl.Image2D(4, 4)))
	const source = `#line 1 "k.cl"
		kernel void k(write_only image2d_t image) {
			int x = get_global_id(0), y = get_global_id(1);
			write_imagei(image, (int2)(x, min(y, 2)), (int4)(y));
		}`
	r.finds(r.launch(t.Context(), source, cl.Global(4, 4).Local(2, 1), image),
		"k.cl:3: data race in k: work-item (0, 3) writes image at index 8, and work-item (0, 2) writes it at k.cl:3, in another work-group")
}

func TestPrinting(t *testing.T) {
	var printed strings.Builder
	r := open(t, &printed)
	r.finds(r.run(t.Context(), `if (L == 1) printf("%d %s %s\n", (int)G, "is", names[G / 4]);`))
	if want := "1 is one\n5 is two\n"; printed.String() != want {
		t.Errorf("printed %q, want %q", printed.String(), want)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := open(t, io.Discard).run(ctx, "for (;;) out[G]++;"); !errors.Is(err, cl.ErrCancelled) {
		t.Errorf("an endless kernel ended with %v", err)
	}
}

func TestCancellingCallsWithNoLoop(t *testing.T) {
	source := "void f0(global int *p) { ++*p; }\n"
	for i := range 50 {
		source += fmt.Sprintf("__attribute__((noinline)) void f%d(global int *p) { f%d(p); f%[2]d(p); }\n", i+1, i)
	}
	for _, target := range target.Available() {
		t.Setenv("TREFOIL_TARGET", target.String())
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		r := open(t, io.Discard)
		if err := r.launch(ctx, source+"kernel void k(global int *p) { f50(p); }", cl.Global(1), r.out); !errors.Is(err, cl.ErrCancelled) {
			t.Errorf("on %v it ended with %v", target, err)
		}
	}
}

func TestMisspeltSetting(t *testing.T) {
	t.Setenv("TREFOIL_CHECK", "al")
	if _, err := cl.Open(); !errors.Is(err, cl.ErrInvalid) {
		t.Errorf("Open gave %v", err)
	}
}

func TestSubGroupsAreNotOrderedAmongThemselves(t *testing.T) {
	r := open(t, io.Discard)
	body := "scratch[L] = 1;\nsub_group_barrier(CLK_LOCAL_MEM_FENCE);\nif (L == 19) out[0] = scratch[16] + scratch[15];}"
	r.finds(r.launch(t.Context(), head+body, cl.Global(20).Local(20), r.out, r.in, cl.Local[int32](20)),
		"k.cl:3: data race in k: work-item (19) reads scratch at index 15, and work-item (15) writes it at k.cl:1, with no barrier between")
}
