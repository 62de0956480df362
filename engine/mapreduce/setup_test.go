package mapreduce_test

import (
	"math"
	"slices"
	"testing"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
	"github.com/wattsweep/wattsweep/internal/sim"
	"github.com/wattsweep/wattsweep/policies"
)

// A setup is one run. Each slot holds a policy's name, or a value that fills it.
type setup struct {
	*mapreduce.Params
	workload, allocate, activate any
	seed                         int64
}

type outcome struct {
	mapreduce.Metrics
	Series []mapreduce.SeriesRow
	Racks  []mapreduce.RackRow
}

// A failer is a *testing.T, a *testing.B or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// paper returns the paper's cluster and day.
func paper(allocate, activate any) setup {
	return setup{mapreduce.Model().New().(*mapreduce.Params), "curve", allocate, activate, 1}
}

func declared() []engine.Policy { return slices.Concat(policies.All(), mapreduce.Model().Workloads) }

// fill returns a fresh policy for a name, and any other value as it is.
func fill[T any](choice any) T {
	for _, policy := range declared() {
		if value, ok := policy.New().(T); ok && choice == policy.Name {
			return value
		}
	}
	return choice.(T)
}

func (s setup) policies() sim.Policies {
	return sim.Policies{
		"workload": fill[mapreduce.Workload](s.workload),
		"allocate": fill[mapreduce.Allocator](s.allocate),
		"activate": fill[mapreduce.Activator](s.activate),
	}
}

func (s setup) try() (outcome, error) {
	if err := s.Check(s.policies(), func(string) {}); err != nil {
		return outcome{}, err
	}
	result, err := s.Simulate(&sim.Run{Seed: s.seed, Policies: s.policies()})
	if err != nil {
		return outcome{}, err
	}
	series, _ := result.Tables["series"].([]mapreduce.SeriesRow)
	return outcome{result.Metrics.(mapreduce.Metrics), series, result.Tables["racks"].([]mapreduce.RackRow)}, nil
}

func (s setup) run(t failer) outcome {
	t.Helper()
	o, err := s.try()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return o
}

// near fails unless got is within a share of want.
func near(t failer, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)+1e-12) {
		t.Fatalf("%s = %.10g, want %.10g", what, got, want)
	}
}

func equal(t failer, what string, got, want float64) {
	t.Helper()
	near(t, what, got, want, 1e-9)
}

func benchmark(b *testing.B, s setup) {
	var tasks int64
	for b.Loop() {
		o := s.run(b)
		tasks += o.Maps + o.Reduces
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(tasks), "ns/task")
}
