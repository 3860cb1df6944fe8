package analysis

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A script writes a trace in which each command has a site of its own.
type script struct {
	*trace.Recorder
	path string
}

func newScript(t *testing.T) script {
	path := filepath.Join(testenv.TempDir(t), "t")
	r, err := trace.Start(path, true)
	if err != nil {
		t.Fatal(err)
	}
	return script{r, path}
}

func (s script) result(t *testing.T) *Result {
	r, err := Files([]string{s.path}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// randomProgram returns whether two commands conflict without an order, by keeping every ordering in a table.
func randomProgram(s script, random *rand.Rand) (races bool) {
	type command struct {
		id      trace.ID
		queue   int
		kind    uint32
		memory  int
		mode    trace.Mode
		follows uint64
	}
	var queues, buffers [3]*trace.Handle
	for i := range queues {
		queues[i] = s.Created(0, nil, trace.Object{Kind: trace.Queue, Flags: uint64(i % 2)})
		buffers[i] = s.Created(0, nil, trace.Object{Kind: trace.Buffer, Size: 4})
	}
	var all []command
	var known uint64
	for i := range 10 {
		c := command{queue: random.IntN(3), memory: random.IntN(3), mode: trace.Mode(random.IntN(2)), follows: known | 1<<i}
		c.kind = []uint32{0, 0, 0, 0, driver.COMMAND_MARKER, driver.COMMAND_BARRIER}[random.IntN(6)]
		e := trace.Enqueue{Command: trace.Command{Type: c.kind}}
		for _, other := range all {
			if random.IntN(4) == 0 {
				e.After, c.follows = append(e.After, other.id), c.follows|other.follows
			}
		}
		for _, other := range all {
			if other.queue == c.queue && (c.queue != 1 || other.kind == driver.COMMAND_BARRIER || c.kind != 0 && e.After == nil) {
				c.follows |= other.follows
			}
		}
		if c.kind == 0 {
			e.Touch(buffers[c.memory], c.mode, trace.Span(0, 4))
			for j, other := range all {
				races = races || other.kind == 0 && other.memory == c.memory && other.mode|c.mode == trace.Write && c.follows>>j&1 == 0
			}
		}
		s.Enqueued(queues[c.queue], &e)
		c.id = e.ID
		all = append(all, c)
		switch chosen := all[random.IntN(len(all))]; random.IntN(8) {
		case 0:
			s.Observe(chosen.id)
			known |= chosen.follows
		case 1:
			s.EndWait(trace.Waited{ID: s.BeginWait(trace.Wait{Queue: queues[chosen.queue].ID, All: true}), Met: true})
			for _, other := range all {
				if other.queue == chosen.queue {
					known |= other.follows
				}
			}
		}
	}
	return races
}

func TestRacesAgreeWithModel(t *testing.T) {
	count := map[bool]int{}
	for seed := range uint64(200) {
		s := newScript(t)
		want := randomProgram(s, rand.New(rand.NewPCG(seed, 0)))
		if got := len(s.result(t).Findings) > 0; got != want {
			t.Fatalf("seed %d: found a race: %t", seed, got)
		}
		count[want]++
	}
	if min(count[true], count[false]) < 30 {
		t.Errorf("the programs are too alike: %v", count)
	}
}

func TestCriticalPath(t *testing.T) {
	s := newScript(t)
	queue := s.Created(0, nil, trace.Object{Kind: trace.Queue, Flags: driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE})
	next := trace.ID(100)
	run := func(name string, length int64, after ...trace.ID) trace.ID {
		next++
		s.Put(&trace.Command{Call: trace.Call{Name: s.Name(name)}, ID: next, Queue: queue.ID, After: after})
		s.Put(&trace.Done{ID: next, Started: 1, Length: length})
		return next
	}
	const rounds = maxDepth + 10
	last := run("first", 7)
	for i := range int64(rounds) {
		last = run("join", 1, run("short", 2, last), run("long", 3+i%3, last))
	}
	s.Observe(last)
	run("after a wait", 5)
	r := s.result(t)
	var names []string
	for _, step := range r.Processes[0].Path {
		names = append(names, step.Name)
	}
	if long := r.Commands[0]; !slices.Equal(names, []string{"long", "join", "first", "after a wait"}) ||
		r.Processes[0].Path[0].Total != long.Total || long.Count != rounds || long.Median() != 4 || long.Worst != 5 {
		t.Errorf("the path has %q, and the longest command is %+v", names, long)
	}
}

func TestKernelUses(t *testing.T) {
	uses := kernelUses(`
		typedef struct { int a[9]; } S;
		global int *next(global int *p) { return p + 1; }
		kernel void k(global int *in, global int *called, global float *stored, global int *unused, global int *counter,
				global S *to, global S *from, write_only image2d_t image) {
			for (global int *p = in; *p; p++) *next(called) = p - in;
			vstore4((float4)N, atomic_inc(counter), stored);
			*to = *from;
		}`, "-DN=1")["k"]
	if want := []use{reads, writes, writes, 0, reads, writes, reads, writes}; !slices.Equal(uses, want) {
		t.Errorf("got %v, want %v", uses, want)
	}
}

// Whatever becomes of the records, the analysis ends with a result.
func TestDamage(t *testing.T) {
	s, random := newScript(t), rand.New(rand.NewPCG(3, 4))
	randomProgram(s, random)
	s.Exit()
	file, err := os.ReadFile(s.path)
	if err != nil {
		t.Fatal(err)
	}
	file = bytes.TrimRight(file, "\x00")
	first := bytes.IndexByte(file, '\n') + 1
	for range 1000 {
		damaged := slices.Clone(file)
		for range 3 {
			damaged[first+random.IntN(len(file)-first)] = byte(random.IntN(20))
		}
		if err := new(Result).add(bytes.NewReader(damaged), lineTables{}, Options{}); err != nil {
			t.Fatal(err)
		}
	}
}
