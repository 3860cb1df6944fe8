// Package devicetest lets one suite of tests run on any device: the built-in one, or that of $TREFOIL_DEVICE.
package devicetest

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	_ "github.com/trefoil-cl/trefoil/cl/installed" // for the other devices
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

const (
	variable = "TREFOIL_DEVICE"
	builtIn  = "0"
	// PoCL is the choice of PoCL's device.
	PoCL = "Portable Computing Language"
)

// A machine's GPU is tested only on request.
func init() {
	if os.Getenv(variable) == "" {
		os.Setenv(variable, builtIn)
	}
}

// BuiltIn reports whether the tests are on the built-in device.
func BuiltIn() bool { return os.Getenv(variable) == builtIn }

// NeedBuiltIn skips a test of what no installed driver has.
func NeedBuiltIn(t testing.TB, feature string) {
	t.Helper()
	if !BuiltIn() {
		t.Skip("only the built-in device has " + feature)
	}
}

// NeedPoCL skips a test if PoCL is not installed.
func NeedPoCL(t testing.TB) {
	t.Helper()
	devices, _ := cl.Devices()
	if !slices.ContainsFunc(devices, func(d cl.DeviceInfo) bool { return d.Platform == PoCL }) {
		testenv.Missing(t, "PoCL")
	}
}

// RepeatOnPoCL runs the package's tests and examples again, in a process of their own.
func RepeatOnPoCL(t *testing.T) {
	if !BuiltIn() || testing.Short() {
		t.Skip("one device is enough for this run")
	}
	NeedPoCL(t)
	again := exec.Command(os.Args[0], "-test.timeout="+flag.Lookup("test.timeout").Value.String())
	again.Env = append(os.Environ(), variable+"="+PoCL)
	if out, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
