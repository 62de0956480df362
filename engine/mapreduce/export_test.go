package mapreduce

// The tests are in package mapreduce_test, because they import the built-in
// policies. This file lends them the types that a sweep reaches by their tags.

type (
	Params    = params
	Metrics   = metrics
	SeriesRow = seriesRow
	RackRow   = rackRow
	Curve     = curve
	SWIM      = swim
)
