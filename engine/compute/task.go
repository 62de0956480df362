package compute

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wattsweep/wattsweep/engine"
)

// A task is the model's record of a running job.
type task struct {
	number     int
	start, end engine.Time
	need       Resources // spares the end a look at a job long gone from the cache
	parts      []part    // empty while the record is spare
	only       [1]part   // memory for parts, to the same purpose; read it only through them

	// The transfers of one tick run in parallel, so only the longest delays the job.
	movedAt, moveTime engine.Time
}

// A part is a VM: what a job has on one host.
type part struct {
	host int
	size Resources
}

// A taskTable holds the running jobs in records that are used again.
type taskTable struct {
	tasks  []task
	spare  []int32
	slotOf []int32 // of each job's record in tasks, while it runs
	vms    int

	plan    []part // where the job last placed goes
	planned *Job   // the job, if plan was only a preview and still stands
	fitted  *Job   // the job that the queue has just seen to fit, which saves a search
}

// withoutTasks returns an empty table for so many jobs, in the memory of t.
func (t *taskTable) withoutTasks(jobs int) taskTable {
	return taskTable{tasks: t.tasks[:0], spare: t.spare[:0], slotOf: zeroed(t.slotOf, jobs)}
}

// newTask returns the place of a spare record.
func (t *taskTable) newTask() int {
	if last := len(t.spare) - 1; last >= 0 {
		slot := t.spare[last]
		t.spare = t.spare[:last]
		return int(slot)
	}
	t.tasks = append(t.tasks, task{})
	return len(t.tasks) - 1
}

// taskOf returns the record of a job, or nil if it is not running.
func (s *simulation) taskOf(job Request) *task {
	if !s.knows(job) || len(s.tasks) == 0 {
		return nil
	}
	if t := &s.tasks[s.slotOf[job.number]]; t.number == job.number && len(t.parts) > 0 {
		return t
	}
	return nil
}

// place takes room for a job where the placer says, and notes where in s.plan.
// It fails the run if it cannot.
func (s *simulation) place(job Request) bool {
	s.plan, s.planned = s.plan[:0], nil
	for missing := job.job.pieces(); missing > 0; {
		host := s.placer.Place(&s.views.place, job)
		var pieces int64
		if host.s == s {
			pieces = min(missing, job.job.piecesIn(host.Free()))
		}
		if pieces == 0 {
			s.misplaced(job, host)
			return false
		}
		size := job.job.part(pieces)
		s.rooms.take(host.number, size)
		s.plan = append(s.plan, part{host.number, size})
		missing -= pieces
	}
	return true
}

// misplaced fails the run for a placement without room.
func (s *simulation) misplaced(job Request, host Host) {
	where := "on no host"
	if host.s == s {
		where = misfit(job.Piece(), host)
	}
	s.illegal(placeSlot, fmt.Errorf("put job %d %s", job.job.ID, where))
}

func misfit(need Resources, host Host) string {
	return fmt.Sprintf("on host %d, which is %v with %g cores and %d MB free, where it needs %g cores and %d MB",
		host.number, host.State(), host.Free().Cores(), host.Free().MemoryMB, need.Cores(), need.MemoryMB)
}

// preview leaves in s.plan where a job would go, and reports whether it fits.
func (s *simulation) preview(job Request) bool {
	if !s.knows(job) || !s.rooms.fits(job.job) || !s.place(job) {
		return false
	}
	for _, p := range s.plan {
		s.rooms.give(p.host, p.size)
	}
	s.planned = job.job
	return true
}

// start starts the job that the queue chose.
func (s *simulation) start(job Request) {
	if !s.knows(job) || !s.waiting.has(job.number) {
		s.illegal(queueSlot, errors.New("chose a job that is not waiting"))
		return
	}
	switch {
	case s.planned == job.job:
		for _, p := range s.plan {
			s.rooms.take(p.host, p.size)
		}
	case s.fitted != job.job && !s.rooms.fits(job.job):
		s.illegal(queueSlot, fmt.Errorf("chose job %d, which does not fit now", job.job.ID))
		return
	case !s.place(job):
		return
	}
	if s.vms += len(s.plan); s.vms > maxVMs {
		s.fail(fmt.Errorf("the run has more than the limit of %d VMs at once", maxVMs))
	}
	slot := s.newTask()
	t := &s.tasks[slot]
	t.number, t.need, t.start, t.end, t.moveTime = job.number, job.job.Resources, s.now, s.now+job.job.Duration, 0
	if len(s.plan) == 1 {
		t.parts = t.only[:0]
	}
	for _, p := range s.plan {
		t.parts = append(t.parts, p)
		s.settle(p.host)
	}
	s.slotOf[job.number] = int32(slot)
	s.ends.Push(t.end, slot)
	s.waiting.leave(job.number)
	s.queued, s.used = s.queued.Minus(job.job.Resources), s.used.Plus(job.job.Resources)
	s.changes++
	s.noteStart(job, s.now, len(t.parts))
}

// end ends a task, unless migrations have put its end off.
func (s *simulation) end(slot int) {
	t := &s.tasks[slot]
	if t.end > s.now {
		s.ends.Push(t.end, slot)
		return
	}
	for _, p := range t.parts {
		s.rooms.give(p.host, p.size)
		s.noteFreed(p.host)
		s.settle(p.host)
	}
	s.vms -= len(t.parts)
	if t.parts = t.parts[:0]; cap(t.parts) > 256 {
		t.parts = nil // or every record would grow to hold the widest job
	}
	s.spare = append(s.spare, int32(slot))
	s.used = s.used.Minus(t.need)
	s.lastEnd = s.now
	s.finished++
	s.changes++
	if s.records != nil {
		s.records[t.number].End = s.now.Seconds()
	}
}

// migrate makes a move, or says what is illegal about it.
func (s *simulation) migrate(move Move) error {
	t := s.taskOf(move.Job)
	if t == nil {
		return errors.New("moved a job that is not running")
	}
	id, from, to := move.Job.job.ID, move.From.number, move.To.number
	if move.From.s != s || move.To.s != s || from == to {
		return fmt.Errorf("moved job %d without naming two different hosts", id)
	}
	at := t.partOn(from)
	if at == none {
		return fmt.Errorf("moved job %d from host %d, where it has no VM", id, from)
	}
	size := t.parts[at].size
	if !move.To.Free().Holds(size) {
		return fmt.Errorf("put job %d %s", id, misfit(size, move.To))
	}
	if other := t.partOn(to); other != none {
		t.parts[other].size = t.parts[other].size.Plus(size)
		t.parts = slices.Delete(t.parts, at, at+1)
		s.vms--
	} else {
		t.parts[at].host = to
	}
	transfer := engine.Seconds(float64(size.MemoryMB) / s.params.MigrationRate)
	if transfer > 0 {
		s.hold(from, transfer)
		s.delay(t, transfer)
	}
	s.rooms.give(from, size)
	s.rooms.take(to, size)
	s.noteFreed(from)
	s.settle(from)
	s.settle(to)
	s.changes++
	s.noteMigration(t.number)
	return nil
}

func (t *task) partOn(host int) int {
	return slices.IndexFunc(t.parts, func(p part) bool { return p.host == host })
}

// delay puts a task's end off for a transfer that begins now.
func (s *simulation) delay(t *task, transfer engine.Time) {
	if t.movedAt != s.now {
		t.movedAt, t.moveTime = s.now, 0
	}
	if transfer > t.moveTime {
		t.end += transfer - t.moveTime
		t.moveTime = transfer
	}
	if t.end > maxTime {
		s.fail(fmt.Errorf("with its migrations, job %d %w", s.jobs[t.number].ID, errTooLong))
	}
}
