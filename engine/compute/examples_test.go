package compute_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/wattsweep/wattsweep/engine/compute"
	"github.com/wattsweep/wattsweep/internal/sim"
)

// The examples' programs wait for a command line, so their policies are run here.
func TestTheExamplesPolicies(t *testing.T) {
	result, err := compute.Model().New().Simulate(&sim.Run{Seed: 1, Policies: sim.Policies{
		"workload": &hourly{Batch: 200}, "queue": new(shortestFirst), "place": new(firstFit),
		"reallocate": new(loners), "provision": &recentPeak{Ticks: 15},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var counts []int64
	for _, name := range []string{"Jobs", "Boots", "Migrations"} {
		counts = append(counts, reflect.ValueOf(result.Metrics).FieldByName(name).Int())
	}
	// Each batch after the first finds every host off, and needs 25.
	if !slices.Equal(counts[:2], []int64{24 * 200, 23 * 25}) || counts[2] == 0 {
		t.Errorf("jobs, boots and migrations = %v", counts)
	}
}
