package policies

import (
	"math/bits"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// A backlog holds waiting jobs for a queue policy, and finds the first that can
// start without trying them all.
//
// It is a crit-bit tree. A job's shelf, and then its number, is its path, so jobs
// on nearby shelves share a branch. Each branch knows the least that its jobs
// need and the rank of its first job, so a search skips the branches that could
// not start or could not come first. The zero backlog is empty.
type backlog struct {
	nodes []backlogNode // nodes[0] is unused, so that 0 means no node
	spare []int32
	root  int32
}

type backlogNode struct {
	least    jobFloor
	rank     jobKey // of its first job
	path     jobKey // of a job that is or was below it
	bit      int    // the first bit in which the paths below differ; leafBit for one job
	children [2]int32
	job      compute.Request
}

// A jobKey is 128 bits: a value, and the job's number to break ties.
type jobKey struct{ value, number uint64 }

const leafBit = 128

func (k jobKey) before(other jobKey) bool {
	return k.value < other.value || k.value == other.value && k.number < other.number
}

func (k jobKey) bit(i int) int {
	if i < 64 {
		return int(k.value >> (63 - i) & 1)
	}
	return int(k.number >> (127 - i) & 1)
}

func (k jobKey) firstDifference(other jobKey) int {
	if k.value != other.value {
		return bits.LeadingZeros64(k.value ^ other.value)
	}
	return 64 + bits.LeadingZeros64(k.number^other.number)
}

// A jobFloor is the least that any of some jobs needs, in each respect.
type jobFloor struct {
	need, piece compute.Resources
	estimate    engine.Time
}

// mayFit reports false only if none of the jobs fits now.
func (f *jobFloor) mayFit(c *compute.Cluster) bool {
	return c.Free().Holds(f.need) && c.HasRoom(f.piece)
}

func leastResources(a, b compute.Resources) compute.Resources {
	return compute.Resources{Millicores: min(a.Millicores, b.Millicores), MemoryMB: min(a.MemoryMB, b.MemoryMB)}
}

func (b *backlog) isEmpty() bool { return b.root == 0 }

// add files a job on a shelf. The job with the lowest rank comes first, and the
// older on ties.
func (b *backlog) add(job compute.Request, shelf, rank uint64) {
	number := uint64(job.Number())
	leaf := b.newNode(backlogNode{
		least: jobFloor{job.Need(), job.Piece(), job.Estimate()},
		rank:  jobKey{rank, number}, path: jobKey{shelf, number}, bit: leafBit, job: job,
	})
	b.root = b.insert(b.root, leaf)
}

func (b *backlog) newNode(node backlogNode) int32 {
	if last := len(b.spare) - 1; last >= 0 {
		at := b.spare[last]
		b.nodes[at], b.spare = node, b.spare[:last]
		return at
	}
	if b.nodes == nil {
		b.nodes = make([]backlogNode, 1, 32)
	}
	b.nodes = append(b.nodes, node)
	return int32(len(b.nodes) - 1)
}

// insert puts a leaf under a node, and returns what takes that node's place.
func (b *backlog) insert(at, leaf int32) int32 {
	if at == 0 {
		return leaf
	}
	path := b.nodes[leaf].path
	if bit := path.firstDifference(b.nodes[at].path); bit < b.nodes[at].bit {
		fork := backlogNode{path: path, bit: bit, children: [2]int32{at, at}}
		fork.children[path.bit(bit)] = leaf
		at = b.newNode(fork)
	} else {
		side := path.bit(b.nodes[at].bit)
		child := b.insert(b.nodes[at].children[side], leaf)
		b.nodes[at].children[side] = child
	}
	b.summarize(at)
	return at
}

// remove takes out a job that was filed on the shelf.
func (b *backlog) remove(job compute.Request, shelf uint64) {
	b.root = b.cut(b.root, jobKey{shelf, uint64(job.Number())})
}

// cut removes a leaf from under a node, and returns what takes that node's place.
func (b *backlog) cut(at int32, path jobKey) int32 {
	node := &b.nodes[at]
	if node.bit == leafBit {
		b.spare = append(b.spare, at)
		return 0
	}
	side := path.bit(node.bit)
	if node.children[side] = b.cut(node.children[side], path); node.children[side] == 0 {
		b.spare = append(b.spare, at)
		return node.children[1-side]
	}
	b.summarize(at)
	return at
}

func (b *backlog) summarize(at int32) {
	node := &b.nodes[at]
	left, right := &b.nodes[node.children[0]], &b.nodes[node.children[1]]
	node.least.need = leastResources(left.least.need, right.least.need)
	node.least.piece = leastResources(left.least.piece, right.least.piece)
	node.least.estimate = min(left.least.estimate, right.least.estimate)
	if node.rank = left.rank; right.rank.before(left.rank) {
		node.rank = right.rank
	}
}

// first returns the first job that can start. Only the branches that promise
// something are searched.
func (b *backlog) first(promises func(*jobFloor) bool, canStart func(compute.Request) bool) (compute.Request, bool) {
	var best *backlogNode
	var stack [leafBit + 2]int32
	stack[0] = b.root
	for depth := min(int(b.root), 1); depth > 0; {
		depth--
		switch node := &b.nodes[stack[depth]]; {
		case best != nil && best.rank.before(node.rank) || !promises(&node.least):
		case node.bit != leafBit:
			sooner, later := node.children[0], node.children[1]
			if b.nodes[sooner].rank != node.rank {
				sooner, later = later, sooner
			}
			stack[depth], stack[depth+1] = later, sooner
			depth += 2
		case canStart(node.job):
			best = node
		}
	}
	if best == nil {
		return compute.Request{}, false
	}
	return best.job, true
}
