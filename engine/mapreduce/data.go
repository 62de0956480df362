package mapreduce

import (
	"math"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/internal/sim"
)

// data says where the blocks are. They are numbered from 0, the hot ones first.
type data struct {
	groups      int
	blocks, hot int
	hotAccess   float64
	hotOnNode   []int // for the nodes of one group; all groups are alike

	// By block, then group: the place in that group of the node with the replica.
	// Every map looks here at random, so the table's size sets the model's speed,
	// and high is nil unless a group's places need it.
	low  []uint16
	high []uint8
}

const lowBits = 16

func placeData(p *params, run *sim.Run) (data, error) {
	d := data{groups: p.Groups, blocks: p.blocks(), hot: p.hotBlocks(), hotAccess: p.HotAccess, hotOnNode: spreadHot(p)}
	switch d.hot {
	case 0:
		d.hotAccess = 0
	case d.blocks:
		d.hotAccess = 1
	}
	nodes := len(d.hotOnNode)
	if d.low = make([]uint16, d.blocks*d.groups); nodes > 1<<lowBits {
		d.high = make([]uint8, len(d.low))
	}
	nextHot, nextCold := 0, d.hot
	for node, hot := range d.hotOnNode {
		nextHot = d.mirror(nextHot, hot, node)
		nextCold = d.mirror(nextCold, evenShare(d.blocks, nodes, node)-hot, node)
		if !run.Continue() {
			return d, sim.ErrStopped
		}
	}
	if p.Replicas == "mirrored" {
		return d, nil
	}
	rand := run.Rand("placement")
	for group := 1; group < d.groups; group++ {
		if !d.shuffle(group, 0, d.hot, rand, run) || !d.shuffle(group, d.hot, d.blocks, rand, run) {
			return d, sim.ErrStopped
		}
	}
	return d, nil
}

// mirror puts count blocks, from first on, on the same node of every group.
// It returns the next block.
func (d *data) mirror(first, count, node int) int {
	for i := first * d.groups; i < (first+count)*d.groups; i++ {
		if d.low[i] = uint16(node); d.high != nil {
			d.high[i] = uint8(node >> lowBits)
		}
	}
	return first + count
}

// shuffle deals a group's replicas of some blocks anew over the same places.
// It reports false if the run was stopped.
func (d *data) shuffle(group, first, end int, rand *engine.Rand, run *sim.Run) bool {
	for block := first + 1; block < end; block++ {
		i, j := block*d.groups+group, (first+rand.IntN(block-first+1))*d.groups+group
		if d.low[i], d.low[j] = d.low[j], d.low[i]; d.high != nil {
			d.high[i], d.high[j] = d.high[j], d.high[i]
		}
		if !run.Continue() {
			return false
		}
	}
	return true
}

// spreadHot returns how many hot blocks each node of a group holds.
func spreadHot(p *params) []int {
	weights := cumulativeWeights(p.RacksPerGroup, p.Theta)
	before := func(rack int) int {
		return int(math.Round(float64(p.hotBlocks()) * weights[rack] / weights[p.RacksPerGroup]))
	}
	hot := make([]int, p.nodesPerGroup())
	for node := range hot {
		rack := node / p.NodesPerRack
		hot[node] = evenShare(before(rack+1)-before(rack), p.NodesPerRack, node%p.NodesPerRack)
	}
	// Rounding can overfill a node that is all hot. The excess moves along to
	// nodes with room, round to the first ones if need be.
	excess := 0
	for range 2 {
		for node := range hot {
			wanted := hot[node] + excess
			hot[node] = min(wanted, evenShare(p.blocks(), len(hot), node))
			excess = wanted - hot[node]
		}
	}
	return hot
}

// cumulativeWeights returns the sum of 1/k^theta over the first 0, 1, 2 ... racks.
func cumulativeWeights(racks int, theta float64) []float64 {
	sums := make([]float64, racks+1)
	for k := 1; k <= racks; k++ {
		sums[k] = sums[k-1] + engine.Pow(float64(k), -theta)
	}
	return sums
}

// evenShare returns part i of a total that is split as evenly as can be.
func evenShare(total, parts, i int) int { return total*(i+1)/parts - total*i/parts }

// replica returns the node of a group that holds a block.
func (d *data) replica(block, group int) int {
	i := block*d.groups + group
	node := group*len(d.hotOnNode) + int(d.low[i])
	if d.high != nil {
		node += int(d.high[i]) << lowBits
	}
	return node
}

// reads is the sequence of blocks that maps read, in order of their submission.
type reads struct {
	data    *data
	rand    *engine.Rand
	drawn   [256]int32
	left    int
	fetched uint16
}

func newReads(d *data, run *sim.Run) reads { return reads{data: d, rand: run.Rand("block")} }

func (r *reads) next() int {
	if r.left == 0 {
		r.draw()
	}
	r.left--
	return int(r.drawn[r.left])
}

func (r *reads) draw() {
	d, rand := r.data, *r.rand
	first, count := [2]int{d.hot, 0}, [2]int{d.blocks - d.hot, d.hot}
	for i := range r.drawn {
		set := 0 // cold; an index costs less than a branch that cannot be foreseen
		if rand.Float64() < d.hotAccess {
			set = 1
		}
		r.drawn[i] = int32(first[set] + rand.IntN(count[set]))
	}
	*r.rand, r.left = rand, len(r.drawn)
	r.fetched = touch(d.low, d.groups, r.drawn[:])
}

// touch brings some rows of a table into the processor's cache. The waits for
// memory overlap here, where they would come one after another in use.
// The result only keeps the compiler from dropping the loads.
func touch(table []uint16, width int, rows []int32) (sum uint16) {
	for _, row := range rows {
		sum += table[int(row)*width]
	}
	return sum
}
