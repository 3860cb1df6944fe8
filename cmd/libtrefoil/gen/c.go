package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// cType is as much of a declaration's type as the calling convention sees.
func (r *registry) cType(p param) string {
	if p.Type == "void" && p.stars() == 0 {
		return "void "
	}
	if scalar := r.scalar(p.Type); p.stars() == 0 && scalar != "pointer" {
		return scalar + " "
	}
	return "void *"
}

func (r *registry) cSource() []byte {
	var functions, table, named bytes.Buffer
	for i := range r.Commands {
		c := &r.Commands[i]
		name := c.Proto.Name
		if !inFront.MatchString(name) {
			r.cFunction(&functions, i, c)
		}
		fmt.Fprintf(&named, "    {%q, (function)%s, %t},\n", name, name, c.extension)
		switch {
		case name == "clGetPlatformIDs" || name == "clUnloadCompiler":
			fmt.Fprintf(&table, "    (function)ICD2_TAG,\n")
		case !c.extension:
			fmt.Fprintf(&table, "    (function)%s,\n", name)
		}
	}
	return fmt.Appendf(nil, "%s#include \"shortcuts.h\"\n\n%sconst function dispatch_table[] = {\n%s};\n\n"+
		"const struct entry entries[] = {\n%s    {NULL, NULL, false},\n};\n", banner, &functions, &table, &named)
}

// cFunction writes an entry point, which puts its arguments in a frame of words, after one for the result.
func (r *registry) cFunction(w *bytes.Buffer, index int, c *command) {
	var declarations, names []string
	words, hasCode := "0", false
	for _, p := range c.Params {
		declarations, names = append(declarations, r.cType(p)+p.Name), append(names, p.Name)
		if hasCode = p.Name == "errcode_ret"; !hasCode {
			words += ", (uint64_t)" + p.Name
		}
	}
	result := r.cType(c.Proto)
	fmt.Fprintf(w, "EXPORT %s%s(%s) {\n", result, c.Proto.Name, cmp.Or(strings.Join(declarations, ", "), "void"))
	call := fmt.Sprintf("cross(%d, frame)", index)
	if len(c.Params) > 0 {
		if o, ok := objects[c.Params[0].Type]; ok && c.Params[0].stars() == 0 {
			valid := fmt.Sprintf("is_kind(%s, KIND_%s)", names[0], o.kind)
			call = fmt.Sprintf("%s ? %s : -KIND_%s", valid, call, o.kind)
			if shortcut := shortcuts.find(c); shortcut != "" {
				fmt.Fprintf(w, "    int32_t known = %s ? %s(%s) : ASK_CORE;\n    if (known != ASK_CORE) return known;\n", valid, shortcut, strings.Join(names, ", "))
			}
		}
	}
	fmt.Fprintf(w, "    uint64_t frame[] = {%s};\n", words)
	switch {
	case result == "int32_t ":
		fmt.Fprintf(w, "    return %s;\n", call)
	case hasCode:
		fmt.Fprintf(w, "    int32_t code = %s;\n    if (errcode_ret) *(int32_t *)errcode_ret = code;\n", call)
	default:
		fmt.Fprintf(w, "    (void)(%s);\n", call)
	}
	if result == "void *" {
		fmt.Fprintf(w, "    return (void *)frame[0];\n")
	}
	fmt.Fprintf(w, "}\n\n")
}
