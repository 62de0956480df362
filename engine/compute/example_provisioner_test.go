package compute_test

import (
	"slices"

	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// recentPeak keeps on the most hosts that any recent tick needed.
type recentPeak struct {
	Ticks int `param:"ticks" range:"[1,1e4]" doc:"Ticks to look back over."`

	needed []int // untagged: the state of one run
}

func (r *recentPeak) Target(c *compute.Cluster) int {
	r.needed = append(r.needed[max(0, len(r.needed)+1-r.Ticks):], c.NeededHosts())
	return slices.Max(r.needed)
}

// This program is a wattsweep in which a sweep can set provision = "recent_peak" and
// recent_peak.ticks = [5, 15, 60].
func ExampleProvisioner() {
	cmd.Main(engine.Policy{
		Name: "recent_peak", Doc: "Keeps on the most hosts that a recent tick needed.",
		New: func() any { return &recentPeak{Ticks: 15} },
	})
}
