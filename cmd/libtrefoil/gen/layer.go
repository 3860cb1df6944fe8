package main

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// writeLayer writes the tracing layer's entry points, and the declarations by which the core decodes their calls.
func (r *registry) writeLayer(registryPath, dir string) error {
	var indices, entries, table, declarations bytes.Buffer
	for i := range r.Commands {
		if c := &r.Commands[i]; !c.extension {
			fmt.Fprintf(&indices, "    INDEX_%s,\n", c.Proto.Name)
			fmt.Fprintf(&table, "    {%q, (void (*)(void))%[1]s},\n", c.Proto.Name)
			fmt.Fprintf(&declarations, "%q,\n", declaration(c))
			r.layerEntry(&entries, c)
		}
	}
	names, err := constantNames(registryPath)
	if err != nil {
		return err
	}
	source, err := format.Source(fmt.Appendf(nil, "%s//go:build cgo && linux\n\npackage main\n\n"+
		"// declarations has each function's name, and its parameters as TYPE:NAME.\nvar declarations = [...]string{\n%s}\n\n%s", banner, &declarations, names))
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "layer_names.go"), source, 0o644),
		os.WriteFile(filepath.Join(dir, "layer", "indices.h"), fmt.Appendf(nil, "%senum {\n%s    FUNCTIONS,\n};\n", banner, &indices), 0o644),
		os.WriteFile(filepath.Join(dir, "layer", "entries.c"), fmt.Appendf(nil,
			"%s#include \"pass.h\"\n\n%sconst struct named layer_entries[FUNCTIONS] = {\n%s};\n", banner, &entries, &table), 0o644))
}

func declaration(c *command) string {
	words := []string{c.Proto.Name}
	for _, p := range c.Params {
		words = append(words, strings.ReplaceAll(cmp.Or(p.Type, "void*"), " ", "_")+strings.Repeat("*", p.stars())+":"+p.Name)
	}
	return strings.Join(words, " ")
}

func (r *registry) layerEntry(w *bytes.Buffer, c *command) {
	var params, words []string
	result, outcome := r.cType(c.Proto), "HAS_NO_CODE"
	for _, p := range c.Params {
		params, words = append(params, r.cType(p)+p.Name), append(words, "(uint64_t)"+p.Name)
		if p.Name == "errcode_ret" {
			outcome = "STORES_CODE"
		}
	}
	if result == "int32_t " {
		outcome = "RETURNS_CODE"
	}
	action := "return (" + strings.TrimSpace(result) + ")"
	if result == "void " {
		action = ""
	}
	fmt.Fprintf(w, "EXPORT %s%s(%s) {\n    %spass(INDEX_%[2]s, %[5]s, %[6]d, (uint64_t[]){%[7]s}, CALLER);\n}\n\n", result, c.Proto.Name,
		cmp.Or(strings.Join(params, ", "), "void"), action, outcome, len(words), cmp.Or(strings.Join(words, ", "), "0"))
}

var (
	decodedBits    = []string{"cl_device_type", "cl_command_queue_properties", "cl_mem_flags", "cl_map_flags"}
	extensionsName = regexp.MustCompile(`_(KHR|EXT|INTEL|ARM|IMG|AMD|NV|QCOM|ALTERA|APPLE)$`)
)

// constantNames declares the names of the core specification's enumerants and flags.
func constantNames(registryPath string) ([]byte, error) {
	text, err := os.ReadFile(registryPath)
	if err != nil {
		return nil, err
	}
	var registry struct {
		Groups []struct {
			Name    string `xml:"name,attr"`
			Members []struct {
				Name  string `xml:"name,attr"`
				Value string `xml:"value,attr"`
				Bit   string `xml:"bitpos,attr"`
			} `xml:"enum"`
		} `xml:"enums"`
	}
	if err := xml.Unmarshal(text, &registry); err != nil {
		return nil, err
	}
	var values, bits bytes.Buffer
	seen := map[uint64]bool{}
	for _, group := range registry.Groups {
		for _, m := range group.Members {
			switch value, _ := strconv.ParseUint(m.Value, 0, 64); {
			case extensionsName.MatchString(m.Name):
			case m.Bit != "" && slices.Contains(decodedBits, group.Name):
				fmt.Fprintf(&bits, "{%q, %s, %q},\n", group.Name, m.Bit, m.Name)
			case value >= 0x900 && value < 0x1300 && !seen[value] && strings.HasSuffix(group.Name, "_info"):
				seen[value] = true
				fmt.Fprintf(&values, "{%#x, %q},\n", value, m.Name)
			}
		}
	}
	return fmt.Appendf(nil, "var enumerants = [...]enumerant{\n%s}\n\nvar flagBits = [...]flagBit{\n%s}\n", &values, &bits), nil
}
