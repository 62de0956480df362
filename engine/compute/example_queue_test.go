package compute_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// shortestFirst starts the job with the shortest estimate among those that fit.
type shortestFirst struct{}

func (*shortestFirst) Next(c *compute.Cluster) (best compute.Request, found bool) {
	for job := range c.Waiting() {
		if (!found || job.Estimate() < best.Estimate()) && c.Fits(job) {
			best, found = job, true
		}
	}
	return best, found
}

// This program is a wattsweep in which a sweep can set queue = "shortest_first".
func ExampleQueue() {
	cmd.Main(engine.Policy{
		Name: "shortest_first", Doc: "Starts the shortest job that fits.",
		New: func() any { return new(shortestFirst) },
	})
}
