package arm64

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

var objdumpLine = regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(.*?)\s*(//.*)?$`)

func disassemble(t *testing.T, code *codegen.Code) (lines []string) {
	objdump, path := testenv.Need(t, "aarch64-linux-gnu-objdump"), filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code.Bytes[:code.Text], 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(objdump, "-Dz", "-bbinary", "-maarch64", "--no-show-raw-insn", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range objdumpLine.FindAllStringSubmatch(string(output), -1) {
		lines = append(lines, strings.ReplaceAll(match[1], "\t", " "))
	}
	if len(lines) != code.Text/4 {
		t.Fatalf("objdump read %d instructions of %d", len(lines), code.Text/4)
	}
	return lines
}

func compiled(t *testing.T, m *ir.Module) *codegen.Code {
	code, err := Compile(m, target.NEON)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestFiles(t *testing.T) {
	gangtest.Files(t, "testdata/*.ir", func(t *testing.T, m *ir.Module) string {
		return strings.Join(disassemble(t, compiled(t, m)), "\n") + "\n"
	})
}

var forbidden = regexp.MustCompile(`undefined|udf|\b[xw](18|28|29)\b`)

func TestOnlyDefinedInstructionsOnFreeRegisters(t *testing.T) {
	for seed := range uint64(20) {
		code := compiled(t, gangtest.Random(seed).Module)
		for _, line := range disassemble(t, code) {
			if forbidden.MatchString(line) {
				t.Errorf("seed %d: %s", seed, line)
			}
		}
		if listed := strings.Count(code.Listing(), "\n") - strings.Count(code.Listing(), ".byte"); listed != code.Text/4 {
			t.Errorf("seed %d: the listing has %d instructions of %d", seed, listed, code.Text/4)
		}
	}
}

func TestEveryLogicalConstant(t *testing.T) {
	var e emitter
	var want []string
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			for turn := range period {
				pattern := bits.RotateLeft64((1<<ones-1)*(^uint64(0)/(1<<period-1)), turn)
				fields, ok := logicalConstant(pattern, ir.I64)
				if !ok {
					t.Fatalf("%#x is refused", pattern)
				}
				e.put(and ^ logicalToImm | is64 | fields)
				want = append(want, fmt.Sprintf("and x0, x0, #%#x", pattern))
			}
		}
	}
	var code codegen.Code
	e.finish(&code)
	for i, got := range disassemble(t, &code) {
		if got != want[i] {
			t.Fatalf("got %s, want %s", got, want[i])
		}
	}
}
