package policies

import (
	"container/heap"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

func easyPolicy() engine.Policy {
	return engine.Policy{
		Name:     "easy",
		Label:    "EASY",
		Doc:      "EASY backfilling: reserves the earliest start for the oldest waiting job, by estimates; later jobs start in order if they fit now and do not delay it.",
		Revision: 1,
		New:      func() any { return &easy{} },
	}
}

type easy struct {
	waiting  backlog
	seen     int
	reserved reservation
}

func (*easy) Cost() float64 { return 4 }

func (e *easy) Next(c *compute.Cluster) (compute.Request, bool) {
	job, _ := c.Oldest()
	if !c.Fits(job) {
		var ok bool
		if job, ok = e.backfill(c, job); !ok {
			return job, false
		}
	}
	if job.Number() < e.seen {
		e.waiting.remove(job, shelfBySize(c, job))
	} else {
		e.seen++ // it never had to wait, so it was never filed
	}
	return job, true
}

// backfill returns the oldest job that can start without delaying the head.
func (e *easy) backfill(c *compute.Cluster, head compute.Request) (compute.Request, bool) {
	for ; e.seen < c.JobsArrived(); e.seen++ {
		job := c.Job(e.seen)
		e.waiting.add(job, shelfBySize(c, job), 0)
	}
	r, made := &e.reserved, false
	promises := func(least *jobFloor) bool {
		if !least.mayFit(c) {
			return false
		}
		if !made {
			r.make(c, head)
			made = true
		}
		return c.Now()+least.estimate <= r.start || r.maySpare(c, least)
	}
	return e.waiting.first(promises, func(job compute.Request) bool {
		return c.Fits(job) && (c.Now()+job.Estimate() <= r.start || r.spares(c, job))
	})
}

// shelfBySize interleaves the bits of a job's cores and memory, so that a branch
// of the backlog holds jobs that are alike in both.
func shelfBySize(c *compute.Cluster, job compute.Request) (shelf uint64) {
	const stepsPerHost = 1 << 11 // leaves 21 bits for the hosts that a job may span
	cores, memory := job.Need().Shares(c.Capacity())
	for i, share := range [...]float64{cores, memory} {
		x := uint64(int64(share * stepsPerHost))
		x = (x | x<<16) & 0x0000ffff0000ffff
		x = (x | x<<8) & 0x00ff00ff00ff00ff
		x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
		x = (x | x<<2) & 0x3333333333333333
		x = (x | x<<1) & 0x5555555555555555
		shelf |= x << i
	}
	return shelf
}

// A reservation is the cluster as it should be when the head can first start.
// It names no hosts: the head may take any room that is left then.
type reservation struct {
	head    compute.Request
	start   engine.Time
	surplus int               // pieces of the head that will fit, beyond those it has
	free    compute.Resources // of all hosts together

	gained   []compute.Resources // by each host, between now and the start
	gainers  []int
	releases releaseHeap
}

// make finds the head's earliest start. A host that is not on counts from when
// it could be, so that backfilled jobs cannot use up what is booted for the head.
func (r *reservation) make(c *compute.Cluster, head compute.Request) {
	if r.gained == nil {
		r.gained = make([]compute.Resources, c.Hosts())
	}
	for _, host := range r.gainers {
		r.gained[host] = compute.Resources{}
	}
	r.head, r.free, r.surplus, r.gainers = head, c.Free(), -head.Pieces(), r.gainers[:0]
	for host := range c.Fitting(head.Piece()) {
		r.surplus += head.PiecesIn(host.Free())
	}
	r.listReleases(c)
	for len(r.releases) > 0 && (r.surplus < 0 || r.releases[0].at == r.start) {
		next := r.releases[0]
		heap.Pop(&r.releases)
		r.start = next.at
		if next.job < 0 {
			host := c.Host(next.host)
			r.gain(host, host.Capacity())
			continue
		}
		for vm := range c.VMs(c.Job(next.job)) {
			r.gain(vm.Host, vm.Size)
		}
	}
}

func (r *reservation) listReleases(c *compute.Cluster) {
	r.releases = r.releases[:0]
	for running := range c.Running() {
		r.releases = append(r.releases, release{at: running.End, job: running.Job.Number()})
	}
	for number, missing := 0, c.Hosts()-c.HostsOn(); missing > 0; number++ {
		if host := c.Host(number); host.State() != compute.Idle && host.State() != compute.Busy {
			r.releases = append(r.releases, release{at: host.Ready(), job: -1, host: number})
			missing--
		}
	}
	heap.Init(&r.releases)
}

func (r *reservation) gain(host compute.Host, amount compute.Resources) {
	r.gained[host.Number()] = r.gained[host.Number()].Plus(amount)
	r.gainers = append(r.gainers, host.Number())
	r.free = r.free.Plus(amount)
	r.surplus += r.loss(host, amount)
}

// loss returns how many fewer of the head's pieces will fit if a host lacks an amount.
func (r *reservation) loss(host compute.Host, amount compute.Resources) int {
	room := host.Free().Plus(r.gained[host.Number()])
	return r.head.PiecesIn(room) - r.head.PiecesIn(room.Minus(amount))
}

// spares reports whether the head keeps its start if a job runs beyond it, on the
// hosts that the placer gives that job.
func (r *reservation) spares(c *compute.Cluster, job compute.Request) bool {
	lost := 0
	for vm := range c.Preview(job) {
		lost += r.loss(vm.Host, vm.Size)
	}
	return lost <= r.surplus
}

// maySpare reports false only if none of some jobs spares the head.
func (r *reservation) maySpare(c *compute.Cluster, least *jobFloor) bool {
	if !r.free.Minus(least.need).Holds(r.head.Need()) {
		return false
	}
	for host := range c.Fitting(least.piece) {
		if r.loss(host, least.piece) <= r.surplus {
			return true
		}
	}
	return false
}

// A release is room that should come free: a job's, or a whole host if job is -1.
type release struct {
	at        engine.Time
	job, host int
}

// A releaseHeap is only ever made whole and then popped, after reading its top.
type releaseHeap []release

func (h releaseHeap) Len() int           { return len(h) }
func (h releaseHeap) Less(i, j int) bool { return h[i].at < h[j].at }
func (h releaseHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *releaseHeap) Push(x any)        { *h = append(*h, x.(release)) }

func (h *releaseHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
