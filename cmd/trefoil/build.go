package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

type buildFlags struct {
	options, emit, target, kernel, output string
	dims                                  int
	local                                 []int
	noBoundsChecks, explain               bool
}

func buildCommand() *cobra.Command {
	var f buildFlags
	c := &cobra.Command{
		Use:   "build FILE...",
		Short: "Compile files, and show their diagnostics or their code",
		Long: "Compile OpenCL C, SPIR-V or program binaries, and show their diagnostics or their code.\n\n" +
			"Code is made for a launch. A file's \"// @\" header describes one, and so do --dims and --local.",
		Example: "  trefoil build blur.cl --options '-DRADIUS=3'\n  trefoil build blur.cl --emit asm --target avx512",
		Args:    needFiles,
		RunE:    f.run,
	}
	flags := c.Flags()
	flags.StringVar(&f.options, "options", "", "OpenCL build `options`, after those of the header")
	flags.StringVar(&f.emit, "emit", "", "print each kernel in this `form`: ir, gang (vectorised IR) or asm")
	flags.BoolVar(&f.explain, "explain", false, "say which source lines make each kernel slow, and why")
	flags.StringVar(&f.target, "target", "", "the instruction `set`: avx512, avx2 or neon (default: the fastest here)")
	flags.StringVar(&f.kernel, "kernel", "", "print only the kernel of this `name`")
	flags.IntVar(&f.dims, "dims", 0, "the `number` of dimensions of the launch")
	flags.IntSliceVar(&f.local, "local", nil, "the work-group `size` of the launch, such as 16,16")
	flags.BoolVar(&f.noBoundsChecks, "no-bounds-checks", false, "leave out bounds checks")
	flags.StringVarP(&f.output, "output", "o", "", "write the portable program binary to this `file`")
	offer(c, "emit", "ir", "gang", "asm")
	offer(c, "target", compiledTargets...)
	return c
}

func (f *buildFlags) check(files int) error {
	switch {
	case !slices.Contains([]string{"", "ir", "gang", "asm"}, f.emit):
		return fmt.Errorf("--emit takes ir, gang or asm, not %q", f.emit)
	case f.explain && f.emit != "":
		return errors.New("--explain and --emit cannot be used together")
	case f.dims < 0 || f.dims > 3 || len(f.local) > 3:
		return errors.New("a launch has 1, 2 or 3 dimensions")
	case f.dims != 0 && f.local != nil && len(f.local) != f.dims:
		return fmt.Errorf("--local has %d sizes, but --dims is %d", len(f.local), f.dims)
	case f.target != "" && !slices.Contains(compiledTargets, f.target):
		return fmt.Errorf("--target takes avx512, avx2 or neon, not %q", f.target)
	case f.output != "" && files > 1:
		return errors.New("--output takes the binary of one file")
	}
	return nil
}

func (f *buildFlags) run(c *cobra.Command, paths []string) error {
	err := f.check(len(paths))
	if err != nil {
		return err
	}
	if f.explain {
		f.emit = "explain"
	}
	options := engine.Options{Target: target.Available()[0], Bounds: !f.noBoundsChecks}
	if f.target != "" {
		if options.Target, err = target.Parse(f.target); err != nil {
			return err
		}
	}
	var failed error
	for _, path := range paths {
		if err := f.build(c, path, options); err != nil {
			complain(c.ErrOrStderr(), err)
			failed = errReported
		}
	}
	return failed
}

// readSource returns what a file has to compile, and its header, which is empty if it has none.
func readSource(c *cobra.Command, path string) (compiler.Source, *workload.Workload, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return compiler.Source{}, nil, err
	}
	source := compiler.Source{Name: path, Text: string(text)}
	header, err := workload.Parse(path, source.Text)
	switch {
	case spirv.Is(source.Text):
		header, err = workload.Load(path)
	case err == nil && header.ModuleFile != "":
		source.Name = header.Beside(header.ModuleFile)
		text, err = os.ReadFile(source.Name)
		source.Text = string(text)
		return source, header, err
	case err != nil && workload.NamesKernel(source.Text): // other tools put "// @" in comments too
		c.PrintErrln("trefoil: ignoring the header:", err)
	}
	if err != nil {
		header = new(workload.Workload)
	}
	return source, header, nil
}

// compile builds source or SPIR-V, or opens a program binary.
func compile(c *cobra.Command, source compiler.Source, options string) (*compiler.Program, error) {
	if compiler.IsBinary(source.Text) {
		return compiler.Open([]byte(source.Text))
	}
	program, log, err := compiler.Build(source, options)
	if log != "" {
		c.PrintErrln(strings.TrimRight(log, "\n"))
		if errors.Is(err, compiler.ErrSource) {
			return nil, errReported
		}
	}
	return program, err
}

func (f *buildFlags) build(c *cobra.Command, path string, options engine.Options) error {
	source, header, err := readSource(c, path)
	if err != nil {
		return err
	}
	program, err := compile(c, source, header.Options+" "+f.options)
	if err == nil {
		err = f.list(c, program, header, options)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if f.output == "" {
		return nil
	}
	if sameFile(f.output, path) || sameFile(f.output, source.Name) {
		return fmt.Errorf("%s is the source, which the binary would replace", f.output)
	}
	return os.WriteFile(f.output, program.Binary(), 0o666)
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// list prints the kernels in the form that was asked for, if one was.
func (f *buildFlags) list(c *cobra.Command, program *compiler.Program, header *workload.Workload, options engine.Options) error {
	var names []string
	for _, signature := range program.Kernels() {
		names = append(names, signature.Name)
	}
	if f.kernel != "" && !slices.Contains(names, f.kernel) {
		return fmt.Errorf("there is no kernel %q; the kernels are %v", f.kernel, names)
	}
	if f.emit == "" {
		return nil
	}
	loaded, err := engine.Load(program, options)
	if err != nil {
		return err
	}
	for i, name := range names {
		if f.kernel != "" && f.kernel != name {
			continue
		}
		dims, local, err := f.launch(header, name)
		if err != nil {
			return err
		}
		listing, err := loaded.Kernel(i).Listing(f.emit, dims, local)
		if err != nil {
			return err
		}
		fmt.Fprintln(c.OutOrStdout(), strings.TrimRight(listing, "\n"))
	}
	return nil
}

// launch returns the shape to compile a kernel for: the flags', or else the header's.
func (f *buildFlags) launch(header *workload.Workload, kernel string) (dims int, local [3]int, err error) {
	dims, sizes := max(f.dims, len(f.local)), f.local
	if dims == 0 && kernel == header.Kernel {
		dims, sizes = len(header.Global), header.Local
	}
	if sizes != nil {
		local = [3]int{1, 1, 1}
		copy(local[:], sizes)
		if slices.Min(sizes) < 1 || slices.Max(sizes) > engine.MaxGroupSize || local[0]*local[1]*local[2] > engine.MaxGroupSize {
			err = fmt.Errorf("a work-group has from 1 to %d work-items, not %v", engine.MaxGroupSize, sizes)
		}
	}
	return max(dims, 1), local, err
}
