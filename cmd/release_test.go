//go:build release && unix

package cmd_test

import "testing"

func TestManyKills(t *testing.T) {
	w := newWorkshop(t, buildProgram(t, nil, "./testdata/scripted"))
	w.write("sweep.toml", smallSweep)
	testKills(w, 100)
}
