package randkernel

import "fmt"

// Sub-groups meet anywhere, since the items that are active together are well defined
// wherever control flow is reducible. Work-groups meet only where a barrier could be.

func (g *generator) defineCollectives() {
	g.line("%suint active(uint lane) {", g.linkage())
	g.line("lane %%= get_max_sub_group_size();")
	g.line("return sub_group_ballot_bit_extract(sub_group_ballot(1), lane) ? lane : get_sub_group_local_id();")
	g.line("}")
}

func (g *generator) combining(t scalar) string {
	if t.float {
		return pick(g, "add", "mul", "min", "max")
	}
	return pick(g, "add", "add", "mul", "min", "max", "and", "or", "xor")
}

func (g *generator) combination() string {
	return pick(g, "reduce", "scan_inclusive", "scan_exclusive")
}

func (s scope) subGroupCollective() {
	g, t := s.generator, s.scalar()
	x := s.mixed().expression(t, 1)
	s.keep(t, choose(g, []text{
		{6, true, func() string {
			return fmt.Sprintf("sub_group_non_uniform_%s_%s(%s)", g.combination(), g.combining(t), x)
		}},
		{2, true, func() string {
			return fmt.Sprintf("sub_group_clustered_reduce_%s(%s, %d)", g.combining(t), x, 1<<g.IntN(5))
		}},
		{3, true, func() string { return fmt.Sprintf("sub_group_shuffle(%s, active(%s))", x, s.mixed().below(64, 1)) }},
		{1, true, func() string { return fmt.Sprintf("sub_group_broadcast_first(%s)", x) }},
		{1, true, func() string { return cast(t, "sub_group_non_uniform_all_equal(%s)", x) }},
		{2, true, func() string { return cast(t, "sub_group_ballot(%s).x", s.mixed().condition(1)) }},
		{1, true, func() string { return cast(t, "sub_group_non_uniform_%s(%s)", pick(g, "all", "any"), s.condition(1)) }},
		{1, true, func() string {
			return cast(t, "%s()", pick(g, "sub_group_elect", "get_sub_group_id", "get_sub_group_size", "get_num_sub_groups", "get_sub_group_local_id"))
		}},
	}))
}

func (s scope) workGroupCollective() {
	t := pick(s.generator, filter(s.scalars, func(t scalar) bool { return t.size >= 4 })...)
	s.keep(t, fmt.Sprintf("work_group_%s_%s(%s)", s.combination(), s.combining(t), s.mixed().expression(t, 1)))
}
