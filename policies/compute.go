package policies

import "github.com/wattsweep/wattsweep/engine"

func computePolicies() []engine.Policy {
	return []engine.Policy{
		largestFirstPolicy(), fcfsPolicy(), easyPolicy(),
		bestFitPolicy(), tightestPolicy(),
		noReallocationPolicy(), sopvpPolicy(),
		pivotPolicy(), lastLoadPolicy(), lastTwoLoadsPolicy(), gaPolicy(),
		alwaysOnPolicy(), lastIdealPolicy(), timeoutPolicy(), sqrtPolicy(),
	}
}
