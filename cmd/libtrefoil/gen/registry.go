package main

import (
	"encoding/xml"
	"os"
	"regexp"
	"slices"
	"strings"
)

type registry struct {
	Types      []typedef `xml:"types>type"`
	Commands   []command `xml:"commands>command"`
	Extensions []struct {
		Name     string `xml:"name,attr"`
		Commands []struct {
			Name string `xml:"name,attr"`
		} `xml:"require>command"`
	} `xml:"extensions>extension"`
}

type typedef struct {
	Name string `xml:"name"`
	Base string `xml:"type"`
	Text string `xml:",chardata"`
}

type command struct {
	Proto  param   `xml:"proto"`
	Params []param `xml:"param"`
	// extension says that programs find the command by name, not in the dispatch table.
	extension bool
}

// param is a declaration. One of a function pointer has no Type.
type param struct {
	Type string `xml:"type"`
	Name string `xml:"name"`
	Text string `xml:",chardata"`
}

func (p param) stars() int { return strings.Count(p.Text, "*") + strings.Count(p.Text, "[") }

// scalar follows typedefs to an integer type of <stdint.h>, or to "pointer".
func (r *registry) scalar(name string) string {
	switch name {
	case "size_t", "intptr_t":
		return "uint64_t"
	case "int":
		return "int32_t"
	case "unsigned int":
		return "uint32_t"
	case "int32_t", "uint32_t", "uint64_t":
		return name
	}
	i := slices.IndexFunc(r.Types, func(t typedef) bool { return t.Name == name })
	if name == "" || i < 0 || strings.Contains(r.Types[i].Text, "*") {
		return "pointer"
	}
	return r.scalar(r.Types[i].Base)
}

var dispatchMember = regexp.MustCompile(`\bcl\w+_t\s*\*\s*(cl\w+);`)

// read returns the registry with only our commands: those of the dispatch table in
// its order, which the registry does not record, and then those of the extensions.
func read(registryPath, headerPath string) (*registry, error) {
	text, err := os.ReadFile(registryPath)
	if err != nil {
		return nil, err
	}
	r := new(registry)
	if err := xml.Unmarshal(text, r); err != nil {
		return nil, err
	}
	header, err := os.ReadFile(headerPath)
	if err != nil {
		return nil, err
	}
	all := r.Commands
	r.Commands = nil
	add := func(name string, extension bool) {
		named := func(c command) bool { return c.Proto.Name == name }
		if !slices.ContainsFunc(r.Commands, named) {
			c := all[slices.IndexFunc(all, named)]
			c.extension = extension
			r.Commands = append(r.Commands, c)
		}
	}
	for _, m := range dispatchMember.FindAllSubmatch(header, -1) {
		add(string(m[1]), false)
	}
	for _, e := range r.Extensions {
		if slices.Contains(extensions, e.Name) {
			for _, c := range e.Commands {
				add(c.Name, true)
			}
		}
	}
	return r, nil
}
