package codecache

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/trefoil-cl/trefoil"

// Compiler identifies the running compiler, for use in keys. It is empty if that cannot be done.
//
// Programs built with one published version share their entries. Otherwise the
// compiler is known by the file that holds it.
var Compiler = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			if m.Path == module && m.Replace == nil && m.Sum != "" {
				return m.Sum
			}
		}
	}
	path := ownFile()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
})

// ownFile is the executable or, where the system can say, the shared library that this code is in.
func ownFile() string {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil || runtime.GOOS != "linux" { // under Wine, a Windows program can open that file too
		path, _ := os.Executable()
		return path
	}
	here := uint64(reflect.ValueOf(Default).Pointer())
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil && start <= here && here < end {
			if i := strings.IndexByte(line, '/'); i >= 0 {
				return strings.TrimSuffix(line[i:], "\n")
			}
		}
	}
	return ""
}
