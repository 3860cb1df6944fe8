package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

const (
	version   = 1
	firstLine = "trefoil trace %d\n"
	// maxRecord leaves room for a program's source.
	maxRecord = 1 << 28
)

// Errors of Records.
var (
	ErrNotTrace = errors.New("it is not a trace")
	ErrDamaged  = errors.New("the trace is damaged or cut short")
)

// Records reads a trace, which may still be growing. An error ends the sequence.
func Records(from io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if err := read(bufio.NewReaderSize(from, 1<<16), yield); err != nil {
			yield(nil, err)
		}
	}
}

func readVersion(r *bufio.Reader) (found int, err error) {
	line, err := r.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return 0, err
	}
	if _, err := fmt.Sscanf(string(line), firstLine, &found); err != nil || string(line) != fmt.Sprintf(firstLine, found) { // as after a change of line endings
		return 0, ErrNotTrace
	}
	return found, nil
}

func read(r *bufio.Reader, yield func(Record, error) bool) error {
	found, err := readVersion(r)
	if err != nil {
		return err
	}
	if found != version {
		return fmt.Errorf("the trace has version %d, and this program reads version %d", found, version)
	}
	var body []byte
	c := new(codec)
	for {
		tag, err := r.ReadByte()
		if errors.Is(err, io.EOF) || err == nil && tag == 0 {
			return nil
		} else if err != nil {
			return err
		}
		size, err := binary.ReadUvarint(r)
		if err != nil || size > maxRecord {
			return ErrDamaged
		}
		body = slices.Grow(body[:0], int(size))[:size]
		if _, err := io.ReadFull(r, body); err != nil {
			return ErrDamaged
		}
		if int(tag) >= len(blank) {
			continue
		}
		record := blank[tag]()
		*c = codec{bytes: body, reading: true}
		if record.fields(c); c.damaged {
			return ErrDamaged
		}
		if !yield(record, nil) {
			return nil
		}
	}
}
