package bench

import (
	"math"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

func TestCollectivesMatchPlainGo(t *testing.T) {
	for name, reference := range map[string]func(*job){"sub_group_reduce": normaliseRows, "work_group_scan": scan} {
		t.Run(name, func(t *testing.T) {
			j := newJob(must(workload.Load("features/" + name + ".cl"))(t))
			reference(j)
			check(t, j, cl.PrintTo(t.Output()))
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
