package trace

import (
	"encoding/binary"
	"fmt"
	"os"
)

// A writer appends records to a file. Each is the system's to keep by the time put returns, whatever becomes of the process.
type writer struct {
	out    output
	codec  codec
	failed bool
}

func newWriter(file *os.File) (*writer, error) {
	n, err := fmt.Fprintf(file, firstLine, version)
	return &writer{out: output{file: file, end: int64(n)}}, err
}

func (w *writer) put(r Record) {
	if w.failed {
		return
	}
	// The head goes just before the fields, once their length is known.
	var head [1 + binary.MaxVarintLen32]byte
	w.codec.bytes = append(w.codec.bytes[:0], head[:]...)
	head[0] = r.fields(&w.codec)
	size := 1 + binary.PutUvarint(head[1:], uint64(len(w.codec.bytes)-len(head)))
	record := w.codec.bytes[len(head)-size:]
	copy(record, head[:size])
	if err := w.out.add(record); err != nil {
		w.failed = true
		fmt.Fprintln(os.Stderr, "trefoil: the trace stops here:", err)
	}
}
