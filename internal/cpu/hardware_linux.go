package cpu

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func (h *hardware) askSystem() {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		h.memoryBytes = info.Totalram * uint64(info.Unit)
	}
	root := os.DirFS("/")
	h.readProcessor(root)
	h.readControlGroups(root)
}

// readStart returns the first page of a file, or nothing. The rest of /proc/cpuinfo is slow to make.
func readStart(root fs.FS, name string) string {
	f, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	var page [4096]byte
	n, _ := f.Read(page[:])
	return strings.TrimSpace(string(page[:n]))
}

func (h *hardware) readProcessor(root fs.FS) {
	first, _, _ := strings.Cut(readStart(root, "proc/cpuinfo"), "\n\n")
	for line := range strings.Lines(first) {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(name) {
		case "model name":
			h.model = value
		case "cpu MHz":
			megahertz, _ := strconv.ParseFloat(value, 64)
			h.megahertz = int(megahertz)
		}
	}
	for level := 4; level >= 0; level-- {
		size := readStart(root, "sys/devices/system/cpu/cpu0/cache/index"+strconv.Itoa(level)+"/size")
		if kilobytes := positive(strings.TrimSuffix(size, "K")); kilobytes > 0 {
			h.cacheBytes = kilobytes << 10
			return
		}
	}
}

// positive is zero for "max" and -1, which mean no limit, and for a missing file.
func positive(text string) uint64 {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// readControlGroups applies the limits of the process's groups and their ancestors, in both versions.
func (h *hardware) readControlGroups(root fs.FS) {
	for line := range strings.Lines(readStart(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		controllers := strings.Split(fields[1], ",")
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			read := func(name string) string { return readStart(root, path.Join("sys/fs/cgroup", fields[1], group, name)) }
			switch {
			case fields[1] == "":
				quota, period, _ := strings.Cut(read("cpu.max"), " ")
				h.limitProcessors(quota, period)
				h.limitMemory(read("memory.max"))
			case slices.Contains(controllers, "cpu"):
				h.limitProcessors(read("cpu.cfs_quota_us"), read("cpu.cfs_period_us"))
			case slices.Contains(controllers, "memory"):
				h.limitMemory(read("memory.limit_in_bytes"))
			}
			if group == "/" {
				break
			}
		}
	}
}

func (h *hardware) limitProcessors(quota, period string) {
	if q, p := positive(quota), positive(period); q > 0 && p > 0 {
		h.processors = int(min(uint64(h.processors), (q-1)/p+1))
	}
}

func (h *hardware) limitMemory(limit string) {
	if n := positive(limit); n > 0 {
		h.memoryBytes = min(h.memoryBytes, n)
	}
}
