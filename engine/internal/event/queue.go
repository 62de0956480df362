// Package event orders what is due in simulated time.
package event

import (
	"math"

	"github.com/wattsweep/wattsweep/engine"
)

// Never is when the next event of an empty queue is due.
const Never = engine.Time(math.MaxInt64)

type entry struct {
	at engine.Time
	id int
}

// A Queue is a binary heap of numbered events. Events of one instant leave in an
// order that depends only on the calls made so far. The zero Queue is empty.
type Queue struct{ heap []entry }

// Emptied returns an empty queue in the memory of q.
func (q *Queue) Emptied() Queue { return Queue{q.heap[:0]} }

// Next returns when the earliest event is due, or [Never].
func (q *Queue) Next() engine.Time {
	if len(q.heap) == 0 {
		return Never
	}
	return q.heap[0].at
}

// Push adds an event.
func (q *Queue) Push(at engine.Time, id int) {
	q.heap = append(q.heap, entry{})
	rise(q.heap, len(q.heap)-1, entry{at, id})
}

// Pop removes the earliest event and returns its number.
func (q *Queue) Pop() int {
	heap := q.heap
	id, last := heap[0].id, len(heap)-1
	// The hole sinks to the bottom with no branch to mispredict. The last entry,
	// which is seldom early, then rises from there.
	hole := 0
	for child := 1; child < last; child = 2*hole + 1 {
		child += int(uint64(heap[child+1].at-heap[child].at) >> 63)
		heap[hole] = heap[child]
		hole = child
	}
	rise(heap, hole, heap[last])
	q.heap = heap[:last]
	return id
}

func rise(heap []entry, hole int, e entry) {
	for hole > 0 {
		parent := (hole - 1) >> 1
		if heap[parent].at <= e.at {
			break
		}
		heap[hole] = heap[parent]
		hole = parent
	}
	heap[hole] = e
}
