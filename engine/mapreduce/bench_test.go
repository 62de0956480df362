package mapreduce_test

import (
	"fmt"
	"testing"

	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

func benchmark(b *testing.B, s setup) {
	var tasks int64
	for b.Loop() {
		o := s.run(b)
		tasks += o.Maps + o.Reduces
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(tasks), "ns/task")
}

func BenchmarkDay(b *testing.B) {
	for _, pair := range [][2]string{{"gba", "fa_rba"}, {"lba", "fa_lba"}, {"pack", "in_order"}} {
		b.Run(pair[0]+"/"+pair[1], func(b *testing.B) { benchmark(b, paper(pair[0], pair[1])) })
	}
}

// The time per task should grow little with the cluster, at the same load.
func BenchmarkRacks(b *testing.B) {
	for _, allocate := range []string{"gba", "lba"} {
		for _, racks := range []int{50, 500} {
			s := paper(allocate, "fa_rba")
			s.RacksPerGroup, s.Hours = racks, 4
			b.Run(fmt.Sprint(allocate, "/", 3*racks), func(b *testing.B) { benchmark(b, s) })
		}
	}
}

// Nor should it grow with the jobs, even when a third of them must queue.
func BenchmarkJobs(b *testing.B) {
	for _, load := range []float64{0.5, 1.5} {
		for _, hours := range []float64{1, 10} {
			s, curve := paper("gba", "fa_rba"), fill[*mapreduce.Curve]("curve")
			curve.Shape, curve.Scale = file("hour,load\n0,1\n24,1\n"), load
			s.workload, s.Hours = curve, hours
			b.Run(fmt.Sprint("load=", load, "/hours=", hours), func(b *testing.B) { benchmark(b, s) })
		}
	}
}
