//go:build !linux || !amd64

package installed

func callForCode(function uintptr, args []uintptr) int32 { return int32(callC(function, args)) }

func callEach(function uintptr, objects []uintptr) {
	for i := range objects {
		callC(function, objects[i:i+1])
	}
}
