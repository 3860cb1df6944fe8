package main

import (
	"bytes"
	"fmt"
	"strings"
)

// groups are runs of three parameters that a frame embeds as one struct, by the first one's name.
var groups = map[string]string{"num_events_in_wait_list": "order", "param_value_size": "answer", "num_sync_points_in_wait_list": "syncPoints"}

var pointees = map[string]string{
	"char": "byte", "unsigned char": "byte", "cl_image_format": "driver.ImageFormat", "cl_image_desc": "imageDesc",
}

func goName(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func isTriple(p param) bool {
	return p.stars() == 1 && (p.Name == "region" || strings.HasSuffix(p.Name, "origin"))
}

func (r *registry) goType(p param) string {
	stars := strings.Repeat("*", p.stars())
	switch o, isObject := objects[p.Type]; {
	case p.Type == "":
		return "callback"
	case p.Name == "user_data":
		return "uintptr"
	case p.Type == "void":
		return stars[1:] + "unsafe.Pointer"
	case isTriple(p):
		return "*[3]uint64"
	case isObject:
		return stars + "ref[core." + o.core + "]"
	case pointees[p.Type] != "":
		return stars + pointees[p.Type]
	}
	return stars + strings.TrimSuffix(r.scalar(p.Type), "_t")
}

func (r *registry) goSource() []byte {
	var frames, table bytes.Buffer
	for i := range r.Commands {
		c := &r.Commands[i]
		name := c.Proto.Name
		switch feature := absent.find(c); {
		case inFront.MatchString(name):
		case feature != "":
			fmt.Fprintf(&table, "%d: {%q, func(unsafe.Pointer) error { return lacking(%q) }},\n", i, name, feature)
		case shortcuts.find(c) == "retain_here" || shortcuts.find(c) == "release_here":
			fmt.Fprintf(&table, "%d: {%q, %s},\n", i, name, strings.TrimSuffix(shortcuts.find(c), "_here"))
		default:
			r.goFrame(&frames, c)
			fmt.Fprintf(&table, "%d: {%q, func(p unsafe.Pointer) error { return (*%[2]s)(p).call() }},\n", i, name)
		}
	}
	return fmt.Appendf(nil, `%s//go:build cgo && linux

package main

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

var calls = [...]entryPoint{
%s}

%s`, banner, &table, &frames)
}

// goFrame writes the struct that overlays a call's frame. For a command with a wait
// list it also writes the call method, and leaves an enqueue method to be written by hand.
func (r *registry) goFrame(w *bytes.Buffer, c *command) {
	fmt.Fprintf(w, "type %s struct {\nresult\n", c.Proto.Name)
	blocking, isCommand := "0", false
	isRecorded := strings.HasPrefix(c.Proto.Name, "clCommand")
	var triples []string
	for i := 0; i < len(c.Params); i++ {
		p := c.Params[i]
		switch group := groups[p.Name]; {
		case isRecorded && i == 0:
			fmt.Fprintln(w, "recorded")
			i += 2
		case group != "" && i+2 < len(c.Params):
			fmt.Fprintln(w, group)
			// A command buffer chooses its queue, and a recorded launch has a handle, so their calls are written by hand.
			isCommand = group == "order" && c.Params[0].Name == "command_queue" || isRecorded && !strings.Contains(c.Proto.Name, "NDRange")
			i += 2
		case p.Name != "errcode_ret":
			t := r.goType(p)
			fmt.Fprintln(w, goName(p.Name), t)
			if t == "uint32" || t == "int32" {
				fmt.Fprintln(w, "_ uint32")
			}
		}
		if strings.HasPrefix(p.Name, "blocking") {
			blocking = "a." + goName(p.Name)
		}
		if isTriple(p) {
			triples = append(triples, p.Name)
		}
	}
	fmt.Fprintf(w, "}\n\n")
	if isCommand {
		fmt.Fprintf(w, "func (a *%s) call() error {\n", c.Proto.Name)
		for _, name := range triples {
			fmt.Fprintf(w, "if a.%s == nil {\nreturn null(%q)\n}\n", goName(name), name)
		}
		if isRecorded {
			fmt.Fprintf(w, "return a.record(&a.syncPoints, a.mutableHandle, a.enqueue)\n}\n\n")
		} else {
			fmt.Fprintf(w, "return a.submit(a.commandQueue, %s, a.enqueue)\n}\n\n", blocking)
		}
	}
}
