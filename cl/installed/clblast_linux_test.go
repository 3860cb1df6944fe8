package installed_test

import (
	"fmt"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/installed"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestCLBlastJoinsTheGraph(t *testing.T) {
	dev := open(t)
	library, err := purego.Dlopen("libclblast.so.1", purego.RTLD_NOW)
	if err != nil {
		testenv.Missing(t, "CLBlast")
	}
	type handle = installed.Handle
	var saxpy func(n int, alpha float32, x handle, xOffset, xStep int, y handle, yOffset, yStep int, queue, event *handle) int32
	purego.RegisterLibFunc(&saxpy, library, "CLBlastSaxpy")

	q, gate := cl.Must(dev.NewQueue(cl.OutOfOrder)), cl.Must(dev.NewUserEvent())
	x, y := cl.Must(cl.NewBuffer[float32](dev, 3)), cl.Must(cl.Upload(dev, []float32{10, 20, 30}))
	written := cl.Must(x.Write(q.After(gate), []float32{1, 2, 3}))
	added := cl.Must(installed.Enqueue(q.After(written), func(queue handle, memory []handle) error {
		if status := saxpy(3, 2, memory[0], 0, 1, memory[1], 0, 1, &queue, nil); status != 0 {
			return fmt.Errorf("CLBlastSaxpy gave %d", status)
		}
		return nil
	}, x, y))
	check(x.Close()) // the command keeps it
	holds(t, y, q, 10, 20, 30)
	check(gate.Complete())
	holds(t, y, q.After(added), 12, 24, 36)
}
