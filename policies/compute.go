package policies

import "github.com/wattsweep/wattsweep/engine"

func computePolicies() []engine.Policy { return nil }
