package cpu

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

func files(namesAndTexts ...string) fs.FS {
	root := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		root[pair[0]] = &fstest.MapFile{Data: []byte(pair[1] + "\n")}
	}
	return root
}

func TestControlGroupsLimitTheDevice(t *testing.T) {
	const self, at = "proc/self/cgroup", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		root       fs.FS
		processors int
		memory     uint64
	}{
		"none":      {files(), 8, 1000},
		"unlimited": {files(self, "0::/", at+"cpu.max", "max 100000", at+"memory.max", "max"), 8, 1000},
		"generous":  {files(self, "0::/", at+"cpu.max", "1600000 100000", at+"memory.max", "2000"), 8, 1000},
		"ancestor":  {files(self, "0::/a/b", at+"a/cpu.max", "250000 100000", at+"a/b/cpu.max", "400000 100000", at+"memory.max", "300"), 3, 300},
		"version 1": {files(self, "3:cpu,cpuacct:/unseen\n2:memory:/m",
			at+"cpu,cpuacct/cpu.cfs_quota_us", "5000", at+"cpu,cpuacct/cpu.cfs_period_us", "100000", at+"memory/m/memory.limit_in_bytes", "500"), 1, 500},
		"version 1, unlimited": {files(self, "3:cpu:/", at+"cpu/cpu.cfs_quota_us", "-1", at+"cpu/cpu.cfs_period_us", "100000"), 8, 1000},
	} {
		h := hardware{processors: 8, memoryBytes: 1000}
		if h.readControlGroups(c.root); h.processors != c.processors || h.memoryBytes != c.memory {
			t.Errorf("%s: got %+v", name, h)
		}
	}
}

func TestTheProcessorIsDescribed(t *testing.T) {
	var h hardware
	h.readProcessor(files("proc/cpuinfo", "model\t: 1\nmodel name\t: Chip 9\ncpu MHz\t\t: 2200.5\n\nmodel name\t: Other",
		"sys/devices/system/cpu/cpu0/cache/index0/size", "32K", "sys/devices/system/cpu/cpu0/cache/index3/size", "8192K"))
	if want := (hardware{model: "Chip 9", megahertz: 2200, cacheBytes: 8 << 20}); h != want {
		t.Errorf("got %+v, want %+v", h, want)
	}
}
