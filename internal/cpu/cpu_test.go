package cpu

import (
	"errors"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestTheEnvironmentChoosesTheTarget(t *testing.T) {
	for _, want := range target.Available() {
		t.Setenv("TREFOIL_TARGET", want.String())
		devices, err := Platform().Devices()
		if err != nil || !strings.HasSuffix(devices[0].Describe().Name, "("+want.String()+")") {
			t.Errorf("for %v: got %v, %v", want, devices, err)
		}
	}
	t.Setenv("TREFOIL_TARGET", "vax")
	if _, err := Platform().Devices(); !errors.Is(err, driver.DEVICE_NOT_FOUND) || !strings.Contains(err.Error(), "vax") {
		t.Errorf("for an unknown target: got %v", err)
	}
}
