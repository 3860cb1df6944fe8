package installed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebitengine/purego"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/installed"
)

func Example() {
	dev, err := cl.Open(cl.Choose("gpu"))
	if err != nil {
		log.Fatal(err) // which names the devices that there are
	}
	defer dev.Close()
	fmt.Println(dev.Info().Name)
}

// CLBlast's y += 2x becomes one command of the queue.
func ExampleEnqueue() {
	dev := cl.Must(cl.Open(cl.Choose("gpu")))
	defer dev.Close()

	type handle = installed.Handle
	var saxpy func(n int, alpha float32, x handle, xOffset, xStep int, y handle, yOffset, yStep int, queue, event *handle) int32
	purego.RegisterLibFunc(&saxpy, cl.Must(purego.Dlopen("libclblast.so.1", purego.RTLD_NOW)), "CLBlastSaxpy")

	x, y := cl.Must(cl.Upload(dev, []float32{1, 2, 3})), cl.Must(cl.Upload(dev, []float32{10, 20, 30}))
	cl.Must(installed.Enqueue(dev.Queue(), func(queue handle, memory []handle) error {
		if status := saxpy(3, 2, memory[0], 0, 1, memory[1], 0, 1, &queue, nil); status != 0 {
			return fmt.Errorf("CLBlastSaxpy gave %d", status)
		}
		return nil
	}, x, y))
	fmt.Println(y.Download(context.Background(), dev.Queue()))
}
