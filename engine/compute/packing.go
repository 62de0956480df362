package compute

import (
	"cmp"
	"math"
	"slices"
)

// The choices of the parameter ideal, besides "repack".
const (
	idealVolume = "volume"
	idealVector = "vector"
)

// Packing a long queue at every tick would make a run's time grow with the square
// of its jobs. Past both of these, where no target could come near Z anyway, Z is
// the volume.
const (
	deepQueue    = 1000 // jobs that wait
	deepOverload = 2    // demand over the number of hosts
)

// A packing places jobs on imagined hosts, to count how many they take.
type packing struct {
	rooms         rooms
	order         []ranked // the jobs of the last repacking, in its order
	seen          int      // the jobs that had arrived by then
	newcomers     []ranked
	borrowed      []part
	ideal, needed answer
}

type ranked struct {
	size   int64
	number int
}

// An answer holds until the simulation's count of changes moves. That count is
// never 0, since the first job has arrived before any question is asked.
type answer struct{ hosts, asOf int }

func (s *simulation) packer() *packing {
	if s.packing == nil {
		s.packing = new(packing)
	}
	return s.packing
}

// idealHosts returns Z.
func (s *simulation) idealHosts() int {
	demand := s.demand()
	if s.params.Ideal == idealVolume || s.waiting.size > deepQueue && demand > float64(deepOverload*len(s.hosts)) {
		return int(math.Ceil(demand))
	}
	p := s.packer()
	if p.ideal.asOf != s.changes {
		p.ideal = answer{s.repack(p), s.changes}
	}
	return p.ideal.hosts
}

// rank brings the order up to date with the jobs that have come and gone.
func (s *simulation) rank(p *packing) {
	gone := func(r ranked) bool { return !s.waiting.has(r.number) && s.taskOf(s.request(r.number)) == nil }
	p.order, p.newcomers = slices.DeleteFunc(p.order, gone), p.newcomers[:0]
	for ; p.seen < s.arrived; p.seen++ {
		r := ranked{s.jobs[p.seen].MemoryMB, p.seen}
		if s.params.Ideal == idealVector {
			r.size = int64(math.Float64bits(s.jobs[p.seen].Share(s.rooms.capacity))) // ordered as the shares are
		}
		if !gone(r) {
			p.newcomers = append(p.newcomers, r)
		}
	}
	slices.SortFunc(p.newcomers, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.size, a.size), a.number-b.number) })

	// Merge from the small end, where a newcomer goes after an older job of its size.
	old := len(p.order)
	p.order = append(p.order, p.newcomers...)
	for i, newcomer := range slices.Backward(p.newcomers) {
		for ; old > 0 && p.order[old-1].size < newcomer.size; old-- {
			p.order[old+i] = p.order[old-1]
		}
		p.order[old+i] = newcomer
	}
}

// repack places the present jobs afresh, the largest first, and counts the hosts.
func (s *simulation) repack(p *packing) int {
	s.rank(p)
	choose := p.rooms.fullest
	if s.params.Ideal == idealVector {
		choose = p.rooms.snuggest
	}
	p.rooms.reset(0, s.rooms.capacity)
	var hosts int64
	for _, r := range p.order {
		job := &s.jobs[r.number]
		hosts += p.pack(job, job.pieces(), choose)
	}
	return int(hosts)
}

// pack places some of a job's pieces, and returns how many hosts it had to add.
func (p *packing) pack(job *Job, pieces int64, choose func(Resources) int) (added int64) {
	for piece := job.part(1); pieces > 0; {
		host := choose(piece)
		if host == none {
			// Hosts that this job fills to the last core need only be counted.
			if perHost := job.piecesIn(p.rooms.capacity); job.Spans && pieces >= perHost && perHost*Core == p.rooms.capacity.Millicores {
				added, pieces = added+pieces/perHost, pieces%perHost
				continue
			}
			host = p.rooms.open()
			added++
		}
		n := min(pieces, job.piecesIn(p.rooms.free(host)))
		p.rooms.take(host, job.part(n))
		pieces -= n
	}
	return added
}

// neededHosts returns how many hosts must be on for every waiting job to start.
func (s *simulation) neededHosts() int {
	switch {
	case s.waiting.size == 0:
		return s.ledger.count[Busy]
	case s.demand() >= float64(len(s.hosts)):
		return len(s.hosts)
	}
	p := s.packer()
	if p.needed.asOf != s.changes {
		p.needed = answer{s.tryQueue(p), s.changes}
	}
	return p.needed.hosts
}

// tryQueue places the waiting jobs in order of arrival, in the room of the hosts
// that are on and then on imagined ones. It counts the hosts in use, and gives
// the room back.
func (s *simulation) tryQueue(p *packing) int {
	p.rooms.reset(0, s.rooms.capacity)
	p.borrowed = p.borrowed[:0]
	added := 0
	for number := range s.waiting.all() {
		job := &s.jobs[number]
		missing := job.pieces()
		for missing > 0 {
			host := s.rooms.fullest(job.part(1))
			if host == none {
				break
			}
			n := min(missing, job.piecesIn(s.rooms.free(host)))
			s.rooms.take(host, job.part(n))
			p.borrowed = append(p.borrowed, part{host, job.part(n)})
			missing -= n
		}
		added += int(p.pack(job, missing, p.rooms.fullest))
	}
	needed := s.hostsOn() - s.rooms.empty.size + added
	for _, b := range p.borrowed {
		s.rooms.give(b.host, b.size)
	}
	return min(needed, len(s.hosts))
}
