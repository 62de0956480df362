package mapreduce_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

// dataFirst runs a map on a node that holds its block, if one has a free slot.
type dataFirst struct{}

func (*dataFirst) Allocate(v *mapreduce.View, task mapreduce.Task) int {
	if task.Kind == mapreduce.Map {
		for group := range v.Groups() {
			if node := v.Replica(task.Block, group); v.Free(node, mapreduce.Map) > 0 {
				return node
			}
		}
	}
	node, _ := v.FirstFree(v.Cluster(), task.Kind) // there is one, or we would not be asked
	return node
}

// This program is a wattsweep in which a sweep can set allocate = "data_first".
func ExampleAllocator() {
	cmd.Main(engine.Policy{
		Name: "data_first", Doc: "Runs a map with its block if it can.",
		New: func() any { return new(dataFirst) },
	})
}
