package calendar

import "github.com/wattsweep/wattsweep/engine"

// A Heap orders events by time, and those of one time as they were pushed.
// It suits a few events spread in any way. The zero Heap is empty.
type Heap[T any] struct {
	entries []entry[T]
	pushed  int64
}

type entry[T any] struct {
	at    engine.Time
	order int64
	value T
}

func (e *entry[T]) before(other *entry[T]) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

// Next returns the time of the first event, or [Never].
func (h *Heap[T]) Next() engine.Time {
	if len(h.entries) == 0 {
		return Never
	}
	return h.entries[0].at
}

// Push adds an event.
func (h *Heap[T]) Push(at engine.Time, value T) {
	h.pushed++
	added := entry[T]{at, h.pushed, value}
	i := len(h.entries)
	h.entries = append(h.entries, added)
	for ; i > 0 && added.before(&h.entries[(i-1)/2]); i = (i - 1) / 2 {
		h.entries[i] = h.entries[(i-1)/2]
	}
	h.entries[i] = added
}

// Pop removes the first event of a heap that is not empty.
func (h *Heap[T]) Pop() T {
	first, n := h.entries[0].value, len(h.entries)-1
	last := h.entries[n]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h.entries[child+1].before(&h.entries[child]) {
			child++
		}
		if !h.entries[child].before(&last) {
			break
		}
		h.entries[i] = h.entries[child]
	}
	h.entries[i] = last
	h.entries = h.entries[:n]
	return first
}
