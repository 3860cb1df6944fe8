//go:build unix

package trace

import (
	"os"

	"golang.org/x/sys/unix"
)

// The window grows with the file, between these sizes.
const minWindow, maxWindow = 16 << 10, 1 << 20

// An output maps the end of the file, so that a record needs no system call and no flush.
type output struct {
	file   *os.File
	end    int64
	window []byte
	free   []byte // the end of the window
}

// add stores the tag last. Until then the record reads as the end of the file.
func (o *output) add(record []byte) error {
	if len(record) >= len(o.free) {
		if err := o.advance(len(record) + 1); err != nil {
			return err
		}
	}
	copy(o.free[1:], record[1:])
	o.free[0] = record[0]
	o.free = o.free[len(record):]
	o.end += int64(len(record))
	return nil
}

// advance writes the zeros that it maps: on a full disk that gives an error, where a hole would give SIGBUS.
func (o *output) advance(need int) error {
	size := max(need, int(min(max(o.end/4, minWindow), maxWindow)))
	var zeros [minWindow]byte
	for done := 0; done < size; done += len(zeros) {
		if _, err := o.file.WriteAt(zeros[:], o.end+int64(done)); err != nil {
			return err
		}
	}
	used := int(o.end % int64(os.Getpagesize()))
	window, err := unix.Mmap(int(o.file.Fd()), o.end-int64(used), used+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	if o.window != nil {
		err = unix.Munmap(o.window)
	}
	o.window, o.free = window, window[used:]
	return err
}
