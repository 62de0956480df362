package mapreduce

import (
	"iter"

	"github.com/wattsweep/wattsweep/engine"
)

// An Allocator fills the allocate slot.
type Allocator interface {
	// Allocate returns the node that runs a task, which must have a free slot
	// of the task's kind. It is called as the task is submitted, and only if
	// there is such a node. Otherwise the task joins a first-come queue, from
	// which each freed slot takes the head without asking the Allocator.
	Allocate(v *View, task Task) (node int)
}

// An Activator fills the activate slot.
type Activator interface {
	// Activate returns nodes to wake, in order. Each must be asleep, and may be
	// in a later group only once no node of an earlier one is.
	//
	// It is called after tasks are submitted, again and again while
	// [View.Needed] is positive and some node is asleep. So it may return one
	// node at a time, or more than are needed. Returning none leaves the tasks
	// to wait until more are submitted or slots come free. The model does not
	// keep the slice.
	Activate(v *View) (nodes []int)
}

// A Workload fills the workload slot.
type Workload interface {
	// Demand describes the jobs of a run. It is also called to check a sweep
	// before anything runs, so it must be quick, change nothing, and leave all
	// drawing of random numbers to the Demand's Jobs. To refuse a parameter, it
	// returns an [engine.ParamError].
	Demand(s *Setting) (Demand, error)
}

// A Kind tells maps from reduces. A node has separate slots for each.
type Kind uint8

// The kinds of task.
const (
	Map Kind = iota
	Reduce
)

const kinds = 2

// String returns "map" or "reduce".
func (k Kind) String() string {
	if k == Map {
		return "map"
	}
	return "reduce"
}

// A Task is what an [Allocator] knows of a task: not how long it will take.
type Task struct {
	// Kind says which slots can take the task.
	Kind Kind

	// Block is the block that a map reads, for [View.Replica]. A reduce has -1.
	Block int

	// LastMap is the node on which the last map of a reduce's job ended.
	// A map has -1.
	LastMap int
}

// A Job is a set of maps, and the reduces that are submitted when the last of
// them ends. The model draws the block that each map reads.
type Job struct {
	// Submit is when the job arrives, counted from the start of the run.
	Submit engine.Time

	// Maps and Reduces hold how long each task computes, not counting its read.
	// A job has at least one map, and a task takes from no time to ten years.
	// The model copies both, so a workload may reuse them for its next job.
	Maps, Reduces []engine.Time
}

// A Demand is the work that a [Workload] offers.
type Demand struct {
	// Span is how long the workload lasts, and so the run, unless the sweep
	// sets hours.
	Span engine.Time

	// Jobs yields the jobs in order of submission. It may go on for ever: the
	// model stops at the first job after the run's span.
	Jobs iter.Seq[Job]

	// Size may be left out. With it the model refuses impossible runs before
	// anything runs, and slow runs start first.
	Size Size

	// Notes tell the user what they should know before the sweep runs.
	Notes []string
}

// A Size estimates how many jobs, maps and reduces a workload submits in the
// run's span. It changes no result.
type Size struct{ Jobs, Maps, Reduces float64 }

func (s Size) tasks() float64 { return s.Maps + s.Reduces }

// A Setting is what a [Workload] knows of its run.
type Setting struct {
	params *params
	stream func(purpose string) *engine.Rand
}

// Span returns the span that the sweep sets with hours, or 0 if it leaves that
// to the workload.
func (s *Setting) Span() engine.Time { return hours(s.params.Hours) }

// Slots returns how many slots of a kind the whole cluster has.
func (s *Setting) Slots(kind Kind) int { return s.params.nodes() * s.params.slots(kind) }

// BlockBytes returns the size of a block.
func (s *Setting) BlockBytes() int64 { return s.params.blockBytes() }

// Rand returns a new random stream for the run's seed and a purpose, such as
// "arrival". Streams for different purposes are independent.
func (s *Setting) Rand(purpose string) *engine.Rand { return s.stream("workload/" + purpose) }
