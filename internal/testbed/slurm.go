package testbed

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// WithSlurm starts a cluster of two nodes with two CPUs each, which lasts until
// the test ends, and returns a shell whose commands use it. It needs root.
func (s Shell) WithSlurm() Shell {
	s.T.Helper()
	// Unlike the test's own folder, this one has parents that munge accepts.
	state, err := os.MkdirTemp("/tmp", "wattsweep-slurm-")
	s.Check(err)
	script := Checkout(s.T).Path(".ci", "slurm-cluster")
	s.T.Cleanup(func() {
		s.Run("bash", script, "down", state)
		s.Check(os.RemoveAll(state))
	})
	s.Run("bash", append([]string{script, "up", state}, s.freePorts(3)...)...)
	s.Env = append(slices.Clone(s.Env), "SLURM_CONF="+filepath.Join(state, "slurm.conf"))
	return s
}

// freePorts lets the tests of several packages each have a cluster at once.
func (s Shell) freePorts(n int) []string {
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		s.Check(err)
		defer func() { s.Check(listener.Close()) }() // not yet, or the port could come twice
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}
