package trace

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// version1 is what testdata/version1.trace holds. That file never changes.
var version1 = []Record{
	&Process{7, "host", []string{"program", "-v"}, -1, 1_700_000_000e9, true},
	&Name{"clFinish"},
	&Site{"main", "a.c", 3, "/bin/program", 0x1234, 99},
	&Call{1, 2, 3, 400, 500, -30},
	&Object{2, Buffer, 1, 3, 4, 64, 128, "text"},
	&Reference{2, 1, -1, false},
	&Forget{2},
	&Build{Call{Name: 1}, 4, "-DN=1"},
	&Command{Call{Site: 1}, 5, 6, 0x11f0, []ID{0, 3}, []Access{{2, Write, Area{1, 2, 3, 4, 5, 6}}, {Memory: 3, Mode: Argument + 1}}, 30, 7, []uint64{64, 2}, []uint64{8, 1}},
	&Done{5, -5, 1 << 60, 1<<60 + 1, 2},
	&Wait{Call{Thread: 1}, 8, []ID{5}, 6, true},
	&Waited{8, 9, true},
	&Observed{5},
	&Signal{3},
	&Exit{},
	&Note{"note", true},
	&Properties{6, 1},
}

func collect(file []byte) (records []Record, err error) {
	for r, err := range Records(bytes.NewReader(file)) {
		if err != nil {
			return records, err
		}
		records = append(records, r)
	}
	return records, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, records []Record) []byte {
	file := must(create(filepath.Join(t.TempDir(), "t")))
	defer file.Close()
	w := must(newWriter(file))
	for _, r := range records {
		w.put(r)
	}
	return must(os.ReadFile(file.Name()))[:w.out.end]
}

func TestVersion1(t *testing.T) {
	file := must(os.ReadFile("testdata/version1.trace"))
	if got := must(collect(file)); !reflect.DeepEqual(got, version1) {
		t.Errorf("read %+v", got)
	}
	// A later writer may add tags and fields.
	later := append(slices.Clip(file), 200, 1, 0, 7, 2, 9, 9)
	if got := must(collect(later)); len(got) != len(version1)+1 || *got[len(version1)].(*Forget) != (Forget{9}) {
		t.Errorf("read %+v", got)
	}
	if _, err := collect([]byte("trefoil trace 2\n")); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later version gave %v", err)
	}
	if _, err := collect(bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))); !errors.Is(err, ErrNotTrace) {
		t.Errorf("one that was copied as text gave %v", err)
	}
	for n := len(firstLine); n < len(file); n++ {
		got, err := collect(file[:n])
		if err != nil && !errors.Is(err, ErrDamaged) || len(got) > 0 && !reflect.DeepEqual(got, version1[:len(got)]) {
			t.Fatalf("cut at %d: %v, %+v", n, err, got)
		}
	}
}

func TestRecordsCrossWindows(t *testing.T) {
	records := slices.Concat(slices.Repeat(version1, 500), []Record{&Note{Text: strings.Repeat("x", 3<<20)}, &Reference{Enqueued: true}}, version1)
	if got := must(collect(written(t, records))); !reflect.DeepEqual(got, records) {
		t.Errorf("read %d records of %d, or other ones", len(got), len(records))
	}
}

func TestOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() (Area, map[uint64]bool) {
		region := [3]uint64{1 + random.Uint64N(3), 1 + random.Uint64N(3), 1 + random.Uint64N(3)}
		row := region[0] + random.Uint64N(6)
		a, held := Box([3]uint64{random.Uint64N(30)}, region, row, row*region[1]+random.Uint64N(9)), map[uint64]bool{}
		for i := range a.Count() {
			held[a.Offset+i%a.Width+i/a.Width%a.Rows*a.RowPitch+i/a.Width/a.Rows*a.SlicePitch] = true
		}
		return a, held
	}
	for range 5000 {
		a, inA := pick()
		b, inB := pick()
		shared := 0
		for at := range inB {
			if inA[at] {
				shared++
			}
		}
		if a.Overlaps(b) != (shared > 0) || a.Covers(b) && shared != len(inB) {
			t.Fatalf("%+v and %+v share %d bytes", a, b, shared)
		}
	}
}

type countedTicket struct{ held *int }

func (countedTicket) Status() int32 { return driver.COMPLETE }

func (c countedTicket) Redeem(int32, bool) (int32, driver.Profile) {
	*c.held--
	return driver.COMPLETE, driver.Profile{}
}

func TestMemoryIsBounded(t *testing.T) {
	r := must(Start(filepath.Join(t.TempDir(), "t"), false))
	defer r.out.out.file.Close()
	r.stopped.Store(true) // the timer would count too
	queue, held := r.Created(1, nil, Object{Kind: Queue}), 0
	for event := range uintptr(20_000) {
		held++
		r.Enqueued(queue, &Enqueue{Handle: 2 + event, Ticket: countedTicket{&held}})
		r.Tend()
		r.Count(2+event, []Kind{Event}, Reference{Change: -1})
	}
	if held > reapEvery || len(r.handles.live) > remembered+1 {
		t.Errorf("it holds %d events and %d handles", held, len(r.handles.live))
	}
}
