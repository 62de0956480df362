// Headroom is wattsweep with one more provisioner. In this folder:
//
//	go run . describe headroom
//	go run . run sweep.toml
//	go run . plot out/sweep
package main

import (
	"math"

	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// Each run gets a headroom of its own. A field with a param tag is a parameter,
// which a sweep sets as headroom.share; other fields may hold the run's state.
type headroom struct {
	Share float64 `param:"share" range:"[0,1]" label:"Headroom" doc:"Spare hosts, as a share of those in demand."`
}

// Target makes headroom a compute.Provisioner. The model asks at every tick how
// many hosts should be on, and boots or stops hosts to suit.
func (h *headroom) Target(c *compute.Cluster) int {
	return int(math.Ceil(c.Demand() * (1 + h.Share)))
}

func main() {
	// With no Revision, any edit to this program reruns the policy's runs.
	cmd.Main(engine.Policy{
		Name:  "headroom",
		Label: "Headroom",
		Doc:   "Keeps on the hosts in demand, and a share more.",
		New:   func() any { return &headroom{Share: 0.1} },
	})
}
