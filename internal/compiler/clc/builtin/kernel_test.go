package builtin_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/printf"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

func TestFacts(t *testing.T) {
	text, err := os.ReadFile("testdata/facts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for fact := range strings.Lines(string(text)) {
		if fact = strings.TrimSpace(fact); fact == "" || fact[0] == '#' {
			continue
		}
		out := []int32{1, 1, 1}
		build(t, `kernel void k(global int *out) {
			int one = out[get_global_id(0)], words[32] __attribute__((aligned(128)));
			uchar bytes[32];
			for (int i = 0; i < 32; i++) words[i] = bytes[i] = i;
			out[get_global_id(0)] = (%s) ? 2 : 0;
		}`, fact).run(len(out), out)
		if !slices.Equal(out, []int32{2, 2, 2}) {
			t.Errorf("false: %s", fact)
		}
	}
}

func TestWorkItemFunctions(t *testing.T) {
	out := make([]uint64, 4*7+3)
	build(t, `kernel void k(global ulong *out) {
		if (get_global_linear_id() != 4 * 6 * 2 - 2) return;
		for (uint d = 0; d < 4; d++) {
			*out++ = get_global_id(d), *out++ = get_local_id(d), *out++ = get_group_id(d);
			*out++ = get_global_size(d), *out++ = get_local_size(d), *out++ = get_num_groups(d), *out++ = get_global_offset(d);
		}
		*out++ = get_work_dim(), *out++ = get_local_linear_id(), *out++ = get_enqueued_local_size(1);
	}`).launch(&abi.Launch{Dims: 3, Global: [3]uint64{4, 6, 2}, Local: [3]uint64{2, 3, 1}, Offset: [3]uint64{10, 20, 30}}, out)
	want := []uint64{12, 0, 1, 4, 2, 2, 10, 25, 2, 1, 6, 3, 2, 20, 31, 0, 1, 2, 1, 2, 30, 0, 0, 0, 1, 1, 1, 0, 3, 4, 3}
	if !slices.Equal(out, want) {
		t.Errorf("got %v, want %v", out, want)
	}
}

func TestAsyncCopies(t *testing.T) {
	const count = 11
	in, out := make([]int32, 2*count*4), make([]int32, count*4)
	for i := range in {
		in[i] = int32(i)
	}
	build(t, `kernel void k(global const int3 *in, global int3 *out) {
		local int3 tile[%[1]d];
		prefetch(in, 4);
		event_t e = async_work_group_strided_copy(tile, in, %[1]d, 2, 0);
		wait_group_events(1, &e);
		e = async_work_group_copy(out, tile, %[1]d, 0);
		wait_group_events(1, &e);
	}`, count).launch(&abi.Launch{Dims: 2, Global: [3]uint64{2, 3, 1}, Local: [3]uint64{2, 3, 1}}, in, out)
	for i, got := range out {
		if want := int32(i/4*8 + i%4); got != want {
			t.Fatalf("out[%d] is %d, not %d", i, got, want)
		}
	}
}

func TestAtomics(t *testing.T) {
	const items = 40
	for _, n := range integers[4:] {
		out := make([]int64, 11)
		build(t, `kernel void k(global long *out) {
			local %[1]s a[11];
			%[1]s i = get_local_id(0), seen = 0;
			if (i < 11) a[i] = i == 6 ? 0xfff : 5;
			barrier(CLK_LOCAL_MEM_FENCE);
			atom_add(a, i), atomic_fetch_sub_explicit(a + 1, 2, memory_order_relaxed, memory_scope_work_group);
			atom_inc(a + 2), atom_dec(a + 3), atom_min(a + 4, i - 1), atom_max(a + 5, i - 1);
			atom_and(a + 6, ~i), atom_or(a + 7, i), atom_xor(a + 8, i + 1), atom_xchg(a + 9, 7);
			while (!atomic_compare_exchange_strong(a + 10, &seen, seen + 3)) {}
			mem_fence(CLK_GLOBAL_MEM_FENCE);
			work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
			if (i < 11) out[i] = (int)atomic_load(a + i);
		}`, n).launch(&abi.Launch{Dims: 1, Global: [3]uint64{items, 1, 1}, Local: [3]uint64{items, 1, 1}}, out)
		want := []int64{785, -75, 45, -35, 0, -1, 0xfc0, 63, 45, 7, 125}
		if n.isSigned() {
			want[4], want[5] = -1, 38
		}
		if !slices.Equal(out, want) {
			t.Errorf("%s: got %v, want %v", n, out, want)
		}
	}
}

func TestPrintf(t *testing.T) {
	p := build(t, `kernel void k(int n) { printf("%%d %%s %%.1v2hlf %%#v3hhx %%c\n", n, "text", (float2)(n, 0.5f), (char3)(n), 'c'); }`)
	const head, capacity = 16, 1024
	buffer := p.allocate(head + capacity)
	header := (*abi.PrintBuffer)(unsafe.Pointer(&buffer[0]))
	header.Capacity = capacity
	p.launch(&abi.Launch{Dims: 1, Global: [3]uint64{2, 1, 1}, Print: uint64(pages.Address(buffer))}, int32(-2))
	var out strings.Builder
	if err := printf.Format(buffer[head:][:header.Used.Load()], p.String, &out); err != nil {
		t.Fatal(err)
	}
	if want := strings.Repeat("-2 text -2.0,0.5 0xfe,0xfe,0xfe c\n", 2); out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
