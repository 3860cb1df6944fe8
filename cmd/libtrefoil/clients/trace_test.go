//go:build linux

package clients

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// A tracer runs the command in a folder of its own.
type tracer struct {
	dir string
	env []string
}

func newTracer(t testing.TB, env ...string) *tracer {
	makeTarget(t, filepath.Join(buildDir, "trefoil"))
	return &tracer{t.TempDir(), env}
}

func (r *tracer) program(t testing.TB, name string, args ...string) *exec.Cmd {
	c := command(t, name, args...)
	c.Dir, c.Env = r.dir, append(c.Env, r.env...)
	return c
}

func (r *tracer) command(t testing.TB, args ...string) *exec.Cmd {
	return r.program(t, filepath.Join(buildDir, "trefoil"), args...)
}

// run returns both outputs of the command, which must end with a given status.
func (r *tracer) run(t testing.TB, status int, args ...string) string {
	t.Helper()
	c := r.command(t, args...)
	out, err := c.CombinedOutput()
	if c.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s", c, err, status, out)
	}
	return string(out)
}

func match(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no match for %q in\n%s", pattern, text)
		}
	}
}

// matchFinding checks that a summary has one finding, which names the lines that traced.c marks for a case.
// The case's name begins with the kind of finding.
func matchFinding(t *testing.T, summary, name string) {
	t.Helper()
	kind, _, _ := strings.Cut(name, "_")
	if found := regexp.MustCompile(`(?m)^(leak|release|race|hang):`).FindAllString(summary, -1); len(found) != 1 || found[0] != kind+":" {
		t.Errorf("found %q, want one %s, in\n%s", found, kind, summary)
	}
	source, err := os.ReadFile("testdata/traced.c")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		if strings.HasSuffix(line, "/* "+name+" */") {
			match(t, summary, fmt.Sprintf(`^    .* at .*traced\.c:%d \(%s\)$`, i+1, name))
		}
	}
}

func TestTraceFindings(t *testing.T) {
	program := compile(t, "cc", "traced.c", "-g", "-O2")
	for _, name := range []string{"layer", "preload", "pocl"} {
		t.Run(name, func(t *testing.T) {
			r := newTracer(t)
			if name == "pocl" {
				r.env = []string{"OCL_ICD_VENDORS=" + needFile(t, "/etc/OpenCL/vendors/pocl.icd")}
			}
			flags := []string{"trace", "--strict", fmt.Sprint("--preload=", name == "preload"), program}
			match(t, r.run(t, 0, append(flags, "correct")...), `^no findings$`, `^k +2 .* 1024$`,
				`^clEnqueueReadBuffer +4 .* 12\.3 kB`, `^clSetKernelArg: CL_INVALID_ARG_INDEX +1 `, `^clBuildProgram at .*check\.h`)
			match(t, r.run(t, 0, append(flags, "shared")...), `^no findings$`, `^k +2 `, `^clEnqueueSVMMemFill +2 .* 8\.19 kB`, `^clEnqueueSVMFree +1 `)
			for _, planted := range []string{"leak", "release", "race", "leak_shared", "race_shared", "race_freed"} {
				matchFinding(t, r.run(t, 1, append(flags, planted)...), planted)
			}
			run := r.run(t, 1, append(flags, "race_in_run")...)
			matchFinding(t, run, "race_in_run")
			match(t, run, `^k +101 .* 1024, 512$`)
			traced, err := r.command(t, append(flags, "queries")...).Output()
			if plain := output(t, r.program(t, program, "queries")); err != nil || string(traced) != plain {
				t.Errorf("traced: %v\n%s\nplain:\n%s", err, traced, plain)
			}
		})
	}
}

// watch runs a case that never ends, and asks for summaries until one has some text. It returns that one and the last.
func watch(t *testing.T, program, name, text string) (summary, last string) {
	c := newTracer(t).command(t, "trace", program, name)
	pipe, err := c.StdoutPipe()
	if c.Stderr = c.Stdout; err != nil || c.Start() != nil {
		t.Fatal("cannot start", c, err)
	}
	lines := bufio.NewScanner(pipe)
	lines.Scan()
	for !strings.Contains(summary, text) && c.Process.Signal(syscall.SIGUSR1) == nil && lines.Scan() {
		for summary = ""; lines.Scan() && !strings.HasPrefix(lines.Text(), "For the timeline"); {
			summary += lines.Text() + "\n"
		}
	}
	if err := c.Process.Signal(syscall.SIGTERM); err != nil {
		t.Error(err)
	}
	rest, _ := io.ReadAll(pipe)
	if c.Wait() == nil || c.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Errorf("ended with %v", c.ProcessState)
	}
	return summary, string(rest)
}

func TestTraceRuns(t *testing.T) {
	program := compile(t, "cc", "traced.c", "-g")
	t.Run("hang", func(t *testing.T) {
		summary, last := watch(t, program, "hang", "hang:")
		matchFinding(t, summary, "hang")
		matchFinding(t, last, "hang")
	})
	t.Run("idle", func(t *testing.T) {
		_, last := watch(t, program, "idle", "not seen to end: 50")
		match(t, last, `: 51 commands`)
	})
	t.Run("kill", func(t *testing.T) {
		match(t, newTracer(t).run(t, 128+int(syscall.SIGKILL), "trace", "--strict", program, "crash"), `^k +1 `, `did not exit normally`, `^no findings$`)
	})
	t.Run("processes", func(t *testing.T) {
		r := newTracer(t)
		match(t, r.run(t, 0, "trace", program, "forks"), `^k +2 `, `(?s)^race:.*^race:`)
		match(t, r.run(t, 1, "report", "--strict", "--chrome", "trefoil.trace"), `^k +2 `)
		if text, err := os.ReadFile(filepath.Join(r.dir, "trefoil.trace.json")); err != nil || !json.Valid(text) {
			t.Errorf("%v\n%s", err, text)
		}
		match(t, r.run(t, 0, "trace", program, "race"), `^k +1 `) // the earlier run's files are gone
	})
	t.Run("mpi", func(t *testing.T) {
		r := newTracer(t, mpiSettings...)
		mpirun := []string{testenv.Need(t, "mpirun"), "--oversubscribe", "-n", "2"}
		want := []string{`\(rank 0\): 7 commands`, `\(rank 1\): 7 commands`, `^k +4 `}
		match(t, r.run(t, 0, append(append([]string{"trace"}, mpirun...), program, "correct")...), want...)
		output(t, r.program(t, mpirun[0], append(mpirun[1:], filepath.Join(buildDir, "trefoil"), "trace", program, "correct")...))
		match(t, r.run(t, 0, "report", "trefoil.trace"), want...)
	})
	t.Run("calls and capture", func(t *testing.T) {
		r := newTracer(t)
		match(t, r.run(t, 0, "trace", "--calls", "--capture", "k", "-o", "a b", program, "correct"), `captured a launch of k`,
			`^clEnqueueNDRangeKernel\(.* global_work_size=\[1024\], local_work_size=NULL.* = CL_SUCCESS`,
			`device_type=CL_DEVICE_TYPE_DEFAULT\|`, `param_name=CL_EVENT_COMMAND_EXECUTION_STATUS`, `kernel_name="k"`, `= CL_INVALID_ARG_INDEX`)
		match(t, r.run(t, 0, "run", "--runs", "1", "a b.k.cl"), `y +41 +41 +41`)
		match(t, r.run(t, 0, "trace", "--capture", "k", "-o", "task", program, "task"), `captured a launch of k`)
		match(t, r.run(t, 0, "run", "--runs", "1", "task.k.cl"), `y +0 +0\.04\d* +41$`)
		match(t, r.run(t, 0, "trace", "--capture", "k:3", program, "correct"), `no launch k:3 to capture`)
	})
	t.Run("through exec", func(t *testing.T) {
		matchFinding(t, newTracer(t).run(t, 0, "trace", filepath.Join(buildDir, "trefoil"), "exec", program, "race"), "race")
	})
	t.Run("many", func(t *testing.T) {
		match(t, newTracer(t, "COMMANDS=100000").run(t, 0, "trace", "--strict", program, "many"), `^k +100000 `)
	})
	t.Run("refusals", func(t *testing.T) {
		r := newTracer(t)
		match(t, r.run(t, 1, "trace", "-o", program, "true"), `exists and is not a trace`)
		match(t, r.run(t, 1, "report", program), `it is not a trace`)
		match(t, r.run(t, 1, "trace", "--capture", "k:0", "true"), `expected KERNEL`)
		match(t, r.run(t, 3, "trace", "sh", "-c", "exit 3"), `no OpenCL call was seen`)
	})
}

func TestTraceCorrectPrograms(t *testing.T) {
	t.Run("CLBlast", func(t *testing.T) {
		match(t, newTracer(t).run(t, 0, "trace", "--strict", testenv.Need(t, "clblast_test_xdot")), `^Xdot +\d+ `, `^no findings$`)
	})
	t.Run("C++", func(t *testing.T) {
		match(t, newTracer(t).run(t, 0, "trace", "--strict", compile(t, "c++", "squares.cpp", "-g")),
			`^clBuildProgram at .*opencl\.hpp:\d+ \(cl::Program::Program\)`, `^no findings$`)
	})
	t.Run("PyOpenCL", func(t *testing.T) {
		script, _ := filepath.Abs("testdata/squares.py")
		match(t, newTracer(t).run(t, 0, "trace", "--strict", python(t), script), `^k +4 `, `^no findings$`)
	})
}

// BenchmarkTrace compares the time for a command with what it is when the program does its own profiling.
// It runs on the platform that $OCL_ICD_VENDORS names, or else on Trefoil.
func BenchmarkTrace(b *testing.B) {
	program, r := compile(b, "cc", "traced.c", "-O2"), newTracer(b, "COMMANDS=50000")
	if vendors := os.Getenv("OCL_ICD_VENDORS"); vendors != "" {
		r.env = append(r.env, "OCL_ICD_VENDORS="+vendors)
	}
	var allOwn, allTraced float64
	for b.Loop() {
		var own, traced float64
		if _, err := fmt.Sscan(r.run(b, 0, "trace", program, "cost"), &own, &traced); err != nil {
			b.Fatal(err)
		}
		allOwn, allTraced = allOwn+own, allTraced+traced
	}
	b.ReportMetric(allTraced/float64(b.N), "ns/op")
	b.ReportMetric((allTraced-allOwn)/float64(b.N), "added-ns/op")
}
