// Command answers prints, as a C header, what the core answers to the questions
// that loaders ask of every platform. With these the front can be listed without
// loading the core, and yet holds no fact of its own.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/trefoil-cl/trefoil/cmd/libtrefoil/face"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func main() {
	p := face.Platform(cpu.Settings{})
	var out bytes.Buffer
	fmt.Fprintln(&out, "static const struct platform_answer platform_answers[] = {")
	for param := uint32(driver.PLATFORM_PROFILE); param <= driver.PLATFORM_ICD_SUFFIX_KHR; param++ {
		value, err := p.Info(param)
		if err != nil {
			continue
		}
		encoded := make([]byte, 1<<16)
		size, err := core.Answer(value, driver.HostOf(encoded))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprintf(&out, "    {%#x, %d, \"", param, size)
		for _, b := range encoded[:size] {
			fmt.Fprintf(&out, `\%o`, b)
		}
		fmt.Fprintln(&out, `"},`)
	}
	fmt.Fprintln(&out, "};\n\nstatic const struct device_count device_counts[] = {")
	for _, types := range []uint64{
		driver.DEVICE_TYPE_DEFAULT, driver.DEVICE_TYPE_CPU, driver.DEVICE_TYPE_GPU,
		driver.DEVICE_TYPE_ACCELERATOR, driver.DEVICE_TYPE_CUSTOM, driver.DEVICE_TYPE_ALL,
	} {
		devices, err := p.DevicesOfType(types)
		fmt.Fprintf(&out, "    {%#x, %d, %d},\n", types, len(devices), int32(driver.CodeOf(err)))
	}
	fmt.Fprintln(&out, "};")
	if _, err := out.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
