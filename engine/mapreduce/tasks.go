package mapreduce

import "github.com/wattsweep/wattsweep/engine"

// A job is in one of two phases: its maps, then its reduces. A task's end is
// known when it starts, so a phase is settled once its last task has started.
type job struct {
	submitted engine.Time // when the tasks of this phase were
	tasks     int32       // of this phase
	unstarted int32
	response  float64     // the sum over those that have started, in microseconds
	lastEnd   engine.Time // the latest of their ends
	lastNode  int32       // and where that is
	row       int32       // in the jobs table, or noRow
	reduces   []engine.Time
}

// A task has been submitted and has not started.
type task struct {
	duration engine.Time
	job      int32
	block    int32
}

// An event in the calendar is a number with a tag in its two lowest bits.
// The tag is either a Kind, for the end of such a task on that node, or
// releaseTag, for the end of that job's last map.
const (
	tagBits    = 2
	releaseTag = kinds
)

// arrive submits a job's maps. It draws their blocks at once, so that no policy
// can change which map reads which.
func (s *simulation) arrive(j Job) {
	s.unfinished += len(j.Maps) + len(j.Reduces)
	if s.checkLimits(); s.err != nil {
		return
	}
	id := s.openJob(j)
	for _, duration := range j.Maps {
		block := s.reads.next()
		s.submit(task{duration, id, int32(block)}, Task{Kind: Map, Block: block, LastMap: -1})
	}
}

func (s *simulation) openJob(j Job) (id int32) {
	if n := len(s.spareJobs) - 1; n >= 0 {
		id, s.spareJobs = s.spareJobs[n], s.spareJobs[:n]
	} else {
		id, s.jobs = int32(len(s.jobs)), append(s.jobs, job{})
	}
	opened := &s.jobs[id]
	opened.begin(s.now, len(j.Maps))
	opened.row = s.ledger.offer(j)
	opened.reduces = append(opened.reduces[:0], j.Reduces...)
	return id
}

func (j *job) begin(now engine.Time, tasks int) {
	j.submitted, j.lastEnd, j.response = now, now, 0
	j.tasks, j.unstarted = int32(tasks), int32(tasks)
}

func (s *simulation) closeJob(id int32) {
	const worthKeeping = 32 // any more, and a few large jobs would in time enlarge every place
	if cap(s.jobs[id].reduces) > worthKeeping {
		s.jobs[id].reduces = nil
	}
	s.spareJobs = append(s.spareJobs, id)
}

func (s *simulation) submitReduces() {
	for _, id := range s.released {
		j := &s.jobs[id]
		shown := Task{Kind: Reduce, Block: -1, LastMap: int(j.lastNode)}
		j.begin(s.now, len(j.reduces))
		for _, duration := range j.reduces {
			s.submit(task{duration, id, -1}, shown)
		}
	}
	s.released = s.released[:0]
}

// submit starts a task where the allocator says, or queues it if no slot is
// free. Freed slots empty the queue first, so a task never overtakes another.
func (s *simulation) submit(t task, shown Task) {
	if !s.alive() {
		return
	}
	kind := shown.Kind
	s.submitted = true
	if s.vacant[kind] == 0 {
		s.queues[kind].Push(t)
		s.countWaiting(t, 1)
		return
	}
	node := s.allocator.Allocate(&s.allocateView, shown)
	switch {
	case node < 0 || node >= len(s.nodes):
		s.failf("the allocate policy put a %s on node %d, but nodes are numbered from 0 to %d", kind, node, len(s.nodes)-1)
	case s.nodes[node].free[kind] > 0:
		s.takeSlot(node, kind)
		s.start(t, kind, node)
	case s.nodes[node].state != on:
		s.failf("the allocate policy put a %s on node %d, which is not on", kind, node)
	default:
		s.failf("the allocate policy put a %s on node %d, which has no free %s slot", kind, node, kind)
	}
}

// startWaiting gives a slot to the task at the head of the queue.
func (s *simulation) startWaiting(node int, kind Kind) {
	t := s.queues[kind].Pop()
	s.countWaiting(t, -1)
	s.start(t, kind, node)
}

func (s *simulation) countWaiting(t task, change int32) {
	if t.block >= 0 {
		for group := range s.groups {
			s.waitingFor[s.data.replica(int(t.block), group)] += change
		}
	}
}

// start runs a task in a slot that has been taken for it.
func (s *simulation) start(t task, kind Kind, node int) {
	end := s.now + t.duration
	if kind == Map {
		end = s.read(int(t.block), node) + t.duration
	}
	if end > maxTime {
		s.failf("a task would end after the limit of %d years; lower the load, or raise the bandwidth", maxTime/year)
		return
	}
	s.events.Push(end, uint32(node)<<tagBits|uint32(kind))

	j := &s.jobs[t.job]
	j.response += float64(end - j.submitted)
	lastNode := j.lastNode // in a variable, so that the choice needs no branch
	if end >= j.lastEnd {
		lastNode = int32(node)
	}
	j.lastEnd, j.lastNode = max(j.lastEnd, end), lastNode
	if j.row != noRow {
		s.ledger.recordStart(s.now, kind, j)
	}
	if j.unstarted--; j.unstarted == 0 {
		s.settle(t.job, kind)
	}
}

// settle closes a phase of a job, whose tasks have all started.
func (s *simulation) settle(id int32, kind Kind) {
	j := &s.jobs[id]
	s.ledger.respond(kind, j.submitted, int(j.tasks), j.response)
	if kind == Map && len(j.reduces) > 0 {
		s.events.Push(j.lastEnd, uint32(id)<<tagBits|releaseTag)
	} else {
		s.closeJob(id)
	}
}

// read returns when a node will have a block. Links serve reads first-come, so
// that is known as soon as the read is asked for.
func (s *simulation) read(block, node int) engine.Time {
	reader := &s.nodes[node]
	holder := s.data.replica(block, int(reader.group))
	if holder == node {
		s.ledger.dataLocal++
		return s.now
	}
	if s.nodes[holder].state != on {
		holder = s.data.replica(block, 0)
	}
	source := s.nodes[holder].rack
	if source == reader.rack {
		s.ledger.rackLocal++
		return s.occupy(&s.racks[source].switchFree, s.switchRead)
	}
	return s.occupy(&s.racks[source].uplinkFree, s.uplinkRead)
}

func (s *simulation) occupy(linkFree *engine.Time, transfer engine.Time) engine.Time {
	*linkFree = max(*linkFree, s.now) + transfer
	return *linkFree
}

// endTasks takes the calendar's events up to the horizon. A freed slot takes
// the head of its queue. A release brings the horizon forward to its instant.
func (s *simulation) endTasks() {
	for s.alive() {
		at, event, ok := s.events.Pop(s.horizon)
		if !ok {
			return
		}
		s.now = at
		number, tag := int(event>>tagBits), event&(1<<tagBits-1)
		if tag >= releaseTag {
			s.released, s.horizon = append(s.released, int32(number)), at
			continue
		}
		s.unfinished--
		if kind := Kind(tag); s.queues[kind].Len() > 0 {
			s.startWaiting(number, kind)
		} else {
			s.freeSlot(number, kind)
		}
	}
}

func (s *simulation) takeSlot(node int, kind Kind) {
	n := &s.nodes[node]
	s.vacant[kind]--
	s.ledger.bound.take(s.now, kind)
	n.free[kind]--
	s.free[kind].RemoveIf(node, n.free[kind] == 0)
	if n.tasks++; n.tasks == 1 {
		s.ledger.change(s.now, n.rack, usage{active: 1})
	}
}

func (s *simulation) freeSlot(node int, kind Kind) {
	n := &s.nodes[node]
	s.vacant[kind]++
	s.ledger.bound.free(s.now, kind)
	n.free[kind]++
	s.free[kind].Add(node)
	if n.tasks--; n.tasks == 0 {
		s.ledger.change(s.now, n.rack, usage{active: -1})
		s.fallIdle(node)
	}
}
