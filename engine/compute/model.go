package compute

import (
	"errors"
	"reflect"
	"time"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/internal/sim"
)

// The names of the slots and the detail tables.
const (
	workloadSlot   = "workload"
	queueSlot      = "queue"
	placeSlot      = "place"
	reallocateSlot = "reallocate"
	provisionSlot  = "provision"

	seriesTable = "series"
	jobsTable   = "jobs"
)

var slots = [...]string{workloadSlot, queueSlot, placeSlot, reallocateSlot, provisionSlot}

// Model declares the model to the program's runner. Policies have no use for it,
// and the type that it returns is internal and may change in any release.
func Model() sim.Model {
	return sim.Model{
		Name:     "compute",
		Doc:      "Jobs run as VMs on hosts that can be consolidated and switched off, after Stolf, Borgetto and Aubert (2016).",
		Revision: 1,
		Slots: []sim.Slot{
			{Name: workloadSlot, Label: "Workload", Default: "poisson", Interface: reflect.TypeFor[Workload](), Doc: "Which jobs arrive."},
			{Name: queueSlot, Label: "Queue", Default: "largest_first", Interface: reflect.TypeFor[Queue](), Doc: "Which waiting job starts next."},
			{Name: placeSlot, Label: "Placement", Default: "bestfit", Interface: reflect.TypeFor[Placer](), Doc: "On which host a job starts."},
			{Name: reallocateSlot, Label: "Reallocation", Default: "none", Interface: reflect.TypeFor[Reallocator](), Doc: "Which VMs move at a tick."},
			{Name: provisionSlot, Label: "Host manager", Default: "pivot", Interface: reflect.TypeFor[Provisioner](), Doc: "How many hosts should be on."},
		},
		Workloads: []engine.Policy{poissonPolicy(), tracePolicy()},
		New:       func() sim.Simulator { return defaults() },
		Metrics:   reflect.TypeFor[metrics](),
		Tables: []sim.Table{
			{Name: seriesTable, Row: reflect.TypeFor[seriesRow](), Doc: "A row per step of a run, if series_step_s is above 0."},
			{Name: jobsTable, Row: reflect.TypeFor[jobRow](), Doc: "A row per job, in order of arrival, if record_jobs is true."},
		},
	}
}

// outline returns what the workload can tell before a run, if anything.
func (p *params) outline(policies sim.Policies, note func(string)) (Outline, error) {
	if workload, ok := policies[workloadSlot].(Outliner); ok {
		return workload.Outline(p.site(nil), note)
	}
	return Outline{}, nil
}

func (p *params) site(run *sim.Run) *Site {
	return &Site{hosts: p.Hosts, capacity: p.capacity(), run: run}
}

func ignore(string) {}

func (p *params) Check(policies sim.Policies, note func(string)) error {
	outline, err := p.outline(policies, note)
	errs := []error{err, p.checkPower(note), p.checkTimes(max(outline.Span, outline.MinSpan))}
	if err == nil {
		errs = append(errs, p.Params.Check(outline.Start, outline.MinSpan, note))
	}
	if outline.Jobs > maxJobs {
		errs = append(errs, errTooManyJobs)
	}
	for _, slot := range slots {
		if policy, ok := policies[slot].(SiteChecker); ok {
			errs = append(errs, policy.CheckSite(p.site(nil)))
		}
	}
	return errors.Join(errs...)
}

func (p *params) Cost(policies sim.Policies) float64 {
	// Seconds, as the benchmarks measure them.
	const perRun, perHost, perJob, perTick, perRow = 10e-6, 30e-9, 0.4e-6, 40e-9, 200e-9
	outline, _ := p.outline(policies, ignore)
	jobs, span := float64(outline.Jobs), max(outline.Span, outline.MinSpan).Seconds()
	if jobs == 0 {
		jobs = 1000
	}
	cost := perRun + float64(perHost*float64(p.Hosts)) + float64(perJob*jobs) + float64(perTick*span/p.Tick)
	if p.SeriesStep > 0 {
		// Z packs about two jobs a host, whenever the jobs have changed.
		packings := min(2*jobs, span/min(p.Tick, p.SeriesStep))
		series := float64(perRow*span/p.SeriesStep) + float64(perRow*packings*min(jobs, float64(2*p.Hosts)))
		// The runner multiplies by the policies' costs, which do not slow the series.
		for _, slot := range slots {
			if policy, ok := policies[slot].(interface{ Cost() float64 }); ok {
				series /= max(1, policy.Cost())
			}
		}
		cost += series
	}
	return cost
}

func (p *params) Simulate(run *sim.Run) (sim.Result, error) {
	outline, err := p.outline(run.Policies, ignore)
	if err != nil {
		return sim.Result{}, err
	}
	s := spareSimulations.Get().(*simulation)
	defer spareSimulations.Put(s)
	site := p.site(run)
	site.drawn = &s.drawn
	jobs, err := run.Policies[workloadSlot].(Workload).Jobs(site)
	if err != nil {
		return sim.Result{}, err
	}
	jobs, shift, err := site.accept(jobs)
	if err != nil {
		return sim.Result{}, err
	}
	if !outline.Start.IsZero() {
		outline.Start = outline.Start.Add(time.Duration(shift) * time.Microsecond)
	}
	power, err := p.curve()
	if err != nil {
		return sim.Result{}, err
	}
	account, err := p.Open(outline.Start, engine.Seconds(p.SeriesStep))
	if err != nil {
		return sim.Result{}, err
	}
	s.begin(p, run, jobs, power, account)
	if err := s.simulate(); err != nil {
		return sim.Result{}, err
	}
	return s.result()
}
