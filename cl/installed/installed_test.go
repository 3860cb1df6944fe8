package installed_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/installed"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

var background = context.Background()

// open opens PoCL's device, unless the tests are on another installed one.
func open(t *testing.T) *cl.Device {
	if devicetest.BuiltIn() {
		devicetest.NeedPoCL(t)
		t.Setenv("TREFOIL_DEVICE", devicetest.PoCL)
	}
	dev := cl.Must(cl.Open())
	t.Cleanup(func() { dev.Close() })
	return dev
}

func check(err error) { cl.Must(0, err) }

func holds[T comparable](t *testing.T, b *cl.Buffer[T], q *cl.Queue, want ...T) {
	t.Helper()
	if got := cl.Must(b.Download(background, q)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:min(len(got), 16)], want[:min(len(want), 16)])
	}
}

func TestStagedTransfersKeepTheirPlaceAndBytes(t *testing.T) {
	dev := open(t)
	installed.StageEverywhere(t)
	for _, flags := range []cl.QueueFlags{0, cl.OutOfOrder} {
		for _, n := range []int{4095, 4096, 4097, 100_001} {
			want := make([]byte, n+5)
			for i := range want {
				want[i] = byte(i + i>>8)
			}
			q, b := cl.Must(dev.NewQueue(flags)), cl.Must(cl.Upload(dev, want))
			holds(t, b, q, want...)
			filled := cl.Must(b.Fill(q, 9))
			written := cl.Must(b.WriteAt(q.After(filled), want[:n], 3))
			part := make([]byte, n)
			read := cl.Must(b.ReadAt(q.After(written), part, 3))
			holds(t, b, q.After(read), slices.Concat([]byte{9, 9, 9}, want[:n], []byte{9, 9})...)
			if !slices.Equal(part, want[:n]) {
				t.Errorf("%d bytes read at an offset differ", n)
			}
		}
	}
}

func TestBrokenDriversAreExplainedAndLeaveTheRest(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has .icd files")
	}
	devicetest.NeedPoCL(t)
	vendors := t.TempDir()
	for name, text := range map[string]string{
		"absent.icd": "libabsent.so\n", "empty.icd": "", "other.icd": "libm.so.6", "own.icd": "/nowhere/libtrefoil.so", "notes.txt": "",
	} {
		check(os.WriteFile(filepath.Join(vendors, name), []byte(text), 0o600))
	}
	var libraries []string
	for _, path := range cl.Must(filepath.Glob(filepath.Join(cmp.Or(os.Getenv("OCL_ICD_VENDORS"), "/etc/OpenCL/vendors"), "pocl*.icd"))) {
		name := strings.TrimSpace(string(cl.Must(os.ReadFile(path))))
		libraries = append(libraries, name, name)
	}
	platforms, err := installed.LoadVendors(strings.Join(libraries, ":"), vendors)
	if len(platforms) != 1 || platforms[0].Describe().Name != devicetest.PoCL || err == nil {
		t.Fatalf("got %d platforms, and %v", len(platforms), err)
	}
	lines := strings.Split(err.Error(), "\n")
	for i, want := range []string{"absent.icd: libabsent.so", "empty.icd: it does not name", "other.icd: libm.so.6 is not an OpenCL driver"} {
		if len(lines) != 3 || !strings.Contains(lines[i], want) {
			t.Errorf("line %d of %q lacks %q", i, lines, want)
		}
	}
}

func TestChoosingAnInstalledDevice(t *testing.T) {
	want := open(t).Info()
	for _, choice := range []string{strconv.Itoa(want.Index), strings.ToUpper(want.Platform), strings.ToLower(want.Platform[1:])} {
		dev := cl.Must(cl.Open(cl.Choose(choice)))
		if dev.Close(); dev.Info().Index != want.Index {
			t.Errorf("%q chose %s", choice, dev.Info().Name)
		}
	}
	if _, err := cl.Open(cl.Sanitize()); !errors.Is(err, cl.ErrInvalid) {
		t.Errorf("the sanitizer gave %v", err)
	}
	devices, _ := cl.Devices()
	usual := cl.Must(cl.Open(cl.Choose("")))
	defer usual.Close()
	if gpu := slices.IndexFunc(devices, func(d cl.DeviceInfo) bool { return d.Type == cl.GPU }); usual.Info().Index != max(gpu, 0) {
		t.Errorf("the default is %s", usual.Info().Name)
	}
}

func TestArgumentsAreCheckedInSourceThatOnlyTheDriverTakes(t *testing.T) {
	dev := open(t)
	k := cl.Must(dev.BuildKernel("#ifndef __clang__\n#ifndef __NV_CL_C_VERSION\n#error not this compiler\n#endif\n#endif\n" +
		"typedef int T; kernel void k(global float4 *p, T n, float x) { *p = n * x; }"))
	b := cl.Must(cl.NewBuffer[float32](dev, 4))
	for _, args := range [][]any{{cl.Must(cl.NewBuffer[int32](dev, 4)), int32(2), 1.5}, {b, int32(2), int32(1)}} {
		if _, err := dev.Queue().Task(k, args...); !errors.Is(err, cl.ErrArgument) {
			t.Errorf("got %v", err)
		}
	}
	cl.Must(dev.Queue().Task(k, b, int32(2), 1.5))
	holds(t, b, dev.Queue(), 3, 3, 3, 3)
}

func TestALongRunOfEventsLandsWithoutAWait(t *testing.T) {
	dev := open(t)
	k := cl.Must(dev.BuildKernel("kernel void count(global int *p) { ++*p; }"))
	for _, flags := range []cl.QueueFlags{0, cl.OutOfOrder | cl.Profiling} {
		q, b := cl.Must(dev.NewQueue(flags)), cl.Must(cl.NewBuffer[int32](dev, 1))
		events := []cl.Event{cl.Must(q.Marker())}
		for i := range 1000 {
			events = append(events, cl.Must(q.After(events[i]).Task(k, b)))
		}
		check(q.After(events[1000]).Run(background, k, cl.Global(1), b))
		if i := slices.IndexFunc(events, func(e cl.Event) bool { return e.Status() != cl.Complete }); i >= 0 {
			t.Errorf("event %d is %v after Run", i, events[i].Status())
		}
		holds(t, b, dev.Queue(), 1001)
	}
}

func TestRawHandles(t *testing.T) {
	dev := open(t)
	c, q := cl.Must(installed.ContextOf(dev)), cl.Must(dev.NewQueue(cl.OutOfOrder))
	b, gate := cl.Must(cl.Upload(dev, []int32{1, 2, 3})), cl.Must(dev.NewUserEvent())
	filled := cl.Must(installed.Enqueue(q.After(gate), func(queue installed.Handle, memory []installed.Handle) error {
		pattern := int32(7)
		if code := installed.CallC(c, "clEnqueueFillBuffer", uintptr(queue), uintptr(memory[0]), uintptr(unsafe.Pointer(&pattern)), 4, 4, 8, 0, 0, 0); int32(code) != 0 {
			return driver.Code(code)
		}
		return nil
	}, b))
	exported := cl.Must(installed.ExportEvent(dev, filled))
	adopted := cl.Must(installed.AdoptEvent(dev, exported))
	installed.CallC(c, "clReleaseEvent", uintptr(exported))
	holds(t, b, q, 1, 2, 3)
	check(gate.Complete())
	check(adopted.Wait(background))

	second := cl.Must(installed.AdoptContext(c.Context, c.Device))
	defer second.Close()
	view := cl.Must(installed.AdoptBuffer[uint32](second, cl.Must(installed.MemoryOf(b))))
	_, uneven := installed.AdoptBuffer[uint64](second, cl.Must(installed.MemoryOf(b)))
	check(errors.Join(b.Close(), dev.Close()))
	holds(t, view, second.Queue(), 1, 7, 7)

	cpu := cl.Must(cl.Open(cl.Choose("0")))
	defer cpu.Close()
	_, closed := installed.MemoryOf(b)
	_, builtIn := installed.ContextOf(cpu)
	_, refused := installed.Enqueue(second.Queue(), func(installed.Handle, []installed.Handle) error { return os.ErrExist })
	_, null := installed.AdoptBuffer[byte](second, 0)
	for i, pair := range [][2]error{{closed, cl.ErrClosed}, {builtIn, installed.ErrBuiltIn}, {refused, os.ErrExist}, {null, cl.ErrInvalid}, {uneven, cl.ErrInvalid}} {
		if !errors.Is(pair[0], pair[1]) {
			t.Errorf("error %d is %v, want %v", i, pair[0], pair[1])
		}
	}
}

func TestRetainAndReleaseBalance(t *testing.T) {
	if os.Getenv("TREFOIL_TEST_ALONE") == "" { // other tests' objects would be released meanwhile
		open(t)
		alone := exec.Command(os.Args[0], "-test.run="+t.Name(), "-test.timeout=2m")
		alone.Env = append(os.Environ(), "TREFOIL_TEST_ALONE=1")
		if out, err := alone.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	var mu sync.Mutex
	balance := map[string]int{}
	installed.CountReferences(t, cl.Must(installed.ContextOf(open(t))), func(kind string, change int) {
		mu.Lock()
		defer mu.Unlock()
		balance[kind] += change
	})
	installed.StageEverywhere(t)
	useEverything(cl.Must(cl.Open()))
	for unbalanced := true; unbalanced; time.Sleep(time.Millisecond) { // the test's own time limit catches a leak
		runtime.GC()
		mu.Lock()
		counts := slices.Collect(maps.Values(balance))
		if len(counts) != 8 || slices.Min(counts) < 0 {
			t.Fatalf("the references are %v", balance)
		}
		unbalanced = slices.Max(counts) > 0
		mu.Unlock()
	}
}

// useEverything leaves all but the device to the collector.
func useEverything(dev *cl.Device) {
	defer dev.Close()
	k := cl.Must(dev.BuildKernel(`kernel void k(global int *p, image2d_t m, sampler_t s) { *p = read_imagef(m, s, (int2)0).x; }`))
	b := cl.Must(cl.Wrap(dev, make([]int32, 4096)))
	sub, q := cl.Must(b.Sub(0, 8)), cl.Must(dev.NewQueue())
	m := cl.Must(cl.NewImage[float32](dev, cl.Format{Order: cl.RGBA, Type: cl.Float32}, cl.Image2D(2, 2)))
	shared := cl.Must(cl.NewBuffer[int32](dev, 1, cl.Shared))
	launch := func(q *cl.Queue) error { _, err := q.Task(k, sub, m, cl.Sampler{}, cl.Reach(shared)); return err }
	recording := cl.Must(q.Record(func(q *cl.Queue) error { return errors.Join(launch(q), launch(q)) }))
	for _, flags := range []cl.QueueFlags{cl.Profiling, cl.OutOfOrder} {
		gate := cl.Must(dev.NewUserEvent())
		last := cl.Must(b.Write(q.After(gate), make([]int32, 4096)))
		check(q.SetFlags(flags, true))
		last = cl.Must(q.After(last).Replay(recording))
		last = cl.Must(q.After(last).Call(func(p []int32) { p[1]++ }, sub))
		last = cl.Must(b.CopyRect(dev.Queue().After(last), b, cl.Rect{Size: cl.Size(1), To: cl.Place{X: 1}}))
		check(errors.Join(recording.Replace(1, launch), last.OnStatus(cl.Complete, func(cl.Status, error) {}), gate.Complete(), last.Wait(background)))
	}
	cl.Must(q.Task(k, sub, m, cl.Sampler{}))
	check(launch(q.After(cl.Must(dev.NewUserEvent()))))
}
