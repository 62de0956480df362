// Package trace reads the data files that users bring: job logs, SWIM logs,
// power and load curves, and time series of carbon intensity or price.
//
// Every reader takes the file's name for its messages only. Gzip, the encoding
// and the format are told from the content, because a run's identity covers
// nothing else. Every error is bad input that names the file and, where there
// is one, the line. What could be read in two ways is refused.
package trace
