// Command scripted is wattsweep with a provisioner that misbehaves to order, for
// the tests of what survives.
package main

import (
	"os"
	"strconv"
	"time"

	"github.com/wattsweep/wattsweep/cmd"
	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
)

type scripted struct {
	Act string `param:"act" choices:"work,panic,illegal,hang,dawdle,guess,linger,pause" doc:"What to do at each tick."`
}

// Target keeps every host on. Without SCRIPTED_ACTS it ignores its orders, so
// that a test can finish the same runs later.
func (s *scripted) Target(c *compute.Cluster) int {
	if os.Getenv("SCRIPTED_ACTS") == "" {
		return c.Hosts()
	}
	switch s.Act {
	case "panic":
		panic("as ordered")
	case "illegal":
		return -1
	case "hang":
		time.Sleep(time.Hour)
	case "dawdle":
		time.Sleep(50 * time.Millisecond)
	case "pause":
		for _, err := os.Stat("resume"); err != nil; _, err = os.Stat("resume") {
			time.Sleep(10 * time.Millisecond)
		}
	case "guess":
		return 1
	}
	return c.Hosts()
}

// Check can linger, as the reading of a long log does, and leaves a file to say so.
func (s *scripted) Check() error {
	if s.Act == "linger" && os.WriteFile("lingering", nil, 0o666) == nil {
		time.Sleep(time.Hour)
	}
	return nil
}

func main() {
	later, _ := strconv.Atoi(os.Getenv("SCRIPTED_LATER_REVISION"))
	cmd.Main(engine.Policy{
		Name:     "scripted",
		Doc:      "Misbehaves to order.",
		Revision: 1 + later,
		New:      func() any { return &scripted{Act: "work"} },
	})
}
