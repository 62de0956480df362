package compute

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/internal/sim"
)

// A Workload decides which jobs arrive. It may also be an [Outliner].
type Workload interface {
	// Jobs returns at least one job. The model never changes the slice, so runs
	// may share it. Unless the jobs are in order of arrival and the first arrives
	// at time 0, the model sorts and shifts a copy.
	Jobs(site *Site) ([]Job, error)
}

// An Outliner is a [Workload] that can tell what it holds before anything runs.
type Outliner interface {
	// Outline refuses, with an [engine.ParamError], what could not run on the
	// site, and tells note what the user should know. It is called for every
	// point of a sweep and for every run, so it must be quick, and it must not
	// change the workload.
	Outline(site *Site, note func(string)) (Outline, error)
}

// An Outline describes a workload, whatever the seed. Any field may be left out.
type Outline struct {
	Jobs    int         // about how many jobs there are
	Span    engine.Time // about how long a run lasts
	MinSpan engine.Time // a time that every run lasts at least
	Start   time.Time   // the date of time 0, for carbon and prices
}

// A Site is the cluster before anything has happened, as a workload sees it.
type Site struct {
	hosts    int
	capacity Resources
	run      *sim.Run // nil for an outline
	drawn    *[]Job   // likewise
}

// spareJobs returns jobs to overwrite, which last until the end of the run.
func (s *Site) spareJobs(n int) []Job {
	*s.drawn = slices.Grow((*s.drawn)[:0], n)[:n]
	return *s.drawn
}

// Hosts returns the number of hosts.
func (s *Site) Hosts() int { return s.hosts }

// Capacity returns the resources of a host, numbered from 0.
func (s *Site) Capacity(host int) Resources { return s.capacity }

// Total returns the resources of all hosts together.
func (s *Site) Total() Resources {
	return Resources{s.capacity.Millicores * int64(s.hosts), s.capacity.MemoryMB * int64(s.hosts)}
}

// Rand starts the run's stream for a purpose, such as "arrival". Ask once for
// each purpose, and not at all if nothing will be drawn: a run that asks for no
// stream is known to ignore its seed. An outline gets the streams of seed 0.
func (s *Site) Rand(purpose string) *engine.Rand {
	if s.run == nil {
		return engine.NewRand(0, purpose)
	}
	return s.run.Rand(purpose)
}

// Check returns nil if the job could run on the empty cluster. Otherwise it
// returns an [engine.ParamError] that names the job and the key to raise, or
// another error if no cluster could run the job.
func (s *Site) Check(job Job) error {
	if err := job.check(); err != nil {
		return fmt.Errorf("job %d %w", job.ID, err)
	}
	refuse := func(key, format string, args ...any) error {
		reason := fmt.Sprintf(format, args...)
		return &engine.ParamError{Keys: []string{key}, Reason: fmt.Sprintf("job %d needs %s; raise %s", job.ID, reason, key)}
	}
	switch piece := job.part(1); {
	case piece.Millicores > s.capacity.Millicores:
		return refuse("host_cores", "%g cores on one host, and a host has %g", piece.Cores(), s.capacity.Cores())
	case piece.MemoryMB > s.capacity.MemoryMB:
		return refuse("host_memory_mb", "%d MB on one host, and a host has %d", piece.MemoryMB, s.capacity.MemoryMB)
	case job.hostsNeeded(s.capacity) > int64(s.hosts):
		return refuse("hosts", "%d hosts for its %g cores and %d MB, and there are %d",
			job.hostsNeeded(s.capacity), job.Cores(), job.MemoryMB, s.hosts)
	}
	return nil
}

// check returns what is wrong with the job on any cluster.
func (j *Job) check() error {
	switch {
	case j.Submit < 0 || j.Duration < 0:
		return errors.New("has a negative time")
	case j.Submit > maxTime || j.Duration > maxTime:
		return errTooLong
	case j.Millicores <= 0:
		return errors.New("needs no cores; the least is 0.001")
	case j.MemoryMB < 0:
		return errors.New("needs a negative amount of memory")
	case j.Millicores > maxJobMillicores || j.MemoryMB > maxJobMemoryMB:
		return errors.New("needs more cores or memory than any cluster may have")
	case j.Spans && j.Millicores%Core != 0:
		return errors.New("spans hosts, so its cores must be whole")
	}
	return nil
}

// accept checks a workload's jobs and returns them in order of arrival, the first
// at time 0, with the time by which they were shifted.
func (s *Site) accept(jobs []Job) ([]Job, engine.Time, error) {
	if len(jobs) == 0 || len(jobs) > maxJobs {
		return nil, 0, fmt.Errorf("the workload has %d jobs, and must have from 1 to %d", len(jobs), maxJobs)
	}
	ready, previous := jobs[0].Submit == 0, engine.Time(0)
	for i := range jobs {
		job := &jobs[i]
		if !s.capacity.Holds(job.Resources) || job.check() != nil {
			if err := s.Check(*job); err != nil {
				return nil, 0, err
			}
		}
		ready, previous = ready && job.Submit >= previous, job.Submit
	}
	if ready {
		return jobs, 0, nil
	}
	jobs = slices.Clone(jobs)
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) })
	shift := jobs[0].Submit
	for i := range jobs {
		jobs[i].Submit -= shift
	}
	return jobs, shift, nil
}
