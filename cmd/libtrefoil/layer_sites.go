//go:build cgo && linux

package main

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>

struct place { const char *module; uintptr_t address; };

static struct place locate(uintptr_t address) {
    Dl_info info;
    struct link_map *module;
    if (!dladdr1((void *)address, &info, (void **)&module, RTLD_DL_LINKMAP)) return (struct place){"?", address};
    return (struct place){module->l_name, address - module->l_addr};
}
*/
import "C"
import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

var (
	sitesMu     sync.Mutex
	sites       = map[uintptr]*callSite{}
	recentSites [256]atomic.Pointer[callSite] // to be found without the lock
)

// A callSite is a return address in the program, and its number in the trace.
type callSite struct {
	address uintptr
	number  int
}

func (c *traced) site() int { return siteAt(c.returnAddress()).number }

// knownSite returns nil for an address that has no number yet.
func knownSite(address uintptr) *callSite {
	slot := &recentSites[uint8(address^address>>8)]
	s := slot.Load()
	if s == nil || s.address != address {
		sitesMu.Lock()
		s = sites[address]
		sitesMu.Unlock()
		slot.Store(s)
	}
	return s
}

func siteAt(address uintptr) *callSite {
	if known := knownSite(address); known != nil {
		return known
	}
	place := C.locate(C.uintptr_t(address)) // takes the dynamic linker's lock, which a caller may hold
	s := trace.Site{Module: C.GoString(place.module), Address: uint64(place.address)}
	// A module that cannot be found is shown without its lines.
	if s.Module == "" {
		s.Module, _ = os.Executable()
	}
	s.Module, _ = filepath.Abs(s.Module)
	if info, err := os.Stat(s.Module); err == nil {
		s.Modified = info.ModTime().Unix()
	}
	sitesMu.Lock()
	defer sitesMu.Unlock()
	if sites[address] == nil {
		sites[address] = &callSite{address, recorder.Site(s)}
	}
	return sites[address]
}
