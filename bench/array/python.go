package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed rivals.py
var script string

// The libraries that rivals.py knows.
const (
	pyOpenCL = "pyopencl"
	cuPy     = "cupy"
)

// A pythonRival is a process that times the rows that it is sent. It ends when this one does.
type pythonRival struct {
	name, library string
	rows          io.Writer
	answers       *bufio.Reader
}

func pythonRivals(python string, cupy bool, platforms []string) (rivals []*pythonRival, err error) {
	start := func(name, library string, env ...string) error {
		process := exec.Command(python, "-uc", script, library)
		process.Env, process.Stderr = append(os.Environ(), env...), os.Stderr
		rows, err := process.StdinPipe()
		if err != nil {
			return err
		}
		answers, err := process.StdoutPipe()
		if err != nil {
			return err
		}
		r := &pythonRival{name, library, rows, bufio.NewReader(answers)}
		rivals = append(rivals, r)
		if err := process.Start(); err != nil {
			return err
		}
		// Its start must not run beside a measurement.
		if _, err := r.answers.ReadString('\n'); err != nil {
			return fmt.Errorf("%s did not start: %w", name, err)
		}
		return nil
	}
	for _, platform := range platforms {
		name, vendors, ok := strings.Cut(platform, "=")
		if !ok {
			return nil, fmt.Errorf("%s: expected NAME=VENDORS_DIR", platform)
		}
		env := []string{"OCL_ICD_VENDORS=" + vendors + "/"}
		// A peer may need a later C++ library than the one that Python would load first.
		if own, _ := filepath.Glob(filepath.Join(vendors, "../../../lib/libstdc++.so.6")); own != nil {
			env = append(env, "LD_PRELOAD="+own[0])
		}
		if err := start("PyOpenCL on "+name, pyOpenCL, env...); err != nil {
			return nil, err
		}
	}
	if cupy {
		err = start("CuPy", cuPy)
	}
	return rivals, err
}

func (r *pythonRival) time(row string, period time.Duration) (taken time.Duration, err error) {
	if _, err = fmt.Fprintln(r.rows, row, period.Seconds()); err == nil {
		_, err = fmt.Fscanln(r.answers, &taken)
	}
	if err != nil {
		return 0, fmt.Errorf("%s gave no time for %s: %w", r.name, row, err)
	}
	return taken, nil
}
