// Slots fills every slot of both models from outside the module, each with a
// policy whose effect can be worked out on paper.
package main

import (
	"slices"

	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

// batch submits jobs of a whole host at once; job i lasts i × 100 s.
type batch struct {
	Count int `param:"count" range:"[1,100]" doc:"Jobs in the batch."`
}

func (b *batch) Jobs(site *compute.Site) ([]compute.Job, error) {
	var jobs []compute.Job
	for i := 1; i <= b.Count; i++ {
		jobs = append(jobs, compute.Job{ID: int64(i), Duration: engine.Time(i) * 100 * engine.Second, Resources: site.Capacity(0)})
	}
	return jobs, nil
}

// newestAlone runs one job at a time, the newest first.
type newestAlone struct{}

func (*newestAlone) Next(c *compute.Cluster) (compute.Request, bool) {
	waiting := slices.Collect(c.Waiting())
	newest := waiting[len(waiting)-1]
	return newest, c.JobsRunning() == 0 && c.Fits(newest)
}

// firstHost takes the lowest-numbered host with room.
type firstHost struct{}

func (*firstHost) Place(c *compute.Cluster, job compute.Request) compute.Host {
	return slices.MinFunc(slices.Collect(c.Fitting(job.Piece())), func(a, b compute.Host) int { return a.Number() - b.Number() })
}

// evict moves whatever runs on host 0 to host 1.
type evict struct{}

func (*evict) Moves(c *compute.Cluster) []compute.Move {
	var moves []compute.Move
	for running := range c.Running() {
		for vm := range c.VMs(running.Job) {
			if vm.Host.Number() == 0 && c.Host(1).Free().Holds(vm.Size) {
				moves = append(moves, compute.Move{Job: running.Job, From: vm.Host, To: c.Host(1)})
			}
		}
	}
	return moves
}

// twoHosts keeps two hosts on.
type twoHosts struct{}

func (*twoHosts) Target(*compute.Cluster) int { return 2 }

// burst is one job of long maps, at the start of an hour.
type burst struct {
	Maps int `param:"maps" range:"[1,1000]" doc:"Maps in the job."`
}

func (b *burst) Demand(*mapreduce.Setting) (mapreduce.Demand, error) {
	job := mapreduce.Job{Maps: slices.Repeat([]engine.Time{30 * engine.Minute}, b.Maps)}
	return mapreduce.Demand{Span: engine.Hour, Jobs: slices.Values([]mapreduce.Job{job}), Size: mapreduce.Size{Maps: float64(b.Maps)}}, nil
}

// lastFree takes the highest-numbered node with a free slot.
type lastFree struct{}

func (*lastFree) Allocate(v *mapreduce.View, task mapreduce.Task) int {
	node := v.Cluster().End - 1
	for v.Free(node, task.Kind) == 0 {
		node--
	}
	return node
}

// lastAsleep wakes the highest-numbered node that may wake.
type lastAsleep struct{}

func (*lastAsleep) Activate(v *mapreduce.View) []int {
	asleep := slices.Collect(v.Asleep(v.NextGroup()))
	return asleep[len(asleep)-1:]
}

func policy[T any](name string, defaults T) engine.Policy {
	return engine.Policy{Name: name, New: func() any { return new(defaults) }}
}

func main() {
	cmd.Main(
		policy("batch", batch{Count: 1}),
		policy("newest_alone", newestAlone{}),
		policy("first_host", firstHost{}),
		policy("evict", evict{}),
		policy("two_hosts", twoHosts{}),
		policy("burst", burst{Maps: 1}),
		policy("last_free", lastFree{}),
		policy("last_asleep", lastAsleep{}),
	)
}
