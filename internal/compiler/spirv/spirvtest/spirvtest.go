// Package spirvtest makes SPIR-V for tests, with the tools that users have.
package spirvtest

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func pipe(t testing.TB, input string, program string, args ...string) (string, error) {
	t.Helper()
	var log bytes.Buffer
	command := exec.Command(testenv.Need(t, program), args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, &log)
	}
	return string(output), nil
}

// Compile turns OpenCL C into SPIR-V. The error is the translator's, which refuses some of what clang makes when it optimises.
func Compile(t testing.TB, source string, flags ...string) (string, error) {
	t.Helper()
	code, err := pipe(t, source, "clang-15", append([]string{"-c", "-target", "spir64", "-emit-llvm", "-w", "-o", "-", "-x", "cl", "-"}, flags...)...)
	if err != nil {
		t.Fatal(err)
	}
	return pipe(t, code, "llvm-spirv-15", "--preserve-ocl-kernel-arg-type-metadata-through-string", "-", "-o", "-")
}

// Assemble turns SPIR-V's text form into a module.
func Assemble(t testing.TB, text string) string {
	t.Helper()
	module, err := pipe(t, text, "spirv-as", "--target-env", "spv1.4", "-", "-o", "-")
	if err != nil {
		t.Fatal(err)
	}
	return module
}
