package cl_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

// scaleModule multiplies ints by specialisation constant 7, which is 3 unless it is set.
func scaleModule(t *testing.T, dev *cl.Device) []byte {
	module := cl.Must(os.ReadFile("../internal/compiler/spirv/testdata/scale.spv"))
	if _, err := dev.BuildSPIRV(module); err != nil && !slices.Contains(dev.Info().Extensions, "cl_khr_il_program") {
		if !strings.Contains(err.Error(), "does not take SPIR-V") {
			t.Fatal(err)
		}
		t.Skip("the driver does not take SPIR-V")
	}
	return module
}

func TestSPIRVIsSpecialised(t *testing.T) {
	r := open(t)
	module := scaleModule(t, r.Device)
	for want, options := range map[int32][]cl.BuildOption{
		6: nil, -10: {cl.Specialize(7, -5)}, 8: {cl.Specialize(7, int32(1)), cl.Specialize(7, uint32(4))},
	} {
		built := cl.Must(r.BuildSPIRV(module, options...))
		for _, p := range []*cl.Program{built, cl.Must(r.LoadBinary(cl.Must(built.Binary())))} {
			numbers, got := cl.Must(cl.NewBuffer[int32](r.Device, 1)), []int32{2}
			cl.Must(numbers.Write(r.q, got))
			cl.Must(r.q.Launch(cl.Must(p.Kernel("scale")), cl.Global(1), numbers))
			cl.Must(numbers.Read(r.q, got))
			if err := r.q.Finish(background); err != nil || got[0] != want {
				t.Errorf("got %d, want %d; error %v", got[0], want, err)
			}
		}
	}
}

func TestSPIRVIsCaptured(t *testing.T) {
	t.Setenv("TREFOIL_TRACE_CAPTURE", "scale")
	dev, path, _ := openTraced(t)
	k := cl.Must(cl.Must(dev.BuildSPIRV(scaleModule(t, dev), cl.Specialize(7, 5))).Kernel("scale"))
	cl.Must(dev.Queue().Launch(k, cl.Global(2), cl.Must(cl.Upload(dev, []int32{1, 2}))))
	if err := dev.Queue().Finish(background); err != nil {
		t.Fatal(err)
	}
	replay := cl.Must(cl.Must(workload.Load(path + ".scale.cl")).Prepare(dev))
	cl.Must(replay.Run(background))
	if got := cl.Must(replay.Read(0)).(workload.Numbers[int32]); got[0] != 5 || got[1] != 10 {
		t.Errorf("the replay gave %v, want [5 10]", got)
	}
}

func TestSPIRVIsChecked(t *testing.T) {
	r := open(t)
	module := scaleModule(t, r.Device)
	refused := func(want string) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
	refused("no specialisation constant 8")(r.BuildSPIRV(module, cl.Specialize(8, 1)))
	refused("float32 does not match")(r.BuildSPIRV(module, cl.Specialize(7, float32(1))))
	refused("cannot be true")(r.BuildSPIRV(module, cl.Specialize(7, true)))
	refused("not little-endian SPIR-V")(r.BuildSPIRV([]byte(addSource)))
	refused("at byte 0x14, in OpCapability")(r.BuildSPIRV(module[:24]))
	refused("is for BuildSPIRV")(r.Build(addSource, cl.Specialize(7, 1)))
	kernel := cl.Must(cl.Must(r.BuildSPIRV(module)).Kernel("scale"))
	refused("float32 does not match")(r.q.Launch(kernel, cl.Global(1), cl.Must(cl.NewBuffer[float32](r.Device, 1))))
}
