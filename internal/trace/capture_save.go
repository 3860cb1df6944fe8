package trace

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
)

// A capture is saved as PATH.cl, which is a workload file, and a folder PATH with its data.

var workloadLine = regexp.MustCompile(`//([\s\p{Zs}]*)@`)

// save returns a sentence on how the replay may differ, if it may.
func (c *Capture) save(path string) (caveat string, err error) {
	program, _, err := compiler.Build(compiler.Source{Name: c.name, Text: c.source}, c.options)
	if err != nil {
		return "", err
	}
	kernels := program.Kernels()
	at := slices.IndexFunc(kernels, func(s *abi.Signature) bool { return s.Name == c.name })
	if at < 0 || len(kernels[at].Args) != len(c.Args) {
		return "", errors.New("its source has other parameters on Trefoil")
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return "", err
	}
	text, err := c.saveSource(path)
	if err != nil {
		return "", err
	}
	// The header goes last, to keep the numbers of the lines.
	text += "\n"
	if caveat = variablesCaveat(program.Module()); caveat != "" {
		text += "// Note: " + caveat + ".\n"
	}
	text += headerLine("kernel", c.name) + headerLine("global", sizesText(c.global)) +
		headerLine("local", sizesText(c.local)) + headerLine("options", c.options)
	for i, param := range kernels[at].Args {
		line, err := c.saveArg(path, &param, &c.Args[i])
		if err != nil {
			return "", fmt.Errorf("argument %s: %w", param.Name, err)
		}
		text += headerLine("arg", param.Name+" "+line)
	}
	return caveat, os.WriteFile(path+".cl", []byte(text), 0o666)
}

// variablesCaveat names the variables that earlier launches may have changed. OpenCL has no way to read them.
func variablesCaveat(m *ir.Module) string {
	var names []string
	for _, v := range m.Globals {
		if v.Space == ir.Global {
			names = append(names, v.Name)
		}
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("the replay may differ, since it starts with the initial values of the program's variables %q", names)
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// headerLine is empty if the value is.
func headerLine(key, value string) string {
	if value = strings.TrimSpace(lineEnds.Replace(value)); value == "" {
		return ""
	}
	return "// @" + key + " " + value + "\n"
}

func sizesText(sizes []uint64) string { return strings.Trim(fmt.Sprint(sizes), "[]") }

// saveSource returns what stands for the program in the workload file.
func (c *Capture) saveSource(dir string) (string, error) {
	if !spirv.Is(c.source) {
		return workloadLine.ReplaceAllString(c.source, "//$1(at)"), nil
	}
	reference, err := saveFile(dir, "module.spv", []byte(c.source))
	return "// @spirv " + reference, err
}

// saveFile returns the name that the workload file gives the data.
func saveFile(dir, name string, data []byte) (string, error) {
	return url.PathEscape(filepath.Base(dir)) + "/" + name, os.WriteFile(filepath.Join(dir, name), data, 0o666)
}

func (c *Capture) saveArg(dir string, param *abi.Arg, arg *Arg) (string, error) {
	name, size := elementOf(param.Layout, len(arg.Value))
	role := "inout"
	switch {
	case param.Kind == abi.ArgLocal:
		return fmt.Sprintf("local uchar %d", arg.Local), nil
	case param.Kind == abi.ArgValue:
		role = "value"
	case arg.Memory == nil:
		return "", errors.New("it is a sampler or a null pointer")
	case param.Const || param.Kind == abi.ArgConstant:
		role = "in"
	}
	reference, err := saveFile(dir, param.Name+".bin", arg.Value)
	return fmt.Sprintf("%s %s %d file=%s", role, name, len(arg.Value)/size, reference), err
}

// elementOf names the scalar type that bytes are best counted in.
func elementOf(l *abi.Layout, bytes int) (name string, size int) {
	for l != nil && l.Elem != nil {
		l = l.Elem
	}
	if l == nil || l.Scalar == abi.NotScalar || bytes%l.Size != 0 {
		return "uchar", 1
	}
	name = map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[l.Size]
	switch {
	case l.Scalar == abi.Float:
		name = map[int]string{2: "half", 4: "float", 8: "double"}[l.Size]
	case l.Scalar != abi.Signed:
		name = "u" + name
	}
	return name, l.Size
}
