package report

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

const markup = "</script><b id=made>\"\x1b"

// sample writes a trace whose commands take turns on two queues, with markup for every name.
func sample(t *testing.T, commands int) []string {
	path := filepath.Join(testenv.TempDir(t), "t")
	r, err := trace.Start(path, false)
	if err != nil {
		t.Fatal(err)
	}
	call := trace.Call{Name: r.Name(markup), Site: r.Site(trace.Site{File: markup, Line: 1})}
	var queues [2]trace.ID
	for i := range queues {
		queues[i] = r.Created(0, nil, trace.Object{Kind: trace.Queue, Site: call.Site, Text: markup}).ID
	}
	for i := range commands {
		id := trace.ID(10 + i)
		call.Begin = int64(1000 * i)
		r.Put(&trace.Command{Call: call, ID: id, Queue: queues[i%2], After: []trace.ID{id - 1}})
		r.Put(&trace.Done{ID: id, Queued: uint64(5e9 + call.Begin), Started: uint64(5e9 + call.Begin + 100), Length: 800})
	}
	r.Exit()
	return []string{path}
}

func TestChromeAndText(t *testing.T) {
	var out, text bytes.Buffer
	result, err := Chrome(&out, sample(t, 2))
	if err != nil {
		t.Fatal(err)
	}
	type event struct {
		Ph, Name string
		Tid      int
		Ts, Dur  float64
	}
	var file struct{ TraceEvents []event }
	if err := json.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	for i, want := range []event{
		{"X", markup, 1, 0, 0}, {"X", markup, 2, 0.1, 0.8}, {"X", markup, 1, 1, 0}, {"X", markup, 3, 1.1, 0.8},
		{"s", "dependency", 2, 0.1, 0}, {"f", "dependency", 3, 1.1, 0},
	} {
		if got := file.TraceEvents[i]; got != want {
			t.Errorf("event %d is %+v, want %+v", i, got, want)
		}
	}
	if err := Text(&text, result); err != nil || strings.Contains(text.String(), "\x1b") || !strings.Contains(text.String(), "critical path of 1.6 µs") {
		t.Errorf("%v\n%s", err, &text)
	}
}

// probe uses the page as a reader would, and leaves what it saw in the title.
const probe = `<script type="module">
	const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
	const at = { clientX: box.left + 500, clientY: box.top + 58 }, whole = canvas.toDataURL();
	for (let i = 0; i < 10; i++) canvas.dispatchEvent(new WheelEvent("wheel", { ...at, deltaY: -150 }));
	canvas.dispatchEvent(new PointerEvent("pointermove", at));
	const detail = document.querySelector("#detail").textContent, zoomed = canvas.toDataURL();
	canvas.dispatchEvent(new MouseEvent("dblclick"));
	document.title = [
		detail.includes("<b id=made>") && detail.includes(": 800 ns"), zoomed !== whole, canvas.toDataURL() === whole,
		document.querySelector(".finding p").textContent.includes("<b id=made>"), document.querySelector("#made") === null,
		document.querySelector("td + td").textContent,
	].join();
</script>`

func TestPage(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the page is the same everywhere, and a browser is slow to start")
	}
	chromium := testenv.Need(t, "chromium")
	var page bytes.Buffer
	paths := sample(t, 100_000)
	if _, err := HTML(&page, paths); err != nil {
		t.Fatal(err)
	}
	file := paths[0] + ".html"
	if err := os.WriteFile(file, append(page.Bytes(), probe...), 0o644); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --window-size=1200,800 --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, "--user-data-dir="+paths[0]+".profile", "file://"+file)...).Output()
	if want := "<title>true,true,true,true,true,100000</title>"; err != nil || !bytes.Contains(dom, []byte(want)) {
		t.Errorf("%v: no %s in\n%.600s", err, want, dom)
	}
}
