package compute

import "github.com/wattsweep/wattsweep/engine"

// Core is one core, in the unit of [Resources.Millicores].
const Core = 1000

// Resources are an amount of processor and memory.
type Resources struct {
	Millicores int64 // thousandths of a core
	MemoryMB   int64
}

// Plus returns the sum of r and other.
func (r Resources) Plus(other Resources) Resources {
	return Resources{r.Millicores + other.Millicores, r.MemoryMB + other.MemoryMB}
}

// Minus returns r less other.
func (r Resources) Minus(other Resources) Resources {
	return Resources{r.Millicores - other.Millicores, r.MemoryMB - other.MemoryMB}
}

// Holds reports whether r is at least need in both cores and memory.
func (r Resources) Holds(need Resources) bool {
	return (r.Millicores-need.Millicores)|(r.MemoryMB-need.MemoryMB) >= 0
}

// Shares returns the cores and the memory of r as shares of a capacity.
func (r Resources) Shares(capacity Resources) (cores, memory float64) {
	return float64(r.Millicores) / float64(capacity.Millicores), float64(r.MemoryMB) / float64(capacity.MemoryMB)
}

// Share returns the larger of the two [Resources.Shares].
func (r Resources) Share(capacity Resources) float64 { return max(r.Shares(capacity)) }

// Cores returns the number of cores, which need not be whole.
func (r Resources) Cores() float64 { return float64(r.Millicores) / Core }

// A Job is what a [Workload] gives. Policies see it as a [Request].
type Job struct {
	ID       int64 // names the job in the jobs table and in messages
	Submit   engine.Time
	Duration engine.Time

	// Estimate is the duration that policies see. If it is shorter than
	// Duration, as when it is left out, they see Duration.
	Estimate engine.Time

	// Resources are those of the whole job. It needs some processor, and may
	// need no memory.
	Resources

	// Spans makes the job so many one-core pieces, its memory shared evenly,
	// that start together on any hosts. Its cores must then be whole.
	Spans bool
}

// pieces returns how many parts the job has that cannot be split.
func (j *Job) pieces() int64 {
	if j.Spans {
		return j.Millicores / Core
	}
	return 1
}

// part returns what n pieces need on one host. Memory is rounded up once for all
// of them, so a job that exactly fills a host still fits it.
func (j *Job) part(n int64) Resources {
	if !j.Spans {
		return j.Resources
	}
	all := j.pieces()
	return Resources{n * Core, (n*j.MemoryMB + all - 1) / all}
}

// piecesIn returns how many of the job's pieces fit in room.
func (j *Job) piecesIn(room Resources) int64 {
	switch {
	case room.Holds(j.Resources):
		return j.pieces()
	case !j.Spans:
		return 0
	case j.MemoryMB == 0:
		return room.Millicores / Core
	}
	return min(room.Millicores/Core, room.MemoryMB*j.pieces()/j.MemoryMB)
}

// hostsNeeded returns how many empty hosts hold the job, if one holds a piece.
func (j *Job) hostsNeeded(capacity Resources) int64 {
	perHost := j.piecesIn(capacity)
	return (j.pieces() + perHost - 1) / perHost
}

// A Request is a job that has arrived, as policies see it: without its duration.
// Requests are equal if they stand for the same job.
type Request struct {
	job    *Job
	number int
}

// Number returns the job's place in the order of arrival, counting from 0.
func (r Request) Number() int { return r.number }

// Submit returns when the job arrived.
func (r Request) Submit() engine.Time { return r.job.Submit }

// Estimate returns how long the job is expected to run. It never runs longer,
// except by the time that its migrations take.
func (r Request) Estimate() engine.Time { return min(max(r.job.Estimate, r.job.Duration), maxTime) }

// Need returns the resources of the whole job.
func (r Request) Need() Resources { return r.job.Resources }

// Piece returns the least that a host must have free to take part in the job:
// all that it needs, or one core's share if it spans hosts.
func (r Request) Piece() Resources { return r.job.part(1) }

// Pieces returns the number of pieces, which is 1 unless the job spans hosts.
func (r Request) Pieces() int { return int(r.job.pieces()) }

// PiecesIn returns how many of the job's pieces fit in the room of one host.
func (r Request) PiecesIn(room Resources) int { return int(r.job.piecesIn(room)) }
