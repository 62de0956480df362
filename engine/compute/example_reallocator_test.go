package compute_test

import (
	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

// loners moves a VM that has a host to itself. The cluster shows no move until all
// are returned, so a policy that makes several must count the room that they take.
type loners struct{}

func (*loners) Moves(c *compute.Cluster) []compute.Move {
	for running := range c.Running() {
		for vm := range c.VMs(running.Job) {
			if vm.Host.Used() != vm.Size {
				continue
			}
			for to := range c.Fitting(vm.Size) {
				if to != vm.Host && to.State() == compute.Busy {
					return []compute.Move{{Job: running.Job, From: vm.Host, To: to}}
				}
			}
		}
	}
	return nil
}

// This program is a wattsweep in which a sweep can set reallocate = "loners".
func ExampleReallocator() {
	cmd.Main(engine.Policy{
		Name: "loners", Doc: "At each tick, empties one host that holds a single VM.",
		New: func() any { return new(loners) },
	})
}
