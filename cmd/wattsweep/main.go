// Command wattsweep simulates how a cluster can save energy. Run it with no
// arguments for its commands.
package main

import "github.com/wattsweep/wattsweep/cmd"

func main() { cmd.Main() }
