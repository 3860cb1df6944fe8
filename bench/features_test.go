package bench

import (
	"math"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/workload"
)

func TestCollectivesMatchPlainGo(t *testing.T) {
	for name, reference := range map[string]func(*job){"sub_group_reduce": normaliseRows, "work_group_scan": scan} {
		t.Run(name, func(t *testing.T) {
			j := newJob(must(workload.Load("features/" + name + ".cl"))(t))
			reference(j)
			check(t, j)
		})
	}
}

func normaliseRows(j *job) {
	columns, dst := j.int("columns"), j.floats("dst")
	for row := range slices.Chunk(j.floats("src"), columns) {
		var mean, variance float64
		for _, x := range row {
			mean += float64(x) / float64(columns)
		}
		for _, x := range row {
			variance += (float64(x) - mean) * (float64(x) - mean) / float64(columns)
		}
		for i, x := range row {
			dst[i] = float32((float64(x) - mean) / math.Sqrt(variance))
		}
		dst = dst[columns:]
	}
}

func TestDotProductsMatchPlainGo(t *testing.T) {
	for name, reference := range map[string]func(*job){"gemm_dot8": packedProduct, "search_dot8": search} {
		t.Run(name, func(t *testing.T) {
			j := newJob(corner(must(workload.Load("features/" + name + ".cl"))(t)))
			reference(j)
			check(t, j)
		})
	}
}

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
