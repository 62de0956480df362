package sweeps

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/plan"
	"github.com/wattsweep/wattsweep/internal/sim"
)

var pin = flag.Bool("pin", false, "add the digests of new runs to "+digestsFile)

const digestsFile = "testdata/pinned/digests.txt"

// A stored run is reused whenever its run_id matches, so one run_id must mean
// one result in every release. The file of digests only ever grows.
func TestResultsChangeOnlyWithARevision(t *testing.T) {
	text, err := os.ReadFile(digestsFile)
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string]string{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		pinned[words[0]] = words[1]
	}
	for _, model := range models(t) {
		s, err := Load(models(t), filepath.Join("testdata", "pinned", model.Name+".toml"), Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		used := map[any]bool{}
		for point, seed := range s.plan.All() {
			name := model.Name
			for _, slot := range model.Slots {
				used[point.Value(slot.Name)] = true
				name += fmt.Sprint(" ", point.Value(slot.Name))
			}
			id, digest := point.ID(seed).String(), digestOf(t, s, point, seed)
			switch want, known := pinned[id]; {
			case known && digest != want:
				t.Errorf("%s gives other results under the same run_id; raise the Revision of the model or policy that changed", name)
			case !known && *pin:
				pinned[id], text = digest, fmt.Appendln(text, id, digest, name)
			case !known:
				t.Errorf("%s has a new run_id. If a raised revision is why, run: go test ./sweeps -run Revision -pin. "+
					"If a new parameter is, give it a neutral tag", name)
			}
		}
		for _, policy := range model.Policies {
			if !used[policy.Name] || policy.Revision == 0 {
				t.Errorf("%s needs a Revision, and a scenario in testdata/pinned/%s.toml", policy.Name, model.Name)
			}
		}
	}
	if *pin {
		if err := os.WriteFile(digestsFile, text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// digestOf hashes the names and values of all that a run gives.
func digestOf(t *testing.T, s *Sweep, point plan.Point, seed int64) string {
	t.Helper()
	run, err := s.simulate(point, &sim.Run{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for _, table := range s.model.Tables {
		for _, output := range table.Outputs {
			text = fmt.Appendln(text, table.Name, output.Name)
		}
	}
	sum := sha256.Sum256(fmt.Appendln(text, run.Metrics, run.Tables))
	return fmt.Sprintf("%x", sum[:8])
}
