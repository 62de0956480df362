package compute_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// firstFit takes the lowest-numbered host that has room.
type firstFit struct{}

func (*firstFit) Place(c *compute.Cluster, job compute.Request) compute.Host {
	first := c.Hosts()
	for host := range c.Fitting(job.Piece()) { // there is one, or we would not be asked
		first = min(first, host.Number())
	}
	return c.Host(first)
}

// This program is a wattsweep in which a sweep can set place = "first_fit".
func ExamplePlacer() {
	cmd.Main(engine.Policy{
		Name: "first_fit", Doc: "The first host that has room.",
		New: func() any { return new(firstFit) },
	})
}
