package results

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTablesHoldThePlanAndTheOutputs(t *testing.T) {
	f := open(t, finished(t, 2).dir)
	equal(t, f.rows("runs", "scenario", "seed", "load", "provision", "record", "ga.window", "trace", "energy_kwh", "boots"), []string{
		"A 1 0.25 pivot 1 - - 26 -1",
		"A 2 0.25 pivot 1 - - 27 -",
		"A 1 0.5 pivot 1 - - 51 -1",
		"A 2 0.5 pivot 1 - - 52 -",
		"B 1 0.5 pivot 1 - - 51 -1",
		"B 2 0.5 pivot 1 - - 52 -",
		"C 1 1 ga 0 4 logs/trace.csv 101 -1",
		"C 2 1 ga 0 4 logs/trace.csv 102 -",
		"C 1 1 ga 0 8 logs/trace.csv 101 -1",
		"C 2 1 ga 0 8 logs/trace.csv 102 -",
	})
	equal(t, f.rows("series", "scenario", "provision", "ga_window", "time_s", "power_kw")[6:10], []string{
		"A pivot - 0 52", "A pivot - 60 -", "B pivot - 0 51", "B pivot - 60 -",
	})
	equal(t, f.rows("runs", "run_id")[9], f.Plan().Point(4).ID(2).String())
	equal(t, f.rows("jobs", "job"), nil)
	equal(t, len(f.tables()), 2)
	equal(t, f.mustStatus(), Status{Runs: 8, Stored: 8})
	equal(t, f.warnings, "")
}
