package mapreduce_test

import (
	"slices"

	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

// ahead wakes more nodes than are needed, so that the next tasks need not wait.
type ahead struct {
	Nodes int `param:"nodes" range:"[0,1e6]" doc:"Nodes to wake beyond those needed."`
}

func (a *ahead) Activate(v *mapreduce.View) []int {
	asleep := slices.Collect(v.Asleep(v.Cluster())) // in order, so earlier groups come first
	return asleep[:min(len(asleep), v.Needed()+a.Nodes)]
}

// This program is a wattsweep in which a sweep can set activate = "ahead" and
// ahead.nodes = [0, 20, 100].
func ExampleActivator() {
	cmd.Main(engine.Policy{
		Name: "ahead", Doc: "Wakes spare nodes along with those that are needed.",
		New: func() any { return &ahead{Nodes: 20} },
	})
}
