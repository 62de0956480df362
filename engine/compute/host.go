package compute

import (
	"fmt"

	"github.com/wattsweep/wattsweep/engine"
)

// A State is what a host is doing. A host is on if it is Idle or Busy.
type State uint8

// The states of a host.
const (
	Off      State = iota
	Booting        // cannot be interrupted
	Idle           // on, and holding no VM
	Busy           // holding a VM
	Stopping       // cannot be interrupted
	states
)

// String returns the state's name in lower case.
func (s State) String() string {
	if s >= states {
		return fmt.Sprintf("State(%d)", uint8(s))
	}
	return [...]string{"off", "booting", "idle", "busy", "stopping"}[s]
}

// A Host is a read-only view of one host, which always shows its present.
// Hosts are equal if they stand for the same machine.
type Host struct {
	s      *simulation
	number int
}

// Number returns the host's number, counting from 0.
func (h Host) Number() int { return h.number }

// State returns what the host is doing.
func (h Host) State() State { return h.s.hosts[h.number].state }

// Since returns when the host entered its state. An idle host that is sending
// VMs away counts as idle from when its transfers end.
func (h Host) Since() engine.Time {
	m := &h.s.hosts[h.number]
	if m.state == Idle {
		return max(m.since, m.until)
	}
	return m.since
}

// Ready returns the earliest time at which the host could be on: now if it is,
// and otherwise supposing that it boots as soon as it can.
func (h Host) Ready() engine.Time {
	switch m := &h.s.hosts[h.number]; m.state {
	case Off:
		return h.s.now + h.s.bootTime
	case Booting:
		return m.until
	case Stopping:
		return m.until + h.s.bootTime
	}
	return h.s.now
}

// Capacity returns the host's resources.
func (h Host) Capacity() Resources { return h.s.rooms.capacity }

// Free returns the room that the host has now, which is none unless it is on.
func (h Host) Free() Resources { return h.s.rooms.free(h.number) }

// Used returns what the host's VMs take.
func (h Host) Used() Resources {
	if state := h.State(); state != Idle && state != Busy {
		return Resources{}
	}
	return h.Capacity().Minus(h.Free())
}

// A machine is the model's record of a host, apart from its room.
type machine struct {
	state State
	since engine.Time
	until engine.Time // when its boot, its shutdown or its last transfer ends
	watts float64     // while it is busy, and otherwise 0
}

func (s *simulation) hostsOn() int { return s.ledger.count[Idle] + s.ledger.count[Busy] }

// enter changes a host's state.
func (s *simulation) enter(host int, state State) {
	m := &s.hosts[host]
	if m.state == Idle && s.idle.has(host) {
		s.idle.leave(host)
	}
	s.ledger.move(m.state, state, s.now-m.since)
	m.state, m.since = state, s.now
	if state == Idle && m.until <= s.now {
		s.idle.join(host)
	}
}

// settle brings a host's state and power into line with its room.
func (s *simulation) settle(host int) {
	m := &s.hosts[host]
	state, watts := Idle, 0.0
	if used := s.rooms.capacity.Millicores - s.rooms.free(host).Millicores; used > 0 {
		state, watts = Busy, s.curve.at(float64(used))
	}
	s.ledger.busyWatts += watts - m.watts
	m.watts = watts
	if state != m.state {
		s.enter(host, state)
	}
}

// manyFreed is how many hosts with new room are no quicker to search than all.
const manyFreed = 8

// noteFreed remembers, for the waiting jobs, that a host has gained room.
func (s *simulation) noteFreed(host int) {
	if s.waiting.size > 0 && len(s.freed) < manyFreed {
		s.freed = append(s.freed, host)
	}
}

// hold keeps a host in its state, or from stopping, for a time.
func (s *simulation) hold(host int, span engine.Time) {
	if m := &s.hosts[host]; s.now+span >= m.until {
		m.until = s.now + span
		s.wakes.Push(m.until, host)
	}
}

// bootUpTo boots hosts that are off until target are on or booting.
func (s *simulation) bootUpTo(target int) {
	for s.off.size > 0 && s.hostsOn()+s.ledger.count[Booting] < target {
		host := s.off.first()
		s.off.remove(host)
		s.booting.join(host)
		s.enter(host, Booting)
		s.hold(host, s.bootTime)
		s.boots++
	}
}

// stopDownTo stops idle hosts until target are on.
func (s *simulation) stopDownTo(target int) {
	for s.idle.size > 0 && s.hostsOn() > target {
		host := s.idle.first()
		s.rooms.set(host, Resources{})
		s.stopping.join(host)
		s.enter(host, Stopping)
		s.hold(host, s.shutdownTime)
		s.changes++
	}
}

// wake ends a boot, a shutdown or a host's transfers.
func (s *simulation) wake(host int) {
	switch m := &s.hosts[host]; {
	case m.until != s.now: // a longer transfer has begun since
	case m.state == Booting:
		s.booting.leave(host)
		s.rooms.set(host, s.rooms.capacity)
		s.noteFreed(host)
		s.enter(host, Idle)
		s.changes++
	case m.state == Stopping:
		s.stopping.leave(host)
		s.off.add(host)
		s.enter(host, Off)
		s.bootForQueue = s.params.BootOnDemand
	case m.state == Idle && !s.idle.has(host):
		s.idle.join(host)
	}
}
