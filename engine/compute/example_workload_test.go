package compute_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// hourly submits a batch of one-core jobs on every hour of a day.
type hourly struct {
	Batch int `param:"batch" range:"[1,1e5]" doc:"Jobs in each batch."`
}

func (h *hourly) Jobs(site *compute.Site) ([]compute.Job, error) {
	rand := site.Rand("duration")
	jobs := make([]compute.Job, 24*h.Batch)
	for i := range jobs {
		jobs[i] = compute.Job{
			ID:        int64(i + 1),
			Submit:    engine.Time(i/h.Batch) * engine.Hour,
			Duration:  engine.Seconds(rand.Uniform(300, 1800)),
			Estimate:  30 * engine.Minute, // all that policies will know of the duration
			Resources: compute.Resources{Millicores: compute.Core, MemoryMB: 1024},
		}
	}
	return jobs, nil
}

// This program is a wattsweep in which a sweep can set workload = "hourly".
func ExampleWorkload() {
	cmd.Main(engine.Policy{
		Name: "hourly", Doc: "A batch on every hour.",
		New: func() any { return &hourly{Batch: 200} },
	})
}
