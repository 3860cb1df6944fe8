package cl_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

const enableHalves = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"

func (r *rig) hasHalves() bool { return slices.Contains(r.Info().Extensions, "cl_khr_fp16") }

func TestHalves(t *testing.T) {
	r := open(t)
	if !r.hasHalves() {
		t.Skip("the device has no arithmetic on halves")
	}
	data := cl.Must(cl.Upload(r.Device, []cl.Half{cl.HalfOf(1.5), cl.HalfOf(float32(-0.1)), cl.HalfOf(1e5)}))
	k := r.kernel(enableHalves + "kernel void k(global half *p, half a, half b) { p[get_global_id(0)] = p[get_global_id(0)] * a + b; }")
	r.ok(errOf(r.q.Launch(k, cl.Global(3), data, 2.0, cl.HalfOf(0.25))))
	got := cl.Must(data.Download(background, r.q))
	if text, want := fmt.Sprint(got), "[3.25 0.050049 +Inf]"; text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}
