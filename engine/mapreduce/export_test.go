package mapreduce

import "github.com/wattsweep/wattsweep/internal/sim"

// The tests are in package mapreduce_test, because they import the built-in
// policies. This file lends them the types that a sweep reaches by their tags.

type (
	Params    = params
	Metrics   = metrics
	SeriesRow = seriesRow
	RackRow   = rackRow
	JobRow    = jobRow
	Curve     = curve
	SWIM      = swim
)

// Blocks returns what a run with a seed draws: the replicas of each map's
// block, one map a call, and those of any block.
func Blocks(p *Params, seed int64) (next func() []int32, of func(block int) []int32) {
	run := &sim.Run{Seed: seed}
	d, _ := placeData(p, run) // it fails only if the run is stopped
	r := newReads(&d, run)
	of = func(block int) (nodes []int32) {
		for group := range d.groups {
			nodes = append(nodes, int32(d.replica(block, group)))
		}
		return nodes
	}
	return func() []int32 { return of(r.next()) }, of
}

// Jobs returns what a workload offers a run with a seed.
func Jobs(p *Params, w Workload, seed int64) (Demand, error) {
	return p.demand(sim.Policies{workloadSlot: w}, (&sim.Run{Seed: seed}).Rand)
}
