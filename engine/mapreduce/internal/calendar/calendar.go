// Package calendar holds the queues of future events.
package calendar

import (
	"math"
	"slices"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce/internal/bitset"
)

// Never is later than every event.
const Never = engine.Time(math.MaxInt64)

const (
	digitBits = 10
	pageBits  = 2 * digitBits // a page covers about a second
	pages     = 1 << 12       // and the pages ahead about an hour
)

type event[T any] struct {
	at    engine.Time
	value T
}

// A Queue orders events as a [Heap] does, but takes constant time for each one
// that lies between a second and an hour ahead. It writes such an event on the
// page for its second, and sorts a page only when the clock reaches it.
type Queue[T any] struct {
	page  int64      // the number of the open page
	open  []event[T] // its events in order, of which the first read are gone
	read  int
	ahead [pages][]event[T] // by page number, modulo pages
	used  bitset.Set        // which of ahead have events
	spare [][]event[T]      // the memory of past pages, still in the processor's cache

	// Events with no page ahead: those pushed too early for one, which precede
	// all others of their time, and those pushed too late, which follow them.
	early, late Heap[T]

	scratch []event[T]
}

// New returns an empty queue at time 0.
func New[T any]() *Queue[T] { return &Queue[T]{used: bitset.New(pages)} }

// Push adds an event, no earlier than the time that Advance last returned.
func (q *Queue[T]) Push(at engine.Time, value T) {
	page := int64(at >> pageBits)
	switch {
	case page <= q.page:
		q.late.Push(at, value)
	case page >= q.page+pages:
		q.early.Push(at, value)
	default:
		i := int(page & (pages - 1))
		if q.ahead[i] == nil {
			q.used.Add(i)
			if n := len(q.spare) - 1; n >= 0 {
				q.ahead[i], q.spare = q.spare[n], q.spare[:n]
			}
		}
		q.ahead[i] = append(q.ahead[i], event[T]{at, value})
	}
}

// Advance moves to the time of the first event, or to limit if that is sooner,
// and returns that time.
func (q *Queue[T]) Advance(limit engine.Time) engine.Time {
	limit = min(limit, q.early.Next(), q.late.Next())
	if q.read == len(q.open) && !q.turn(int64(limit>>pageBits)) {
		return limit
	}
	return min(limit, q.open[q.read].at)
}

// Pop removes the next event at now, the time that Advance last returned.
// It reports false if there is none.
func (q *Queue[T]) Pop(now engine.Time) (value T, ok bool) {
	switch {
	case q.early.Next() == now:
		return q.early.Pop(), true
	case q.read < len(q.open) && q.open[q.read].at == now:
		q.read++
		return q.open[q.read-1].value, true
	case q.late.Next() == now:
		return q.late.Pop(), true
	}
	return value, false
}

// turn opens the next page that has events, going no further than last.
// It reports whether it found one.
func (q *Queue[T]) turn(last int64) bool {
	i, found := q.used.First(int(q.page&(pages-1)), pages)
	if !found {
		i, found = q.used.First(0, pages)
	}
	page := q.page + (int64(i)-q.page)&(pages-1)
	if !found || page > last {
		q.page = last
		return false
	}
	if q.open != nil {
		q.spare = append(q.spare, q.open[:0])
	}
	q.page, q.open, q.read, q.ahead[i] = page, q.ahead[i], 0, nil
	q.used.Remove(i)
	q.sort(q.open)
	return true
}

// sort orders the events of one page, and keeps the order of those that tie.
func (q *Queue[T]) sort(events []event[T]) {
	const few = 40
	if len(events) <= few {
		for i := 1; i < len(events); i++ {
			for j := i; j > 0 && events[j].at < events[j-1].at; j-- {
				events[j], events[j-1] = events[j-1], events[j]
			}
		}
		return
	}
	q.scratch = slices.Grow(q.scratch[:0], len(events))[:len(events)]
	sortByDigit(q.scratch, events, 0)
	sortByDigit(events, q.scratch, digitBits)
}

// sortByDigit is one pass of a radix sort, on the digit that starts at shift.
func sortByDigit[T any](to, from []event[T], shift uint) {
	const mask = 1<<digitBits - 1
	var place [mask + 1]int32
	for i := range from {
		place[from[i].at>>shift&mask]++
	}
	var sum int32
	for digit := range place {
		place[digit], sum = sum, sum+place[digit]
	}
	for i := range from {
		digit := from[i].at >> shift & mask
		to[place[digit]] = from[i]
		place[digit]++
	}
}
