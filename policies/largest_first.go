package policies

import (
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

func largestFirstPolicy() engine.Policy {
	return engine.Policy{
		Name:     "largest_first",
		Label:    "Largest first",
		Doc:      "The paper's Algorithm 2: tries every waiting job, the most memory first and the older first on ties.",
		Revision: 1,
		New:      func() any { return &largestFirst{} },
	}
}

type largestFirst struct {
	waiting backlog
	seen    int
}

func (l *largestFirst) Next(c *compute.Cluster) (compute.Request, bool) {
	if c.JobsWaiting() == 1 && l.seen == c.JobsArrived()-1 && l.waiting.isEmpty() {
		// A lone newcomer that fits need not be filed.
		if job := c.Job(l.seen); c.Fits(job) {
			l.seen++
			return job, true
		}
	}
	for ; l.seen < c.JobsArrived(); l.seen++ {
		job := c.Job(l.seen)
		mostMemoryFirst := ^uint64(job.Need().MemoryMB)
		l.waiting.add(job, mostMemoryFirst, mostMemoryFirst)
	}
	job, ok := l.waiting.first(func(least *jobFloor) bool { return least.mayFit(c) }, c.Fits)
	if ok {
		l.waiting.remove(job, ^uint64(job.Need().MemoryMB))
	}
	return job, ok
}
