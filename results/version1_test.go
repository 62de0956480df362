package results

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/plan"
)

// The folder of format version 1, and its rows as text. They stand for users'
// folders, so a build that fails on them is wrong, and they are never mended.
// This wrote both:
//
//	go test ./results -run TestVersion1Folder -write-v1
const (
	version1     = "testdata/v1"
	version1Rows = "testdata/v1.txt"
)

var writeVersion1 = flag.Bool("write-v1", false, "write "+version1+" anew, which is right only before version 1 is released")

func writeVersion1Folder(t *testing.T) {
	must(t, os.RemoveAll(version1))
	// Two rounds make two parts.
	for _, more := range [][]string{{"--shard", "1/2"}, nil} {
		args := append([]string{"run", "../cmd/wattsweep", "run", "testdata/v1-source/version-1.toml", "--out", version1, "--workers", "1"}, more...)
		if output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	write(t, version1Rows, []byte(open(t, version1).dump()))
}

// dump returns every row of every table.
func (f *testFolder) dump() string {
	var lines []string
	for _, table := range f.Plan().Tables {
		var names []string
		for _, column := range table.Columns {
			names = append(names, column.Name)
		}
		lines = append(append(lines, table.Name+": "+strings.Join(names, " ")), f.rows(table.Name, names...)...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func copyOfVersion1(t *testing.T) *testFolder {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(version1)))
	return open(t, dir)
}

func TestVersion1Folder(t *testing.T) {
	if *writeVersion1 {
		writeVersion1Folder(t)
	}
	// Always on ignores the samples, so they share its 6 runs.
	whole, rows := Status{Runs: 6 + 12, Stored: 6 + 12}, string(read(t, version1Rows))

	f := copyOfVersion1(t)
	before := snapshot(t, f.dir)
	equal(t, f.mustStatus(), whole)
	equal(t, f.dump(), rows)
	equal(t, f.mustMerge(), whole)
	equal(t, snapshot(t, f.dir), before)
	equal(t, f.warnings, "")

	// The manifest alone can take the parts in, and gives the same rows.
	rebuilt := copyOfVersion1(t)
	for name := range f.tables() {
		must(t, os.Remove(rebuilt.path(name)))
	}
	must(t, os.RemoveAll(rebuilt.path(partsDir)))
	equal(t, rebuilt.mustMerge(f.dir), whole)
	equal(t, rebuilt.dump(), rows)
	equal(t, len(rebuilt.tables()), 3)
	equal(t, rebuilt.warnings, "")
}

func TestVersion1Failures(t *testing.T) {
	f := copyOfVersion1(t)
	for _, path := range f.parts() {
		must(t, os.Remove(path))
	}
	id := f.Plan().Point(0).ID(7)
	line := []byte(`{"run_id":"` + id.String() + `","reason":"stalled"}` + "\n")
	write(t, filepath.Join(f.dir, "_parts", hashBytes(line)+".failures"), line)
	failures := f.mustStatus().Failures
	if len(failures) != 1 || failures[0].ID != id || failures[0].Reason != "stalled" {
		t.Fatalf("got %v", failures)
	}
	says(t, failures[0].Pairs, plan.ScenarioColumn+"=Always on", "poisson.load=0.2", "seed=7")
}
