package policies

import "github.com/wattsweep/wattsweep/engine"

func mapreducePolicies() []engine.Policy { return nil }
