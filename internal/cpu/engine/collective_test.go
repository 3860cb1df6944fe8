package engine

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

const groupPreamble = `
#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n, int m)
#define I get_global_linear_id()
#define LANE get_sub_group_local_id()
#line 1
`

// groupShapes has rows that end with a sub-group and that do not, in ranges that the groups divide and that they do not.
var groupShapes = []randkernel.Case{
	{Global: []int{2}, Local: []int{1}},
	{Global: []int{128}, Local: []int{64}},
	{Global: []int{101}, Local: []int{37}, Offset: []int{1<<31 - 50}},
	{Global: []int{32, 5}, Local: []int{16, 3}},
	{Global: []int{2, 40}, Local: []int{1, 32}},
	{Global: []int{6, 5, 7}, Local: []int{3, 5, 7}, Offset: []int{3, 2, 1}},
	{Global: []int{21, 3, 3}, Local: []int{16, 2, 2}},
}

//go:embed testdata/groups/patterns.cl
var groupPatterns string

// member is a work-item as the specification describes it.
type member struct {
	x                  uint32
	linear, global     int
	group              []*member
	size, enqueuedSize [3]int
}

func (m *member) lane() int { return m.linear % abi.SubGroupSize }

func (m *member) subGroup() []*member {
	rest := m.group[m.linear-m.lane():]
	return rest[:min(len(rest), abi.SubGroupSize)]
}

// from is the value of another lane, or zero if there is none.
func (m *member) from(lane int) uint32 {
	if lane < 0 || lane >= len(m.subGroup()) {
		return 0
	}
	return m.subGroup()[lane].x
}

func membersOf(c randkernel.Case) []*member {
	global, local, groups := [3]int{1, 1, 1}, [3]int{1, 1, 1}, map[[3]int][]*member{}
	copy(global[:], c.Global)
	copy(local[:], c.Local)
	all := make([]*member, global[0]*global[1]*global[2])
	for i := range all {
		m := &member{x: binary.LittleEndian.Uint32(c.Args[1].Data[4*i:]), global: i, enqueuedSize: local}
		var group [3]int
		for d, id := range [3]int{i % global[0], i / global[0] % global[1], i / global[0] / global[1]} {
			group[d] = id / local[d]
			m.size[d] = min(local[d], global[d]-group[d]*local[d])
		}
		m.linear, groups[group], all[i] = len(groups[group]), append(groups[group], m), m
	}
	for _, group := range groups {
		for _, m := range group {
			m.group = group
		}
	}
	return all
}

func fold(members []*member, total uint32, with func(total uint32, m *member) uint32) uint32 {
	for _, m := range members {
		total = with(total, m)
	}
	return total
}

func sum(members []*member) uint32 {
	return fold(members, 0, func(total uint32, m *member) uint32 { return total + m.x })
}

func least(members []*member) uint32 {
	return fold(members, 1<<32-1, func(total uint32, m *member) uint32 { return min(total, m.x) })
}

func odd(members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.x&1 == 0 })
}

func ballot(members []*member) uint32 {
	return fold(members, 0, func(total uint32, m *member) uint32 { return total | 1<<m.lane() })
}

func sameKey(m *member) uint32 {
	return ballot(slices.DeleteFunc(slices.Clone(m.subGroup()), func(other *member) bool { return other.x%5 != m.x%5 }))
}

func truth(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func subGroupsIn(size [3]int) uint32 {
	return uint32(size[0]*size[1]*size[2]+abi.SubGroupSize-1) / abi.SubGroupSize
}

type definition struct {
	expression string
	want       func(m *member) uint32
}

var definitions = []definition{
	{"get_local_linear_id()", func(m *member) uint32 { return uint32(m.linear) }},
	{"get_local_size(0) + 100 * get_local_size(1) + 10000 * get_local_size(2)", func(m *member) uint32 { return uint32(m.size[0] + 100*m.size[1] + 10000*m.size[2]) }},
	{"get_enqueued_local_size(0)", func(m *member) uint32 { return uint32(m.enqueuedSize[0]) }},
	{"get_sub_group_id() * get_max_sub_group_size() + LANE", func(m *member) uint32 { return uint32(m.linear) }},
	{"get_sub_group_size()", func(m *member) uint32 { return uint32(len(m.subGroup())) }},
	{"get_num_sub_groups()", func(m *member) uint32 { return subGroupsIn(m.size) }},
	{"get_enqueued_num_sub_groups()", func(m *member) uint32 { return subGroupsIn(m.enqueuedSize) }},
	{"sub_group_reduce_add(x)", func(m *member) uint32 { return sum(m.subGroup()) }},
	{"(uint)sub_group_reduce_min((double)x)", func(m *member) uint32 { return least(m.subGroup()) }},
	{"sub_group_scan_inclusive_add((uchar)x)", func(m *member) uint32 { return sum(m.subGroup()[:m.lane()+1]) & 255 }},
	{"sub_group_scan_exclusive_min(x)", func(m *member) uint32 { return least(m.subGroup()[:m.lane()]) }},
	{"as_uint(sub_group_scan_exclusive_add(1.0f)) == as_uint((float)LANE)", func(*member) uint32 { return 1 }},
	{"sub_group_reduce_max(LANE == 0 ? 3 : NAN)", func(*member) uint32 { return 3 }},
	{"sub_group_reduce_add((half)1)", func(m *member) uint32 { return uint32(len(m.subGroup())) }},
	{"x & 1 ? sub_group_non_uniform_reduce_add(x) : 0", func(m *member) uint32 { return m.x & 1 * sum(odd(m.subGroup())) }},
	{"x & 1 ? sub_group_non_uniform_scan_exclusive_add(x) : 0", func(m *member) uint32 { return m.x & 1 * sum(odd(m.subGroup()[:m.lane()])) }},
	{"sub_group_non_uniform_reduce_logical_xor(x & 1 ? 6 : 0)", func(m *member) uint32 { return sum(m.subGroup()) & 1 }},
	{"({ uint y; for (;;) if (x % 5 == sub_group_broadcast_first(x % 5)) { y = sub_group_ballot(1).x; break; } y; })", sameKey},
	{"peers(x % 5)", sameKey},
	{"sub_group_clustered_reduce_add(x, 4)", func(m *member) uint32 {
		first := m.lane() &^ 3
		return m.from(first) + m.from(first+1) + m.from(first+2) + m.from(first+3)
	}},
	{"sub_group_ballot(x & 1).x", func(m *member) uint32 { return ballot(odd(m.subGroup())) }},
	{"sub_group_ballot_exclusive_scan(sub_group_ballot(x & 1))", func(m *member) uint32 { return uint32(len(odd(m.subGroup()[:m.lane()]))) }},
	{"sub_group_ballot_find_msb((uint4)(x | 1))", func(m *member) uint32 { return uint32(bits.Len16(uint16(m.x|1)) - 1) }},
	{"get_sub_group_gt_mask().x", func(m *member) uint32 { return 1<<abi.SubGroupSize - 2<<m.lane() }},
	{"x & 1 && sub_group_elect()", func(m *member) uint32 { return truth(m.x&1 != 0 && odd(m.subGroup())[0] == m) }},
	{"sub_group_all(x % 16) + 2 * sub_group_any(x % 16 == 0)", func(m *member) uint32 {
		return 1 + truth(slices.ContainsFunc(m.subGroup(), func(m *member) bool { return m.x%16 == 0 }))
	}},
	{"sub_group_broadcast((uint3)(0, 1, x), get_sub_group_size() - 1).z", func(m *member) uint32 { return m.from(len(m.subGroup()) - 1) }},
	{"sub_group_shuffle((ulong)x << 8, x % get_sub_group_size()) >> 8", func(m *member) uint32 { return m.from(int(m.x) % len(m.subGroup())) }},
	{"IF_THERE(LANE ^ 5, sub_group_shuffle_xor(x, 5))", func(m *member) uint32 { return m.from(m.lane() ^ 5) }},
	{"IF_THERE(LANE - 3, sub_group_shuffle_up((ushort)x, 3))", func(m *member) uint32 { return m.from(m.lane()-3) & 0xffff }},
	{"IF_THERE(LANE + 2, sub_group_shuffle_down(x, 2))", func(m *member) uint32 { return m.from(m.lane() + 2) }},
	{"IF_THERE(LANE - 1 & 15, sub_group_rotate(x, -1))", func(m *member) uint32 { return m.from((m.lane() - 1) & 15) }},
	{"IF_THERE(LANE ^ 2, sub_group_clustered_rotate(x, 6, 4))", func(m *member) uint32 { return m.from(m.lane() ^ 2) }},
	{"work_group_reduce_add(x)", func(m *member) uint32 { return sum(m.group) }},
	{"work_group_scan_inclusive_add((ulong)x)", func(m *member) uint32 { return sum(m.group[:m.linear+1]) }},
	{"work_group_scan_exclusive_add(x)", func(m *member) uint32 { return sum(m.group[:m.linear]) }},
	{"work_group_scan_exclusive_min(x)", func(m *member) uint32 { return least(m.group[:m.linear]) }},
	{"work_group_scan_exclusive_add(0.5f) * 2", func(m *member) uint32 { return uint32(m.linear) }},
	{"work_group_any(x % 64 == 0)", func(m *member) uint32 {
		return truth(slices.ContainsFunc(m.group, func(m *member) bool { return m.x%64 == 0 }))
	}},
	{"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1)", func(m *member) uint32 { return m.group[len(m.group)-1].x }},
}

func everyWay(bounds bool) []Options {
	all := append(ways(), Options{Sanitize: true, Target: target.Available()[0]})
	for i := range all {
		all[i].Bounds = bounds
	}
	return all
}

func TestCollectivesMeetTheirDefinitions(t *testing.T) {
	const perKernel = 16 // the words that each item has
	// Work-groups combine in another way where a kernel has no sub-groups.
	others := slices.IndexFunc(definitions, func(d definition) bool { return strings.HasPrefix(d.expression, "work_group") })
	for _, rows := range append(slices.Collect(slices.Chunk(definitions, perKernel)), definitions[others:]) {
		source := groupPreamble + `
			#define IF_THERE(lane, y) (y) * ((lane) < get_sub_group_size())
			uint peers(uint key) { for (;;) if (key == sub_group_broadcast_first(key)) return sub_group_ballot(1).x; }
			KERNEL(k) { uint x = in[I];
		`
		for i, row := range rows {
			source += fmt.Sprintf("out[I * %d + %d] = %s;\n", perKernel, i, row.expression)
		}
		p := build(t, source+"}", "-cl-std=CL3.0")
		for i, c := range groupShapes {
			c.Kernel, c.Args = "k", patternArgs(c.Global)
			out, err := launch(t, load(t, p, "k", Options{}), c)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range membersOf(c) {
				for j, row := range rows {
					if got, want := binary.LittleEndian.Uint32(out[0][4*(m.global*perKernel+j):]), row.want(m); got != want {
						t.Fatalf("%s is %#x, not %#x, for item %d of %v in groups of %v", row.expression, got, want, m.global, c.Global, c.Local)
					}
				}
			}
			agrees(t, p, c, everyWay(i%2 == 0))
		}
	}
}

func TestGroupPatterns(t *testing.T) {
	p := build(t, groupPreamble+groupPatterns, "-cl-std=CL3.0")
	for _, kernel := range p.Kernels() {
		t.Run(kernel.Name, func(t *testing.T) {
			want := abi.SubGroupSize
			if strings.HasPrefix(kernel.Name, "waits") {
				want = 1
			}
			if got := load(t, p, kernel.Name, Options{}).SubGroupSize; got != want {
				t.Errorf("sub-groups have %d items, not %d", got, want)
			}
			for i, c := range groupShapes {
				if c.Kernel, c.Args = kernel.Name, patternArgs(c.Global); !agrees(t, p, c, everyWay(i%2 == 1)) {
					break
				}
			}
		})
	}
}

func TestRandomCollectives(t *testing.T) {
	for seed := range seedsFor(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := randkernel.Generate(seed, randkernel.Config{Features: randkernel.Features(*features) | randkernel.Collectives, Statements: 4 + int(seed%5)*4})
			if !agrees(t, build(t, c.Source, "-cl-std=CL3.0"), c, everyWay(seed%3 == 0)[:len(ways())]) && *show {
				t.Log(c.Source)
			}
		})
	}
}

func TestFaultsNameTheItemOfASubGroup(t *testing.T) {
	p := build(t, groupPreamble+`KERNEL(k) {
		bool strays = get_global_id(0) == 17 && get_global_id(1) == 9;
		out[I + 100000 * strays] = sub_group_reduce_add(1);
	}`, "-cl-std=CL3.0")
	c := randkernel.Case{Global: []int{8, 8}, Local: []int{5, 5}, Offset: []int{10, 2}, Args: patternArgs([]int{64})}
	for _, o := range everyWay(true) {
		if _, err := launch(t, load(t, p, "k", o), c); err == nil || !strings.Contains(err.Error(), "work-item (17, 9) writes out") {
			t.Errorf("on %v: %v", o, err)
		}
	}
}
