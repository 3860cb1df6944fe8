package cl_test

import (
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

// Each sub-group takes nodes from a pool that only a variable of the program knows, and each item puts one on a list.
const listsSource = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + nodeSource + `
global node *pool;
atomic_int used;
kernel void begin(global node *nodes) { pool = nodes; }
void attach(atomic_uintptr_t *head, node *n) { n->next = (global node *)atomic_exchange(head, (uintptr_t)n); }
kernel void push(global atomic_uintptr_t *heads) {
	int first = get_sub_group_local_id() ? 0 : atomic_fetch_add(&used, (int)get_sub_group_size());
	node *n = pool + sub_group_broadcast(first, 0) + get_sub_group_local_id();
	n->value = work_group_reduce_add((half)0.5f) * 2;
	attach(heads + get_global_id(0) % 3, n);
}
kernel void total(global int *sums, global ulong *heads) {
	node start = {(global node *)heads[get_global_id(0)], 1000};
	for (node *n = &start; n; n = n->next) sums[get_global_id(0)] += n->value;
}`

// One program combines what OpenCL 2.0 added, in smaller last groups, from a binary and a recording.
func TestFeaturesWorkTogether(t *testing.T) {
	const items, group, replays = 51, 24, 3
	want := slices.Repeat([]int32{1000 + replays*(16*group+items%group)}, 3)
	run := func(r *rig, built *cl.Program) {
		p := cl.Must(r.LoadBinary(cl.Must(built.Binary())))
		nodes, sums := cl.Must(cl.NewBuffer[node](r.Device, items*replays, cl.Shared)), r.ints(0, 0, 0)
		heads := cl.Must(cl.Upload(r.Device, make([]uint64, 3)))
		r.ok(r.q.Run(background, cl.Must(p.Kernel("begin")), cl.Global(1), nodes))
		pushes := cl.Must(r.q.Record(func(q *cl.Queue) error {
			_, err := q.Launch(cl.Must(p.Kernel("push")), cl.Global(items).Local(group), heads, cl.Reach(nodes))
			return err
		}))
		for range replays {
			cl.Must(r.q.Replay(pushes))
		}
		r.ok(r.q.Run(background, cl.Must(p.Kernel("total")), cl.Global(3), sums, heads, cl.Reach(nodes)))
		r.holds(sums, want...)
	}
	eachChecker(t, func(r *rig) {
		run(r, cl.Must(r.Build(listsSource, cl.CompilerFlags("-cl-std=CL3.0"))))
		for _, level := range []string{"-O0", "-O2"} {
			run(r, cl.Must(r.BuildSPIRV([]byte(cl.Must(spirvtest.Compile(r, listsSource, "-cl-std=CL3.0", level))))))
		}
	})
}
