package cmd_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/results"
)

func newVersion1Workshop(t *testing.T) workshop {
	w := newWorkshop(t, "wattsweep")
	w.check(os.CopyFS(w.path("v1"), os.DirFS("../results/testdata/v1")))
	return w
}

func TestEveryCommandReadsAVersion1Folder(t *testing.T) {
	t.Parallel()
	w := newVersion1Workshop(t)
	tables := w.tables("v1")
	w.start("status", "v1").ends(0, "18 of 18 runs stored")
	w.start("merge", "v1").ends(0, "18 of 18 runs stored")
	w.start("summary", "v1").ends(0, "energy_kwh", "Idle timeout, é")
	w.start("claims", "v1").ends(0, "holds", "An idle timeout saves energy")
	w.start("plot", "v1", "--format", "svg").ends(0, "energy.svg", "power.svg")
	w.do("report", "v1")
	if !maps.Equal(w.tables("v1"), tables) {
		t.Error("the tables were rewritten")
	}
}

func (w workshop) revisions(dir string) map[string]string {
	folder, err := results.Open(w.path(dir))
	w.check(err)
	revisions := map[string]string{}
	for _, block := range folder.Plan().Blocks {
		for name, revision := range block.Revisions {
			revisions[block.Scenario+" "+name] = revision
		}
	}
	return revisions
}

// A new parameter must declare its neutral value, and a new output or a changed
// default needs a new revision. Otherwise users' stored runs silently stop counting.
func TestOnlyANewRevisionRerunsAVersion1Folder(t *testing.T) {
	t.Parallel()
	w := newVersion1Workshop(t)
	before := w.revisions("v1")
	output := w.do("run", "v1")
	if kept := maps.Equal(w.revisions("v1"), before); kept != strings.Contains(output, "18 stored already, ran 0 ") {
		t.Errorf("the revisions are the same: %t, but run says:\n%s", kept, output)
	}
}
