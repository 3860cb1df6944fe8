package amd64

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// disassemble returns what objdump reads at each offset.
func disassemble(t *testing.T, code []byte) map[int]string {
	if runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("only GNU objdump for x86-64 can judge the encoder")
	}
	objdump := testenv.Need(t, "objdump")
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(objdump, "-D", "-z", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := map[int]string{}
	for line := range strings.Lines(string(out)) {
		offset, text, _ := strings.Cut(strings.TrimSpace(line), ":\t")
		if at, err := strconv.ParseInt(offset, 16, 64); err == nil {
			lines[int(at)] = text
		}
	}
	return lines
}

var (
	decoration  = regexp.MustCompile(`\{evex\}|\{1to\d+\}|\+0x0\b|abs\b`)
	poolOperand = regexp.MustCompile(`rip\+0x[0-9a-f]+(.*)#0x([0-9a-f]+)$`)
)

// normal removes the differences of style between objdump and a listing.
func normal(text string) string {
	text = strings.ToLower(text)
	if strings.ContainsAny(text, "{+") || strings.HasPrefix(text, "movabs") {
		text = decoration.ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(text, " ", "")
	if before, digits, ok := strings.Cut(text, ",-0x"); ok {
		n, _ := strconv.ParseUint(digits, 16, 64)
		return fmt.Sprintf("%s,%#x", before, uint32(-n))
	}
	if i := strings.LastIndex(text, ",0xffffffff"); i >= 0 && len(text)-i == len(",0x")+16 {
		return text[:i+3] + text[i+11:]
	}
	return text
}

func sizesOf(r *row) []uint8 {
	switch {
	case r.sized:
		return []uint8{4, 8}
	case r.has(widest):
		return []uint8{64}
	}
	sizes := []uint8{16}
	for _, o := range r.operands[:r.count] {
		if o.class == codegen.Vector && o.bytes == 0 {
			sizes = []uint8{16, 32, 64}[bit(r.has(wide)) : 2+bit(r.has(evex))]
		}
	}
	return sizes
}

// sample makes a valid instruction of a row.
func sample(rng *rand.Rand, o op) instruction {
	r := &rows[o]
	sizes := sizesOf(r)
	in := instruction{op: o, size: sizes[rng.IntN(len(sizes))], imm: int32(2 + rng.IntN(100))}
	extended := r.has(evex) && rng.IntN(3) > 0
	counts := [...]int{codegen.General: 16, codegen.Vector: 16 << bit(extended), codegen.Mask: 8}
	vectors := rng.Perm(counts[codegen.Vector]) // a gather's must differ
	for i, o := range r.operands[:r.count] {
		if in.regs[i] = o.class.Reg(rng.IntN(counts[o.class])); o.class == codegen.Vector {
			in.regs[i] = o.class.Reg(vectors[i])
		}
	}
	indexed := r.rm >= 0 && r.operands[r.rm].vsib
	if r.rm >= 0 && (r.has(memOnly) || !r.has(regOnly) && rng.IntN(2) == 0) {
		in.regs[r.rm] = memory
		in.address = address{reg(rng.IntN(16)), reg(rng.IntN(16)), 1 << rng.IntN(4), int32(rng.IntN(260)-130) << rng.IntN(8) * int32(rng.IntN(3))}
		if indexed {
			in.index = codegen.Vector.Reg(vectors[4])
		} else if in.index == rsp || rng.IntN(2) == 0 {
			in.index = noReg
		}
		in.broadcast = extended && r.has(spreads) && rng.IntN(2) == 0
	}
	if indexed && r.has(evex) || extended && r.has(masked) && rng.IntN(2) == 0 {
		in.mask = uint8(1 + rng.IntN(7))
		in.zeroing = !indexed && in.regs[0].Class() == codegen.Vector && rng.IntN(2) == 0
	}
	switch {
	case r.has(plusCond):
		in.imm %= 16
	case strings.Contains(r.name, "*"):
		in.imm = []int32{0, 1, 2, 4, 5, 6}[rng.IntN(6)]
	case r.immBytes == 4:
		in.imm = (in.imm - 50) << (rng.IntN(2) * 16)
	}
	return in
}

func TestEveryRowAgreesWithObjdump(t *testing.T) {
	const samples = 40
	rng := rand.New(rand.NewPCG(1, 1))
	var code []byte
	var offsets []int
	var texts []string
	for o := 1; o < len(rows); o++ {
		for range samples {
			in := sample(rng, op(o))
			offsets, texts = append(offsets, len(code)), append(texts, in.String())
			code, _ = encode(code, &in)
		}
	}
	lines := disassemble(t, code)
	for i := 0; i < len(offsets); i++ {
		if got := lines[offsets[i]]; normal(got) != normal(texts[i]) {
			t.Errorf("%s is read as %q", texts[i], got)
			i += samples - 1 - i%samples
		}
	}
}

// The listing is made apart from the bytes, so this checks that both say the
// same, that jumps land on their labels, and that constants are where they are sought.
func TestProgramsAgreeWithObjdump(t *testing.T) {
	for _, v := range variants {
		for seed := range uint64(16) {
			m := randomIdioms(seed)
			if seed%2 == 0 {
				m = gangtest.Random(seed).Module
			}
			code, err := compile(m, v.target, v.tuning)
			if err != nil {
				t.Fatal(err)
			}
			if err := compareListing(code, disassemble(t, code.Bytes[:code.Text])); err != nil {
				t.Errorf("%s, seed %d: %v", v.name, seed, err)
			}
		}
	}
}

func compareListing(code *codegen.Code, lines map[int]string) error {
	type entry struct {
		at   int
		text string
	}
	var entries []entry
	var waiting []string
	labels := map[string]int{}
	for line := range strings.Lines(code.Listing()) {
		line = strings.TrimSpace(line)
		offset, text, _ := strings.Cut(line, "  ")
		if at, err := strconv.ParseInt(offset, 16, 64); err == nil {
			entries = append(entries, entry{int(at), text})
			for _, label := range waiting {
				labels[label] = int(at)
			}
			waiting = nil
		} else if label, ok := strings.CutSuffix(line, ":"); ok {
			waiting = append(waiting, label)
		}
	}
	pool := (code.Text + codegen.FrameAlign - 1) &^ (codegen.FrameAlign - 1)
	for _, e := range entries {
		got := normal(lines[e.at])
		if parts := poolOperand.FindStringSubmatch(got); parts != nil {
			at, _ := strconv.ParseInt(parts[2], 16, 64)
			got = normal(strings.Replace(got, parts[0], fmt.Sprintf("pool%+#x%s", int(at)-pool, parts[1]), 1))
		}
		name, label, _ := strings.Cut(e.text, " ")
		if to, ok := labels[label]; ok {
			target, _ := strconv.ParseInt(strings.TrimPrefix(got, name), 0, 64)
			if int(target) == to {
				continue
			}
		}
		if got != normal(e.text) {
			return fmt.Errorf("at %#x, %s is read as %q", e.at, e.text, lines[e.at])
		}
	}
	return nil
}

// Most machines cannot run AVX-512, so this is all that they know of its rarer forms.
func TestEveryOperationDecodes(t *testing.T) {
	var text []byte
	gangtest.Suite(t, func(m *ir.Module, in, out uintptr) (uint64, error) {
		result, err := gangtest.Interpret(m, in, out)
		if err != nil {
			return 0, err
		}
		code, err := compile(m, avx512.target, avx512.tuning)
		if err == nil {
			text = append(text, code.Bytes[:code.Text]...)
		}
		return result, err
	}, 0)
	for at, line := range disassemble(t, text) {
		if strings.Contains(line, "bad)") || strings.Contains(line, "bad}") {
			t.Fatalf("at %#x objdump reads %q", at, line)
		}
	}
}
