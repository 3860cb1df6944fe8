//go:build !unix

package trace

import "os"

type output struct {
	file *os.File
	end  int64
}

func (o *output) add(record []byte) error {
	n, err := o.file.WriteAt(record, o.end)
	o.end += int64(n)
	return err
}
