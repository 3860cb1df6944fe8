package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// These benchmarks are the yardstick's groups of the same names, through package cl.

func openQueue(b *testing.B) (*cl.Device, *cl.Queue) {
	dev := cl.Must(cl.Open())
	b.Cleanup(func() { dev.Close() })
	return dev, dev.Queue().WithoutEvents()
}

type enqueue func() (cl.Event, error)

func roundTrips(b *testing.B, q *cl.Queue, command enqueue) {
	roundTrip := func() {
		cl.Must(command())
		if err := q.Finish(context.Background()); err != nil {
			b.Fatal(err)
		}
	}
	roundTrip()
	b.ReportAllocs()
	for b.Loop() {
		roundTrip()
	}
}

func BenchmarkCommand(b *testing.B) {
	const small, large, narrow = 0, 1, 2
	dev, q := openQueue(b)
	launched := cl.Must(dev.BuildKernel(`kernel void k(global uint *to, global const uint *from) { to[get_global_id(0)] = from[get_global_id(0)]; }`))
	task := cl.Must(dev.BuildKernel(`kernel void k(global uint *to, global const uint *from) { vstore16(vload16(0, from), 0, to); }`))
	ended := cl.Must(dev.Queue().Marker())
	for size, shape := range []struct {
		name                 string
		width, pitch, height int
	}{{"small", 4, 8, 4}, {"large", 2048, 2048, 2048}, {"narrow", 4, 16, 4096}} {
		all := slices.Repeat([]byte{1}, 4*shape.pitch*shape.height)
		host := all[:4*shape.width*shape.height]
		from, to := cl.Must(cl.Upload(dev, all)), cl.Must(cl.Upload(dev, all))
		fromWords, toWords := cl.Must(cl.Reinterpret[uint32](from)), cl.Must(cl.Reinterpret[uint32](to))
		wrappedFrom, wrappedTo := cl.Must(cl.Wrap(dev, host)), cl.Must(cl.Wrap(dev, slices.Clone(host)))
		format, plane := cl.Format{Order: cl.RGBA, Type: cl.Uint8}, cl.Image2D(shape.pitch, shape.height)
		fromImage, toImage := cl.Must(cl.UploadImage(dev, format, plane, all)), cl.Must(cl.UploadImage(dev, format, plane, all))
		box := cl.Box{Size: cl.Size(shape.width, shape.height)}
		block, pitched := cl.Size(4*shape.width, shape.height), cl.Place{RowPitch: 4 * shape.pitch}
		overwrite := func(m *cl.Mapping[byte], err error) (cl.Event, error) {
			if err := cl.Must(m, err).Ready.Wait(context.Background()); err != nil {
				return cl.Event{}, err
			}
			copy(m.Data, host)
			return m.Unmap(q)
		}
		copyNatively := func(to, from []byte) { copy(to, from[:len(host)]) }
		for _, c := range []struct {
			name    string
			last    int // of the sizes that it has
			command enqueue
		}{
			{"read_buffer", large, func() (cl.Event, error) { return from.Read(q, host) }},
			{"write_buffer", large, func() (cl.Event, error) { return to.Write(q, host) }},
			{"copy_buffer", large, func() (cl.Event, error) { return to.CopyAt(q, 0, from, 0, len(host)) }},
			{"fill_buffer", large, func() (cl.Event, error) { return toWords.FillAt(q, 0x04030201, 0, len(host)/4) }},
			{"map_buffer", large, func() (cl.Event, error) { return overwrite(to.MapAt(q, cl.MapOverwrite, 0, len(host))) }},
			{"map_wrapped", large, func() (cl.Event, error) { return overwrite(wrappedTo.Map(q, cl.MapOverwrite)) }},
			{"migrate", large, func() (cl.Event, error) { return q.Migrate(cl.ToDevice, to) }},
			{"read_rect", narrow, func() (cl.Event, error) { return from.ReadRect(q, host, cl.Rect{Size: block, From: pitched}) }},
			{"write_rect", narrow, func() (cl.Event, error) { return to.WriteRect(q, host, cl.Rect{Size: block, To: pitched}) }},
			{"copy_rect", narrow, func() (cl.Event, error) {
				return to.CopyRect(q, from, cl.Rect{Size: block, From: pitched, To: pitched})
			}},
			{"read_image", narrow, func() (cl.Event, error) { return fromImage.Read(q, host, box) }},
			{"write_image", narrow, func() (cl.Event, error) { return toImage.Write(q, host, box) }},
			{"copy_image", narrow, func() (cl.Event, error) { return toImage.Copy(q, 0, 0, 0, fromImage, box) }},
			{"fill_image", narrow, func() (cl.Event, error) { return toImage.Fill(q, [4]float64{1, 2, 3, 4}, box) }},
			{"map_image", narrow, func() (cl.Event, error) { return overwrite(toImage.Map(q, cl.MapOverwrite, box)) }},
			{"image_to_buffer", narrow, func() (cl.Event, error) { return fromImage.CopyToBuffer(q, to, 0, box) }},
			{"buffer_to_image", narrow, func() (cl.Event, error) { return toImage.CopyFromBuffer(q, from, 0, box) }},
			{"launch", large, func() (cl.Event, error) { return q.Launch(launched, cl.Global(len(host)/4), toWords, fromWords) }},
			{"task", small, func() (cl.Event, error) { return q.Task(task, toWords, fromWords) }},
			{"native", large, func() (cl.Event, error) {
				return q.Call(func(to, from []byte) { from[0]++; copyNatively(to, from) }, to, from)
			}},
			{"native_wrapped", large, func() (cl.Event, error) { return q.Call(copyNatively, wrappedTo, wrappedFrom) }},
			{"marker", small, q.Marker},
			{"barrier", small, q.Barrier},
			{"wait_for_events", small, func() (cl.Event, error) { return q.After(ended).Barrier() }},
		} {
			if size <= c.last {
				b.Run(shape.name+"/"+c.name, func(b *testing.B) { roundTrips(b, q, c.command) })
			}
		}
	}
}

func BenchmarkScale(b *testing.B) {
	dev, shared := openQueue(b)
	program := cl.Must(dev.Build(`kernel void count(global uint *v) { v[get_global_id(0)]++; }`))
	counter := func(q *cl.Queue, items int) enqueue {
		k, words := cl.Must(program.Kernel("count")), cl.Must(cl.NewBuffer[uint32](dev, items))
		return func() (cl.Event, error) { return q.Launch(k, cl.Global(items), words) }
	}
	for _, items := range []int{1, 1000, 100_000} {
		b.Run(fmt.Sprint("launch/", items), func(b *testing.B) { roundTrips(b, shared, counter(shared, items)) })
	}
	for _, name := range []string{"own_queues", "one_queue"} {
		for threads := 1; threads <= 16; threads *= 2 {
			b.Run(fmt.Sprint(name, "/", threads), func(b *testing.B) {
				var feeders sync.WaitGroup
				for range threads {
					q := shared
					if name == "own_queues" {
						q = cl.Must(dev.NewQueue()).WithoutEvents()
					}
					count := counter(q, 1)
					feeders.Go(func() {
						for range b.N / threads {
							cl.Must(count())
						}
						if err := q.Finish(context.Background()); err != nil {
							b.Error(err)
						}
					})
				}
				feeders.Wait()
			})
		}
	}
}
