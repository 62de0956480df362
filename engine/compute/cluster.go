package compute

import (
	"errors"
	"iter"

	"github.com/wattsweep/wattsweep/engine"
)

// A Cluster is what a policy sees: the present and the past, read-only. The
// policy gets the same Cluster throughout a run. Neither it nor a [Host] or
// [Request] that came from it may be used after the run, or on another goroutine.
type Cluster struct {
	s    *simulation
	slot string
	rand *engine.Rand
}

// Now returns the time since the first arrival.
func (c *Cluster) Now() engine.Time { return c.s.now }

// Tick returns the time between ticks.
func (c *Cluster) Tick() engine.Time { return c.s.tickTime }

// BootTime returns how long a host takes to boot.
func (c *Cluster) BootTime() engine.Time { return c.s.bootTime }

// Rand returns the policy's own random stream.
func (c *Cluster) Rand() *engine.Rand {
	if c.rand == nil {
		c.rand = c.s.run.Rand("policy/" + c.slot)
	}
	return c.rand
}

// Hosts returns the number of hosts.
func (c *Cluster) Hosts() int { return len(c.s.hosts) }

// Host returns a host by its number, from 0 to one less than [Cluster.Hosts].
func (c *Cluster) Host(number int) Host {
	_ = c.s.hosts[number]
	return Host{c.s, number}
}

// HostsIn returns the number of hosts in a state.
func (c *Cluster) HostsIn(state State) int { return c.s.ledger.count[state] }

// HostsOn returns the number of hosts that are idle or busy.
func (c *Cluster) HostsOn() int { return c.s.hostsOn() }

// Idle yields the hosts that could stop now, the longest idle first.
func (c *Cluster) Idle() iter.Seq[Host] {
	return func(yield func(Host) bool) {
		for host := range c.s.idle.all() {
			if !yield(Host{c.s, host}) {
				return
			}
		}
	}
}

// Switching yields the hosts that are booting and then those that are stopping,
// which is the order of their [Host.Ready] times.
func (c *Cluster) Switching() iter.Seq[Host] {
	return func(yield func(Host) bool) {
		for _, hosts := range [...]*line{&c.s.booting, &c.s.stopping} {
			for host := range hosts.all() {
				if !yield(Host{c.s, host}) {
					return
				}
			}
		}
	}
}

// Capacity returns the resources of the mean host.
func (c *Cluster) Capacity() Resources { return c.s.rooms.capacity }

// Free returns the room of all hosts that are on, together.
func (c *Cluster) Free() Resources { return c.s.rooms.total }

// Used returns what the running jobs need, together.
func (c *Cluster) Used() Resources { return c.s.used }

// Queued returns what the waiting jobs need, together.
func (c *Cluster) Queued() Resources { return c.s.queued }

// Demand returns how many hosts the running and waiting jobs would fill if they
// could be poured in like a liquid. This is the paper's equation 2.
func (c *Cluster) Demand() float64 { return c.s.demand() }

// IdealHosts returns the paper's Z: how many hosts the running and waiting jobs
// would take if they were placed afresh, by the method that the parameter ideal
// names. It may be more than there are. While over 1,000 jobs wait and
// [Cluster.Demand] is over twice the cluster, it is that demand rounded up.
func (c *Cluster) IdealHosts() int { return c.s.idealHosts() }

// NeededHosts returns how many hosts must be on for every waiting job to start
// while the running ones stay where they are, or all hosts if that is too few.
// With no job waiting, it is the busy hosts. A [Placer] may not call it.
func (c *Cluster) NeededHosts() int {
	if !c.mayTry("NeededHosts") {
		return 0
	}
	return c.s.neededHosts()
}

// JobsArrived returns how many jobs have arrived so far. A policy that remembers
// this number can find the new ones with [Cluster.Job].
func (c *Cluster) JobsArrived() int { return c.s.arrived }

// JobsWaiting returns how many jobs wait.
func (c *Cluster) JobsWaiting() int { return c.s.waiting.size }

// JobsRunning returns how many jobs run.
func (c *Cluster) JobsRunning() int { return c.s.running() }

// Job returns a job by its number, from 0 to one less than [Cluster.JobsArrived],
// whether it waits, runs or has ended.
func (c *Cluster) Job(number int) Request { return Request{&c.s.jobs[:c.s.arrived][number], number} }

// Oldest returns the job that has waited longest, or false if none waits.
func (c *Cluster) Oldest() (Request, bool) {
	if c.s.waiting.size == 0 {
		return Request{}, false
	}
	return c.s.request(c.s.waiting.first()), true
}

// Waiting yields the waiting jobs in order of arrival.
func (c *Cluster) Waiting() iter.Seq[Request] {
	return func(yield func(Request) bool) {
		for number := range c.s.waiting.all() {
			if !yield(c.s.request(number)) {
				return
			}
		}
	}
}

// Running yields the running jobs, in an order that says nothing of their ends.
func (c *Cluster) Running() iter.Seq[Running] {
	return func(yield func(Running) bool) {
		for i := range c.s.tasks {
			if t := &c.s.tasks[i]; len(t.parts) > 0 && !yield(t.view(c.s.request(t.number))) {
				return
			}
		}
	}
}

// Progress describes a job that is running, or returns false.
func (c *Cluster) Progress(job Request) (Running, bool) {
	if t := c.s.taskOf(job); t != nil {
		return t.view(job), true
	}
	return Running{}, false
}

func (t *task) view(job Request) Running {
	return Running{job, t.start, t.end - job.job.Duration + job.Estimate()}
}

// Running describes a job that has started.
type Running struct {
	Job   Request
	Start engine.Time
	End   engine.Time // as its estimate and its migrations so far suggest
}

// A VM is the part of a job that is on one host.
type VM struct {
	Host Host
	Size Resources
}

// VMs yields a job's VMs: one, unless it spans hosts, and none unless it runs.
func (c *Cluster) VMs(job Request) iter.Seq[VM] {
	return func(yield func(VM) bool) {
		if t := c.s.taskOf(job); t != nil {
			for _, p := range t.parts {
				if !yield(VM{Host{c.s, p.host}, p.size}) {
					return
				}
			}
		}
	}
}

// Fits reports whether there is room to start a job now.
func (c *Cluster) Fits(job Request) bool {
	if !c.s.rooms.fits(job.job) {
		return false
	}
	c.s.fitted = job.job
	return true
}

// HasRoom reports whether any one host has room for need.
func (c *Cluster) HasRoom(need Resources) bool { return c.s.rooms.holds(sensible(need)) }

// MayHaveNewRoom reports false only if no host that has room for need has gained
// any since the queue last declined to start a job. It is quicker than
// [Cluster.HasRoom], and a job that did not fit then cannot fit without new room.
func (c *Cluster) MayHaveNewRoom(need Resources) bool {
	for _, host := range c.s.freed {
		if c.s.rooms.free(host).Holds(need) {
			return true
		}
	}
	return len(c.s.freed) == manyFreed && c.HasRoom(need)
}

// Fitting yields the hosts that have room for need, the busy ones first, without
// visiting the others. Do not call Preview or NeededHosts inside the loop.
func (c *Cluster) Fitting(need Resources) iter.Seq[Host] {
	return func(yield func(Host) bool) {
		c.s.walks++
		c.s.rooms.fitting(sensible(need), func(host int) bool { return yield(Host{c.s, host}) })
		c.s.walks--
	}
}

// Tightest returns the host with the least free memory among those with room for
// need, the first on ties, or false. It does not visit every host.
func (c *Cluster) Tightest(need Resources) (Host, bool) {
	return c.found(c.s.rooms.tightest(sensible(need)))
}

// Fullest returns the host whose larger share in use is highest among those with
// room for need, the last on ties, or false. It does not visit every host.
func (c *Cluster) Fullest(need Resources) (Host, bool) {
	return c.found(c.s.rooms.fullest(sensible(need)))
}

// sensible raises a need to the least that any job has.
func sensible(need Resources) Resources {
	return Resources{max(need.Millicores, 1), max(need.MemoryMB, 0)}
}

func (c *Cluster) found(host int) (Host, bool) {
	if host == none {
		return Host{}, false
	}
	return Host{c.s, host}, true
}

// Preview yields the VMs that a waiting job would get from the placer if it
// started now, or none if it does not fit. If the job that a [Queue] returns is
// the last that it previewed, those are the VMs that it gets. A [Placer] may
// not call it, and one preview must end before the next begins.
func (c *Cluster) Preview(job Request) iter.Seq[VM] {
	return func(yield func(VM) bool) {
		if !c.mayTry("Preview") || !c.s.preview(job) {
			return
		}
		for _, p := range c.s.plan {
			if !yield(VM{Host{c.s, p.host}, p.size}) {
				return
			}
		}
	}
}

// mayTry reports whether jobs may be placed on trial now, and fails the run if not.
func (c *Cluster) mayTry(method string) bool {
	if c.slot == placeSlot || c.s.walks > 0 {
		c.s.illegal(c.slot, errors.New("called "+method+" while placing a job or inside a loop over Fitting"))
	}
	return c.s.err == nil
}
