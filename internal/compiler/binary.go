package compiler

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// A binary holds preprocessed source and SPIR-V, because the languages are stable and the IR is not:
//
//	magic, version (1 byte), CRC-32 of the rest (4 bytes, little-endian), and the payload in DEFLATE
//	payload: kind, settings, then for each translation unit
//	         language version, dialect, length, text
//	         or, since version 2: 0, length, name, length, SPIR-V module
//
// Numbers in the payload are unsigned varints.
const (
	binaryMagic   = "\x7fTREFOIL"
	binaryVersion = 2
	headerBytes   = len(binaryMagic) + 1 + 4
	maxPayload    = 256 << 20
)

// portable is the forms of a program that are made only on request.
type portable struct {
	hashed, packed sync.Once
	hash           [sha256.Size]byte
	binary         []byte
}

// unitText is the portable form of one translation unit.
type unitText struct {
	module  string // the name, if the text is SPIR-V
	dialect parse.Config
	printed sync.Once
	tokens  *cpp.Output // until it is printed
	text    []byte
}

func (u *unitText) print() {
	if u.text == nil {
		u.text = u.tokens.Text()
	}
	u.tokens = nil
}

// The bits of a binary's settings. The three below these may be set, and mean nothing.
const (
	noBoundsChecksBit = 8 << iota
	uniformGroupsBit
	settingsLimit
)

// The bits of a unit's dialect.
const (
	singleConstsBit = 1 << iota
	genericBit
	dialectLimit
)

func bitIf(set bool, bit uint64) uint64 {
	if set {
		return bit
	}
	return 0
}

// writePayload writes to a hash or to memory, which cannot fail.
func (p *Program) writePayload(w io.Writer) {
	numbers := func(values ...uint64) {
		var encoded []byte
		for _, v := range values {
			encoded = binary.AppendUvarint(encoded, v)
		}
		_, _ = w.Write(encoded)
	}
	numbers(uint64(p.kind), bitIf(p.settings.NoBoundsChecks, noBoundsChecksBit)|bitIf(p.settings.UniformGroups, uniformGroupsBit))
	for _, u := range p.texts {
		u.printed.Do(u.print)
		if u.module == "" {
			numbers(uint64(u.dialect.Version), bitIf(u.dialect.SingleConsts, singleConstsBit)|bitIf(u.dialect.Generic, genericBit))
		} else {
			numbers(0, uint64(len(u.module)))
			_, _ = io.WriteString(w, u.module)
		}
		numbers(uint64(len(u.text)))
		_, _ = w.Write(u.text)
	}
}

// Hash identifies the program: equal hashes mean equal modules and settings. It survives Binary and Open.
func (p *Program) Hash() [sha256.Size]byte {
	p.hashed.Do(func() {
		h := sha256.New()
		p.writePayload(h)
		h.Sum(p.hash[:0])
	})
	return p.hash
}

// Binary returns the portable form, which must not be changed.
func (p *Program) Binary() []byte {
	p.packed.Do(func() { p.binary = pack(p.writePayload) })
	return p.binary
}

func pack(writePayload func(io.Writer)) []byte {
	out := bytes.NewBuffer(append([]byte(binaryMagic), binaryVersion, 0, 0, 0, 0))
	w, _ := flate.NewWriter(out, flate.BestSpeed)
	writePayload(w)
	_ = w.Close()
	packed := out.Bytes()
	binary.LittleEndian.PutUint32(packed[headerBytes-4:], crc32.ChecksumIEEE(packed[headerBytes:]))
	return packed
}

func unpack(packed []byte) ([]byte, error) {
	if len(packed) < headerBytes || !bytes.HasPrefix(packed, []byte(binaryMagic)) {
		return nil, errors.New("it was not made by Trefoil")
	}
	if version := packed[len(binaryMagic)]; version == 0 || version > binaryVersion {
		return nil, fmt.Errorf("its format is version %d, and this release reads up to version %d", version, binaryVersion)
	}
	if binary.LittleEndian.Uint32(packed[headerBytes-4:]) != crc32.ChecksumIEEE(packed[headerBytes:]) {
		return nil, errors.New("it is damaged: the checksum does not match")
	}
	payload, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed[headerBytes:])), maxPayload+1))
	if len(payload) > maxPayload {
		return nil, fmt.Errorf("it holds more than %d MiB", maxPayload>>20)
	}
	return payload, err
}

// Open reads what Binary gave, in this release or an earlier one.
func Open(packed []byte) (*Program, error) {
	payload, err := unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBinary, err)
	}
	report := source.Reporter{Log: &source.Log{Quiet: true}}
	number := func(least, most int) uint64 {
		n, size := binary.Uvarint(payload)
		if size <= 0 || n < uint64(least) || n > uint64(most) {
			report.Fatalf(0, "the contents are malformed")
		}
		payload = payload[size:]
		return n
	}
	text := func() []byte {
		length := number(1, len(payload))
		if length > uint64(len(payload)) {
			report.Fatalf(0, "the contents are cut short")
		}
		text := payload[:length]
		payload = payload[length:]
		return text
	}
	p := new(Program)
	p, _, err = p.produce(report.Log, ErrBinary, func() {
		p.kind = Kind(number(int(Object), int(Executable)))
		settings := number(0, settingsLimit-1)
		p.settings = Settings{NoBoundsChecks: settings&noBoundsChecksBit != 0, UniformGroups: settings&uniformGroupsBit != 0}
		for len(payload) > 0 {
			if payload[0] == 0 {
				payload = payload[1:]
				p.addModule(string(text()), string(text()), report.Log)
				continue
			}
			version, bits, preprocessed := number(100, 310), number(0, dialectLimit-1), text()
			dialect := parse.Config{Version: int(version), SingleConsts: bits&singleConstsBit != 0, Generic: bits&genericBit != 0}
			u := p.addUnit(clc.Reread(string(preprocessed), report.Log), dialect, report.Log)
			u.tokens, u.text = nil, preprocessed
		}
	})
	return p, err
}

// IsBinary reports whether a file begins as a program binary does.
func IsBinary(text string) bool { return strings.HasPrefix(text, binaryMagic) }
