//go:build cgo && linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

type enumerant struct {
	value uint64
	name  string
}

type flagBit struct {
	kind string
	bit  int
	name string
}

// logCall prints a call that has returned. It follows pointers only if the driver accepted them.
func logCall(f *function, c *traced) {
	var args []string
	for i, p := range f.params {
		if p.name != "errcode_ret" {
			args = append(args, p.name+"="+decode(f, c, i+1))
		}
	}
	outcome := "CL_SUCCESS"
	if c.failure() != 0 {
		outcome = driver.Code(c.failure()).Error()
	} else if f.named("errcode_ret") != 0 {
		outcome = fmt.Sprintf("%#x", c.word(0))
	}
	fmt.Fprintf(os.Stderr, "%s(%s) = %s in %v\n", f.name, strings.Join(args, ", "), outcome, time.Duration(c.duration()))
}

func decode(f *function, c *traced, at int) string {
	p, word := f.params[at-1], uint64(c.word(at))
	pointee, isPointer := strings.CutSuffix(p.kind, "*")
	switch {
	case !isPointer:
		return decodeValue(p.kind, word)
	case word == 0:
		return "NULL"
	case c.failure() != 0:
	case pointee == "char":
		return fmt.Sprintf("%q", goString(*argument[*byte](c, at)))
	case pointee == "size_t" && strings.Contains(p.name, "_work_") && f.named("work_dim") != 0:
		return fmt.Sprint(array(*argument[*uint64](c, at), *argument[uint32](c, f.named("work_dim"))))
	case pointee == "size_t" && (p.name == "region" || strings.HasSuffix(p.name, "origin")):
		return fmt.Sprint(**argument[*[3]uint64](c, at))
	case pointee == "cl_event" && p.name == "event":
		return fmt.Sprintf("[%#x]", **argument[*uintptr](c, at))
	case pointee == "cl_event":
		return fmt.Sprintf("%#x", array(*argument[*uintptr](c, at), *argument[uint32](c, at-1)))
	case p.name == "arg_value" && f.named("arg_size") != 0:
		return fmt.Sprintf("{%.32x}", array(*argument[*byte](c, at), uint64(c.word(at-1))))
	}
	return fmt.Sprintf("%#x", word)
}

func decodeValue(kind string, word uint64) string {
	switch kind {
	case "cl_int":
		return fmt.Sprint(int32(word))
	case "cl_bool":
		return fmt.Sprint(word != 0)
	case "size_t", "cl_uint":
		return fmt.Sprint(word)
	}
	var names []string
	for _, b := range flagBits {
		if b.kind == kind && word>>b.bit&1 != 0 {
			names, word = append(names, b.name), word&^(1<<b.bit)
		}
	}
	if at := slices.IndexFunc(enumerants[:], func(e enumerant) bool { return e.value == word }); at >= 0 && names == nil {
		return enumerants[at].name
	}
	if word != 0 || names == nil {
		names = append(names, fmt.Sprintf("%#x", word))
	}
	return strings.Join(names, "|")
}
