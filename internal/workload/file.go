package workload

import (
	"fmt"
	"io"
	"os"
)

// contents returns what argument i starts with: its file's bytes if it has one.
func (w *Workload) contents(i int) (Data, error) {
	a := &w.Args[i]
	if a.File == "" {
		return w.Initial(i), nil
	}
	path := w.Beside(a.File)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if want := int64(a.Count) * int64(a.Type.Size()); info.Size() != want {
		return nil, fmt.Errorf("%s has %d bytes, but argument %s needs %d", path, info.Size(), a.Name, want)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := newData(a.Type, a.Count)
	_, err = io.ReadFull(file, data.Bytes())
	return data, err
}
