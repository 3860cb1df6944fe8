// Array times the plans of cl/array beside what people would use in their place.
// It is a module of its own, so that Trefoil's users do not depend on gonum.
//
//	go -C bench/array run . [-only REGEXP] [-cupy] [NAME=VENDORS_DIR...]
//
// Each NAME=VENDORS_DIR is a platform to run PyOpenCL on. $TREFOIL_DEVICE chooses Trefoil's device.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	_ "github.com/trefoil-cl/trefoil/cl/installed" // for GPUs
)

// median times at least 5 runs, and as many as start within the period, after warming up for a third of it.
func median(period time.Duration, run func()) time.Duration {
	sample := func(least int, period time.Duration) (times []time.Duration) {
		for start := time.Now(); len(times) < least || time.Since(start) < period; {
			before := time.Now()
			run()
			times = append(times, time.Since(before))
		}
		return times
	}
	sample(2, period/3)
	times := sample(5, period)
	slices.Sort(times)
	return times[len(times)/2]
}

type result struct {
	rival string
	time  time.Duration
}

func microseconds(d time.Duration) float64 { return 1e6 * d.Seconds() }

func printRow(name string, ours time.Duration, bytes int, rivals []result) {
	fmt.Printf("%-28s %11.1f µs", name, microseconds(ours))
	if bytes > 0 {
		fmt.Printf(" %7.1f GB/s", float64(bytes)/float64(ours))
	} else {
		fmt.Printf("%13s", "")
	}
	for _, r := range rivals {
		fmt.Printf("   %s %.1f µs (%.2f times)", r.rival, microseconds(r.time), float64(r.time)/float64(ours))
	}
	fmt.Println()
}

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "run the rows whose names match this `regexp`")
	period := flag.Duration("time", 300*time.Millisecond, "how long to time each side of a row")
	inGo := flag.Bool("go", true, "compare a CPU with slices.Sort and gonum")
	cupy := flag.Bool("cupy", false, "compare with CuPy")
	python := flag.String("python", "python3", "the `interpreter` that has PyOpenCL or CuPy")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	peers, err := pythonRivals(*python, *cupy, flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	dev, err := cl.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	info := dev.Info()
	fmt.Printf("%s, %d compute units\n", info.Name, info.ComputeUnits)

	for _, task := range tasks {
		for _, n := range task.sizes[info.Type] {
			name := fmt.Sprint(task.name, "/", n)
			if !chosen.MatchString(name) {
				continue
			}
			b := &bench{dev: dev, q: dev.Queue()}
			enqueue := task.plan(b, n)
			ours := median(*period, func() {
				if err := cl.Must(enqueue()).Wait(context.Background()); err != nil {
					log.Fatal(err)
				}
			})
			b.close()

			var rivals []result
			for _, r := range task.inGo {
				if !*inGo || info.Type != cl.CPU {
					break
				}
				if run := r.prepare(n); run != nil {
					rivals = append(rivals, result{r.name, median(*period, run)})
				}
			}
			for _, p := range peers {
				if !slices.Contains(task.inPython, p.library) {
					continue
				}
				taken, err := p.time(name, *period)
				if err != nil {
					log.Fatal(err)
				}
				rivals = append(rivals, result{p.name, taken})
			}
			printRow(name, ours, n*task.bytesMoved, rivals)
		}
	}
}
