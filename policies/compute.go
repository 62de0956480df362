package policies

import "github.com/wattsweep/wattsweep/engine"

func computePolicies() []engine.Policy {
	return []engine.Policy{
		largestFirstPolicy(), fcfsPolicy(),
		bestFitPolicy(), tightestPolicy(),
		noReallocationPolicy(),
		pivotPolicy(), lastLoadPolicy(), lastTwoLoadsPolicy(),
		alwaysOnPolicy(), lastIdealPolicy(), timeoutPolicy(),
	}
}
