// Package cpu is the built-in device: the host's processors and memory behind
// package core's Backend. Package engine compiles and runs its launches.
package cpu

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/codecache"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// machine is what all platforms of a process share.
type machine struct {
	hardware
	pool    *sched.Pool
	memory  allocator
	workers workers
	passes  atomic.Uint32 // launches that were spread, of which every other runs backwards
}

var theMachine = sync.OnceValue(func() *machine {
	m := &machine{hardware: probe()}
	m.pool, m.memory.limit = sched.NewPool(m.processors), m.memoryBytes
	return m
})

// device implements core.Backend.
type device struct {
	*machine
	target  target.Target
	cache   *codecache.Cache
	perfMap io.Writer
}

// Settings are the values of the environment variables that choose a platform.
type Settings struct {
	Target string // TREFOIL_TARGET: a target's name, or empty for the fastest
	Cache  string // TREFOIL_CACHE
	Perf   bool   // TREFOIL_PERF=1: name generated code for the perf profiler
}

// Environment reads the settings by getenv.
func Environment(getenv func(string) string) Settings {
	return Settings{Target: getenv("TREFOIL_TARGET"), Cache: getenv("TREFOIL_CACHE"), Perf: getenv("TREFOIL_PERF") == "1"}
}

var platforms sync.Map // of Settings to *core.Platform

// PlatformFor returns the same platform for the same settings. If they are wrong, its Devices method says so.
func PlatformFor(s Settings) *core.Platform {
	p, ok := platforms.Load(s)
	if !ok {
		p, _ = platforms.LoadOrStore(s, newPlatform(s))
	}
	return p.(*core.Platform)
}

func newPlatform(s Settings) *core.Platform {
	t, err := target.Choose(s.Target)
	if err != nil {
		return core.BrokenPlatform(err)
	}
	m := theMachine()
	d := &device{machine: m, target: t, cache: codecache.Default(s.Cache)}
	if s.Perf {
		// perf looks nowhere else.
		if d.perfMap, err = os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return core.BrokenPlatform(fmt.Errorf("TREFOIL_PERF is set, but: %w", err))
		}
	}
	return core.NewPlatform(d, m.pool)
}

func (d *device) Describe() *core.Description {
	return &core.Description{
		Name:  fmt.Sprintf("%s (%s)", d.model, d.target),
		Model: d.model,
		Type:  driver.DEVICE_TYPE_CPU,
		Units: d.processors, Megahertz: d.megahertz,
		VectorBytes:  d.target.VectorBytes(),
		MaxGroupSize: engine.MaxGroupSize,
		Memory:       d.memoryBytes, LocalMemory: 1 << 20,
		CacheSize: d.cacheBytes, CacheLine: cacheLine,
		PrintBufferSize: printBufferSize,
		NanosPerByte:    nanosPerByte,
	}
}
