package mapreduce

import (
	"time"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/internal/grid"
	"github.com/wattsweep/wattsweep/engine/mapreduce/internal/calendar"
)

// A ledger measures a run: its power until the span ends, and its tasks until
// the last one does.
type ledger struct {
	params *params
	span   engine.Time
	now    engine.Time
	closed bool

	account  *grid.Account
	facility grid.Metrics
	total    gauge
	racks    []gauge
	bound    bound
	running  [kinds]int

	step    engine.Time
	steps   []step
	inStep  gauge
	current int         // the step that inStep is for
	stepEnd engine.Time // when it ends, or never if there is no series

	tasks                  [kinds]int64
	response               float64 // the sum over tasks, in microseconds
	dataLocal, rackLocal   int64
	backlogMax, backlogEnd int
}

// A usage counts what draws power: racks and nodes that are not off, and of
// those nodes the active ones.
type usage struct{ racks, nodes, active int }

// An integral is a usage summed over microseconds.
type integral struct{ racks, nodes, active float64 }

func (i integral) mean(length engine.Time) integral {
	return integral{i.racks / float64(length), i.nodes / float64(length), i.active / float64(length)}
}

// A gauge integrates a usage that is constant between changes.
type gauge struct {
	level usage
	since engine.Time
	integral
}

func (g *gauge) add(now engine.Time, change usage) {
	elapsed := float64(now - g.since)
	g.racks += float64(elapsed * float64(g.level.racks))
	g.nodes += float64(elapsed * float64(g.level.nodes))
	g.active += float64(elapsed * float64(g.level.active))
	g.since = now
	g.level = usage{g.level.racks + change.racks, g.level.nodes + change.nodes, g.level.active + change.active}
}

// A step holds the sums behind a row of the series, in microseconds.
type step struct {
	integral
	offered  float64
	response float64
	tasks    int64
}

func openLedger(p *params, span engine.Time) (ledger, error) {
	account, err := p.Open(time.Time{}, 0)
	l := ledger{
		params: p, span: span, account: account, racks: make([]gauge, p.Groups*p.RacksPerGroup),
		step: engine.Seconds(p.SeriesStepS), stepEnd: calendar.Never,
	}
	if l.step > 0 {
		l.steps = make([]step, (span-1)/l.step+1)
		l.stepEnd = l.step
	}
	return l, err
}

// advance moves the ledger's clock.
func (l *ledger) advance(now engine.Time) {
	if l.closed {
		return
	}
	for now > l.stepEnd {
		l.endStep(l.stepEnd)
	}
	for now > l.bound.start+boundWindow {
		l.countBusy(l.bound.start + boundWindow)
		l.bound.endWindow(l.params, l.now)
	}
	l.countBusy(now)
}

func (l *ledger) countBusy(until engine.Time) {
	l.bound.busy[Map] += int64(until-l.now) * int64(l.running[Map])
	l.bound.busy[Reduce] += int64(until-l.now) * int64(l.running[Reduce])
	l.now = until
}

func (l *ledger) endStep(at engine.Time) {
	l.inStep.add(at, usage{})
	l.steps[l.current].integral, l.inStep.integral = l.inStep.integral, integral{}
	l.current++
	l.stepEnd += l.step
}

// change records that a rack's usage changes now.
func (l *ledger) change(rack int32, change usage) {
	if l.closed {
		return
	}
	l.racks[rack].add(l.now, change)
	l.inStep.add(l.now, change)
	l.total.add(l.now, change)
	level := l.total.level
	l.account.Set(l.now, l.params.watts(float64(level.racks), float64(level.nodes), float64(level.active)))
}

// close ends the span, once the clock is there.
func (l *ledger) close(backlog int) (err error) {
	l.closed, l.backlogEnd, l.backlogMax = true, backlog, max(l.backlogMax, backlog)
	l.total.add(l.span, usage{})
	for r := range l.racks {
		l.racks[r].add(l.span, usage{})
	}
	if l.step > 0 {
		l.endStep(l.span)
	}
	l.bound.endWindow(l.params, l.span)
	l.facility, err = l.account.Close(l.span)
	return err
}

// stepAt returns the step for an instant, or nil if the series has none.
// The span's last instant belongs to the last step.
func (l *ledger) stepAt(t engine.Time) *step {
	if l.step == 0 || t > l.span {
		return nil
	}
	return &l.steps[min(t, l.span-1)/l.step]
}

// offer records a job's map work.
func (l *ledger) offer(j Job) {
	if step := l.stepAt(j.Submit); step != nil {
		work := 0.0
		for _, duration := range j.Maps {
			work += float64(duration)
		}
		step.offered += work
	}
}

// respond records the summed response times of tasks submitted together.
func (l *ledger) respond(kind Kind, submitted engine.Time, tasks int, response float64) {
	l.tasks[kind] += int64(tasks)
	l.response += response
	if step := l.stepAt(submitted); step != nil {
		step.tasks += int64(tasks)
		step.response += response
	}
}

// A bound is the least energy that could keep the same slots busy. That power
// is convex in the busy slots, so taking their mean over a window keeps it a
// lower bound.
type bound struct {
	start  engine.Time  // of the current window
	busy   [kinds]int64 // slot-microseconds in it
	joules float64
}

const boundWindow = engine.Minute

func (b *bound) endWindow(p *params, end engine.Time) {
	length, active := end-b.start, 0.0
	for kind, busy := range b.busy {
		if busy > 0 {
			active = max(active, float64(busy)/float64(length)/float64(p.slots(Kind(kind))))
		}
	}
	nodes := max(active, float64(p.nodesPerGroup()))
	watts := p.watts(nodes/float64(p.NodesPerRack), nodes, active)
	*b = bound{start: end, joules: b.joules + float64(watts*length.Seconds())}
}
