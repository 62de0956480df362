package calendar

import (
	"cmp"
	"slices"
	"testing"

	"github.com/wattsweep/wattsweep/engine"
)

func TestHeapKeepsTheOrderOfTies(t *testing.T) {
	rand := engine.NewRand(1, "test")
	var h Heap[int]
	times, want := make([]engine.Time, 500), make([]int, 500)
	for i := range times {
		times[i], want[i] = engine.Time(rand.IntN(40)), i
		h.Push(times[i], i)
	}
	slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	for _, i := range want {
		if at, got := h.Next(), h.Pop(); at != times[i] || got != i {
			t.Fatalf("got event %d at %d, want %d at %d", got, at, i, times[i])
		}
	}
	if h.Next() != Never {
		t.Fatal("the heap is not empty")
	}
}

// Coarse grains make ties, also between events on a page and off one.
func TestQueueAgreesWithHeap(t *testing.T) {
	reaches := []engine.Time{0, engine.Second, engine.Minute, engine.Hour, 5 * engine.Hour}
	for _, grain := range []engine.Time{1, engine.Second, 1 << pageBits, 10 * engine.Minute} {
		rand := engine.NewRand(int64(grain), "test")
		q, h := New(), Heap[uint32]{}
		var now engine.Time
		later := func(reach engine.Time) engine.Time {
			return max(now, (now+engine.Time(rand.IntN(int(reach)+1)))/grain*grain)
		}
		pop := func(limit engine.Time) bool {
			at, value, ok := q.Pop(limit)
			if ok != (h.Next() <= min(limit, Never-1)) || ok && (at != h.Next() || value != h.Pop()) {
				t.Fatalf("grain %d: Pop(%d) = %d, %d, %t, unlike the heap", grain, limit, at, value, ok)
			}
			if now = limit; ok {
				now = at
			}
			return ok
		}
		for round := range uint32(2000) {
			reach := reaches[rand.IntN(len(reaches))]
			for i := range uint32(rand.IntN(1 << rand.IntN(11))) {
				at := later(reach)
				q.Push(at, round<<10|i)
				h.Push(at, round<<10|i)
			}
			limit := later(reaches[rand.IntN(len(reaches))])
			for left := rand.IntN(400); left > 0 && pop(limit); {
				left--
			}
		}
		for more := true; more; {
			more = pop(Never)
		}
	}
}

// BenchmarkQueue holds as many events as the paper's cluster has slots.
func BenchmarkQueue(b *testing.B) {
	rand, q := engine.NewRand(1, "test"), New()
	duration := func() engine.Time { return 30*engine.Second + engine.Time(rand.IntN(int(engine.Minute))) }
	for range 45_000 {
		q.Push(duration(), 0)
	}
	for b.Loop() {
		now, _, _ := q.Pop(Never)
		q.Push(now+duration(), 0)
	}
}
