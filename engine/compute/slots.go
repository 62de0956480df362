package compute

// A Queue decides which waiting job starts next.
type Queue interface {
	// Next returns a waiting job that fits now, or false to start no more for
	// the moment. It is asked only while jobs wait, and again after each start.
	Next(c *Cluster) (Request, bool)
}

// A Placer decides where a job starts.
type Placer interface {
	// Place returns a host with room for the job's [Request.Piece]. There always
	// is one. A job that spans hosts puts as many pieces there as fit, and Place
	// is asked again for the rest.
	Place(c *Cluster, job Request) Host
}

// A Reallocator decides which VMs move.
type Reallocator interface {
	// Moves is asked at every tick. The moves are made in order, so one may use
	// room that an earlier one left. The Cluster shows none of them until Moves
	// returns, and the model does not keep the slice.
	Moves(c *Cluster) []Move
}

// A Move sends the VM that a running job has on one host to another host, which
// must be on and have room for it. The room changes hands at once. The job ends
// later by the time of the transfer, during which From cannot stop.
type Move struct {
	Job      Request
	From, To Host
}

// A Provisioner decides how many hosts should be on.
type Provisioner interface {
	// Target is asked at every tick, from time 0, and must not be negative. Hosts
	// boot while fewer are on or booting. Idle hosts stop, the longest idle
	// first, while more are on. The model lowers the target to the number of
	// hosts, and raises it to what the oldest waiting job needs.
	Target(c *Cluster) int
}

// A SiteChecker is a policy, in any slot, whose parameters must suit the cluster.
type SiteChecker interface {
	// CheckSite refuses them, with an [engine.ParamError], before anything runs.
	// It must be quick, and must not change the policy.
	CheckSite(site *Site) error
}
