// Package policies holds every built-in policy, a file each. They use only what
// an outside module can, so any of them is a starting point for your own.
package policies

import (
	"slices"

	"github.com/wattsweep/wattsweep/engine"
)

// All returns the built-in policies of both models. The workloads come with the
// models themselves.
func All() []engine.Policy { return slices.Concat(computePolicies(), mapreducePolicies()) }
