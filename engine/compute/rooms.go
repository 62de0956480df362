package compute

import (
	"iter"
	"math"
	"math/bits"
)

// bands is how many ranges of free cores, and of free memory, rooms tells apart.
const bands = 64

// rooms holds what each host has free, and finds room without visiting every host.
//
// Partly used hosts are filed in a grid, with a row for each band of free memory
// and a column for each band of free cores. Bit masks mark the cells in use, so
// a search touches only cells that could answer it. Empty hosts are all alike and
// have a set of their own. A host with no free cores is filed nowhere.
type rooms struct {
	capacity Resources
	scale    Resources // a free amount times this is its band, times 2⁴⁰
	hosts    []room
	total    Resources
	empty    hostSet

	// refused is the last need that found no room, until a host can hold it.
	// It spares a blocked queue from searching again at every event.
	refused Resources

	rows    uint64
	columns [bands]uint64        // of each row
	cells   [bands * bands]int32 // the first host of each cell, plus 1
}

type room struct {
	free Resources
	link // the neighbours in its cell, plus 1
	cell int
}

// The cells of hosts that are outside the grid.
const (
	unfiled = -1 - iota
	inEmpty
)

// reset makes it so many hosts with nothing free.
func (r *rooms) reset(hosts int, capacity Resources) {
	const top = (bands - 1) << 40
	*r = rooms{
		capacity: capacity,
		scale:    Resources{top / capacity.Millicores, top / capacity.MemoryMB},
		hosts:    zeroed(r.hosts, hosts),
		empty:    hostSet{words: r.empty.words[:0], summary: r.empty.summary[:0]},
		refused:  Resources{math.MaxInt64, math.MaxInt64},
	}
	for i := range r.hosts {
		r.hosts[i].cell = unfiled
	}
}

// open adds an empty host and returns its number.
func (r *rooms) open() int {
	r.hosts = append(r.hosts, room{cell: unfiled})
	r.set(len(r.hosts)-1, r.capacity)
	return len(r.hosts) - 1
}

// locate returns the cell of an amount that a host can hold.
func (r *rooms) locate(amount Resources) (row, column uint) {
	return uint(amount.MemoryMB*r.scale.MemoryMB>>40) % bands, uint(amount.Millicores*r.scale.Millicores>>40) % bands
}

func (r *rooms) free(host int) Resources { return r.hosts[host].free }

func (r *rooms) take(host int, amount Resources) { r.set(host, r.free(host).Minus(amount)) }

func (r *rooms) give(host int, amount Resources) { r.set(host, r.free(host).Plus(amount)) }

// set changes what a host has free.
func (r *rooms) set(host int, free Resources) {
	h := &r.hosts[host]
	if h.cell >= 0 {
		r.unfile(h)
	} else if h.cell == inEmpty {
		r.empty.remove(host)
	}
	r.total = r.total.Plus(free).Minus(h.free)
	h.free = free
	if free.Holds(r.refused) {
		r.refused = Resources{math.MaxInt64, math.MaxInt64}
	}
	switch free.Millicores {
	case 0:
		h.cell = unfiled
	case r.capacity.Millicores:
		h.cell = inEmpty
		r.empty.add(host)
	default:
		row, column := r.locate(free)
		cell := row*bands + column
		h.cell, h.link = int(cell), link{next: r.cells[cell]}
		if h.next != 0 {
			r.hosts[h.next-1].previous = int32(host + 1)
		}
		r.cells[cell] = int32(host + 1)
		r.columns[row] |= 1 << column
		r.rows |= 1 << row
	}
}

func (r *rooms) unfile(h *room) {
	if h.next != 0 {
		r.hosts[h.next-1].previous = h.previous
	}
	if h.previous != 0 {
		r.hosts[h.previous-1].next = h.next
		return
	}
	cell := uint(h.cell) % (bands * bands)
	if r.cells[cell] = h.next; h.next == 0 {
		row := cell / bands
		r.columns[row] &^= 1 << (cell % bands)
		var emptied uint64
		if r.columns[row] == 0 {
			emptied = 1
		}
		r.rows &^= emptied << row
	}
}

// hopeless reports whether need is known to fit nowhere, without a search.
func (r *rooms) hopeless(need Resources) bool {
	return need.Holds(r.refused) || !r.capacity.Holds(need)
}

// partlyUsed yields the hosts in the grid that hold a need which is not hopeless.
func (r *rooms) partlyUsed(need Resources) iter.Seq[int] {
	return func(yield func(int) bool) {
		firstRow, firstColumn := r.locate(need)
		for rows := r.rows >> firstRow << firstRow; rows != 0; rows &= rows - 1 {
			row := bits.TrailingZeros64(rows)
			for columns := r.columns[row] >> firstColumn << firstColumn; columns != 0; columns &= columns - 1 {
				for at := r.cells[row*bands+bits.TrailingZeros64(columns)]; at != 0; at = r.hosts[at-1].next {
					if r.hosts[at-1].free.Holds(need) && !yield(int(at-1)) {
						return
					}
				}
			}
		}
	}
}

// fitting yields every host that holds need, the empty ones last.
func (r *rooms) fitting(need Resources, yield func(int) bool) {
	if r.hopeless(need) {
		return
	}
	for host := range r.partlyUsed(need) {
		if !yield(host) {
			return
		}
	}
	if r.empty.size > 0 {
		r.empty.all(yield)
	}
}

// holds reports whether any host has room for need.
func (r *rooms) holds(need Resources) bool {
	if r.hopeless(need) {
		return false
	}
	if r.empty.size > 0 {
		return true
	}
	for range r.partlyUsed(need) {
		return true
	}
	r.refused = need
	return false
}

// fits reports whether all of a job's pieces find room.
func (r *rooms) fits(job *Job) bool {
	if !job.Spans {
		return r.holds(job.Resources)
	}
	if !r.total.Holds(job.Resources) {
		return false
	}
	missing := job.pieces() - int64(r.empty.size)*job.piecesIn(r.capacity)
	for host := range r.partlyUsed(job.part(1)) {
		if missing -= job.piecesIn(r.free(host)); missing <= 0 {
			break
		}
	}
	return missing <= 0
}

// tightest returns the host with the least free memory that holds need, the
// first on ties, or none.
func (r *rooms) tightest(need Resources) int {
	if r.hopeless(need) {
		return none
	}
	// A key orders hosts by free memory and then by number.
	const hostBits, noKey = 32, math.MaxInt64
	best := int64(noKey)
	firstRow, firstColumn := r.locate(need)
	for rows := r.rows >> firstRow << firstRow; rows != 0 && best == noKey; rows &= rows - 1 {
		row := bits.TrailingZeros64(rows)
		for columns := r.columns[row] >> firstColumn << firstColumn; columns != 0; columns &= columns - 1 {
			for at := r.cells[row*bands+bits.TrailingZeros64(columns)]; at != 0; at = r.hosts[at-1].next {
				if free := r.hosts[at-1].free; free.Holds(need) {
					best = min(best, free.MemoryMB<<hostBits|int64(at-1))
				}
			}
		}
	}
	if emptyKey := r.capacity.MemoryMB << hostBits; best >= emptyKey && r.empty.size > 0 {
		best = min(best, emptyKey|int64(r.empty.first()))
	}
	if best == noKey {
		return none
	}
	return int(best & (1<<hostBits - 1))
}

// fullest returns the host whose larger share in use is highest among those that
// hold need, the last on ties, or none.
func (r *rooms) fullest(need Resources) int {
	if r.hopeless(need) {
		return none
	}
	best, bestSlack := none, int64(math.MaxInt64)
	// A better host has its row or its column in reach of the best one so far.
	// The reach is one band wider than that, because bands are rounded.
	reach := bands
	firstRow, firstColumn := r.locate(need)
	for rows := r.rows >> firstRow << firstRow; rows != 0; rows &= rows - 1 {
		row := bits.TrailingZeros64(rows)
		if row > reach && int(firstColumn) > reach {
			break
		}
		for columns := r.columns[row] >> firstColumn << firstColumn; columns != 0; columns &= columns - 1 {
			column := bits.TrailingZeros64(columns)
			if min(row, column) > reach {
				break
			}
			for at := r.cells[row*bands+column]; at != 0; at = r.hosts[at-1].next {
				host, free := int(at-1), r.hosts[at-1].free
				// The smaller free share, times both capacities to keep it exact.
				slack := min(free.Millicores*r.capacity.MemoryMB, free.MemoryMB*r.capacity.Millicores)
				if free.Holds(need) && (slack < bestSlack || slack == bestSlack && host > best) {
					best, bestSlack, reach = host, slack, min(row, column)+1
				}
			}
		}
	}
	if best == none {
		return r.empty.last()
	}
	return best
}

// snuggest returns the partly used host that need leaves with the shortest
// vector of free shares, the first on ties, or none.
func (r *rooms) snuggest(need Resources) int {
	best, shortest := none, math.Inf(1)
	for host := range r.partlyUsed(need) {
		cores, memory := r.free(host).Minus(need).Shares(r.capacity)
		length := float64(cores*cores) + float64(memory*memory)
		if length < shortest || length == shortest && host < best {
			best, shortest = host, length
		}
	}
	return best
}
