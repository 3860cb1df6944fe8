package workload

import (
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/trefoil-cl/trefoil/cl"
)

// maxValue is far more elements than any device takes in an argument.
const maxValue = 1 << 16

// contents returns what argument i starts with: its file's bytes if it has one.
func (w *Workload) contents(i int) (Data, error) {
	a := &w.Args[i]
	if a.File == "" {
		return w.Initial(i), nil
	}
	path := w.beside(a.File)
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

// asValue returns an array of cl.Raw, which suits any parameter of its size.
func asValue(data Data) any {
	bytes := raw(data)
	return reflect.ValueOf(bytes).Convert(reflect.ArrayOf(len(bytes), reflect.TypeFor[cl.Raw]())).Interface()
}
