package bench

import (
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

func TestDotProductsMatchPlainGo(t *testing.T) {
	for name, reference := range map[string]func(*job){"gemm_dot8": packedProduct, "search_dot8": search} {
		t.Run(name, func(t *testing.T) {
			j := newJob(corner(must(workload.Load("features/" + name + ".cl"))(t)))
			reference(j)
			check(t, j, cl.PrintTo(t.Output()))
		})
	}
}

func (j *job) chars(name string) []int8 { return j.data[name].(workload.Numbers[int8]) }

func packedProduct(j *job) {
	a, b, c, columns, depth := j.bytes("A"), j.chars("B"), j.ints("C"), j.int("columns"), j.int("depth")
	for row := range j.Global[1] {
		for column := range j.Global[0] {
			for k := range 4 * depth {
				c[row*columns+column] += int32(a[4*row*depth+k]) * int32(b[4*(k/4*columns+column)+k%4])
			}
		}
	}
}

func search(j *job) {
	table, query, scores := j.chars("table"), j.chars("query"), j.ints("scores")
	for i := range j.Global[0] {
		for k, x := range query {
			scores[i] += int32(table[i*len(query)+k]) * int32(x)
		}
	}
}
