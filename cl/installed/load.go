package installed

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func init() { attach.Platforms = platforms }

// platforms loads the drivers. They are never unloaded: few survive that.
var platforms = sync.OnceValues(func() ([]driver.Platform, error) {
	if !supported {
		return nil, fmt.Errorf("installed drivers are not supported on %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	defer guardSignals()()
	var l loader
	switch runtime.GOOS {
	case "darwin":
		l.loadSystem("/System/Library/Frameworks/OpenCL.framework/OpenCL")
	case "windows":
		l.loadSystem("OpenCL.dll")
	default:
		l.loadVendors(os.Getenv("OCL_ICD_FILENAMES"), os.Getenv("OCL_ICD_VENDORS"))
	}
	return l.platforms, l.broken
})

// A loader gathers platforms, and the reasons for those that it cannot.
type loader struct {
	libraries []uintptr
	platforms []driver.Platform
	broken    error
}

func (l *loader) report(source string, err error) {
	if err != nil {
		l.broken = errors.Join(l.broken, fmt.Errorf("%s: %w", source, err))
	}
}

// loadSystem takes every platform from the system's own loader, if there is one.
func (l *loader) loadSystem(name string) {
	library, err := openLibrary(name)
	if err == nil {
		l.report(name, l.addPlatforms(symbol(library, "clGetPlatformIDs"), func(_ uintptr, e entry) uintptr {
			return symbol(library, entryNames[e])
		}))
	}
}

// loadVendors follows the two variables as the ICD loaders do.
func (l *loader) loadVendors(libraries, vendors string) {
	for _, name := range filepath.SplitList(libraries) {
		if name != "" {
			l.report("OCL_ICD_FILENAMES", l.loadDriver(name))
		}
	}
	place := cmp.Or(vendors, "/etc/OpenCL/vendors")
	files, err := os.ReadDir(place)
	switch {
	case err == nil:
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".icd" {
				l.loadFile(filepath.Join(place, file.Name()))
			}
		}
	case filepath.Ext(place) == ".icd":
		l.loadFile(place)
	case strings.Contains(filepath.Base(place), ".so"):
		l.report("OCL_ICD_VENDORS", l.loadDriver(place))
	case vendors != "":
		l.report("OCL_ICD_VENDORS", err)
	}
	const nvidia = "libnvidia-opencl.so.1" // which containers often have without its .icd file
	if vendors == "" && orZero(openLibrary(nvidia)) != 0 {
		l.report(nvidia, l.loadDriver(nvidia))
	}
}

func (l *loader) loadFile(path string) {
	text, err := os.ReadFile(path)
	if err == nil {
		name, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
		err = l.loadDriver(strings.TrimSpace(name))
	}
	l.report(path, err)
}

func (l *loader) loadDriver(name string) error {
	switch {
	case name == "" || strings.ContainsRune(name, 0):
		return errors.New("it does not name a library")
	case strings.HasPrefix(filepath.Base(name), "libtrefoil"): // the built-in device
		return nil
	}
	library, err := openLibrary(name)
	if err != nil || slices.Contains(l.libraries, library) {
		return err
	}
	l.libraries = append(l.libraries, library)
	lookUp := symbol(library, "clGetExtensionFunctionAddress")
	if lookUp == 0 {
		return fmt.Errorf("%s is not an OpenCL driver: it has no clGetExtensionFunctionAddress", name)
	}
	extension := func(name string) uintptr { return callAppending(lookUp, nil, uintptr(cString(name))) }
	byName := extension("clIcdGetFunctionAddressForPlatformKHR") // version 2 of cl_khr_icd
	list := cmp.Or(extension("clIcdGetPlatformIDsKHR"), symbol(library, "clIcdGetPlatformIDsKHR"))
	return l.addPlatforms(list, func(platform uintptr, e entry) uintptr {
		if byName != 0 {
			if address := callAppending(byName, nil, platform, uintptr(cString(entryNames[e]))); address != 0 {
				return address
			}
		}
		return (*(**api)(foreign(platform)))[e]
	})
}

// addPlatforms takes a function like clGetPlatformIDs, and a way to find each platform's entries.
func (l *loader) addPlatforms(list uintptr, find func(platform uintptr, e entry) uintptr) error {
	if list == 0 {
		return errors.New("the library cannot list its platforms")
	}
	ids, count := make([]uintptr, 64), new(uint32)
	code := driver.Code(callAppending(list, nil, uintptr(len(ids)), uintptr(unsafe.Pointer(&ids[0])), uintptr(unsafe.Pointer(count))))
	if code != driver.SUCCESS || *count == 0 {
		return fmt.Errorf("the driver has no platform (%w); its hardware or kernel module may be missing", cmp.Or(code, driver.PLATFORM_NOT_FOUND_KHR))
	}
	for _, id := range ids[:min(int(*count), len(ids))] {
		if p := newPlatform(id, find); p.info.Name != "Trefoil" {
			l.platforms = append(l.platforms, p)
		}
	}
	return nil
}
