package mapreduce_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

// hourly submits a batch on every hour, for a day or for as long as the sweep says.
type hourly struct {
	Maps int `param:"maps" range:"[1,1e6]" doc:"Maps in each batch."`
}

func (h *hourly) Demand(s *mapreduce.Setting) (mapreduce.Demand, error) {
	jobs := func(yield func(mapreduce.Job) bool) {
		rand := s.Rand("duration")
		job := mapreduce.Job{Maps: make([]engine.Time, h.Maps), Reduces: []engine.Time{5 * engine.Minute}}
		for ; ; job.Submit += engine.Hour {
			for i := range job.Maps {
				job.Maps[i] = engine.Seconds(rand.Exponential(600))
			}
			if !yield(job) {
				return
			}
		}
	}
	return mapreduce.Demand{Span: 24 * engine.Hour, Jobs: jobs}, nil
}

// This program is a wattsweep in which a sweep can set workload = "hourly".
func ExampleWorkload() {
	cmd.Main(engine.Policy{
		Name: "hourly", Doc: "A batch on every hour.",
		New: func() any { return &hourly{Maps: 20_000} },
	})
}
