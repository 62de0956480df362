package results

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wattsweep/wattsweep/internal/plan"
)

func ignore(*Batch) error { return nil }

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

func TestScanNamesWhatItLacks(t *testing.T) {
	f := finished(t, 1)
	refused(t, f.Scan(t.Context(), "serie", nil, ignore), `did you mean "series"`)
	refused(t, f.Scan(t.Context(), "runs", []string{"energy"}, ignore), `did you mean "energy_kwh"`)
	refused(t, f.Scan(t.Context(), "series", []string{"energy_kwh"}, ignore), "series has no column")
	equal(t, f.rows("runs", "seed", "seed")[0], "1 1")
	equal(t, len(f.rows("series")), 6)
}

func TestScanStops(t *testing.T) {
	f := finished(t, 1)
	enough := errors.New("enough")
	if err := f.Scan(t.Context(), "runs", nil, func(*Batch) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("got %v, want the visitor's error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Scan(ctx, "runs", nil, ignore); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

// Two samples draw the same values, so they share their runs.
func TestJoinFollowsSamplesAndSkipsMissingRuns(t *testing.T) {
	p := testPlan(t, 1)
	for i := range p.Tables {
		p.Tables[i].Columns = slices.Insert(p.Tables[i].Columns, 2, plan.Column{Name: plan.SampleColumn, Role: plan.Key, Type: plan.Int})
	}
	p.Blocks = []plan.Block{{Scenario: "A", Axes: []plan.Axis{
		{Columns: []string{"load", "record"}, Rows: [][]any{{0.5, true}}},
		{Columns: []string{"sample", "ga_window"}, Rows: [][]any{{int64(1), int64(4)}, {int64(2), int64(4)}, {int64(3), int64(6)}, {int64(4), int64(8)}}},
	}}}
	must(t, p.Prepare())
	f := create(t, t.TempDir(), p)
	f.add(allRuns(p)[0], allRuns(p)[3])
	equal(t, f.rows("series", "sample", "ga_window", "record", "trace", "time_s"), []string{
		"1 4 1 - 0", "1 4 1 - 60", "2 4 1 - 0", "2 4 1 - 60", "4 8 1 - 0", "4 8 1 - 60",
	})
	says(t, f.mustStatus().Missing, "sample=3, ga.window=6, seed=1")
}

func TestTablesLargerThanARowGroup(t *testing.T) {
	const seeds, seriesRows = groupRows/5 + 7, 2*groupRows + 3
	f := create(t, t.TempDir(), testPlan(t, seeds))
	runs := allRuns(f.Plan())
	for i := range runs {
		runs[i].Tables = nil
	}
	long := make([]float64, 2*seriesRows)
	for r := range seriesRows {
		long[2*r], long[2*r+1] = float64(r), float64(r)/2
	}
	runs[0].Tables = map[string][]float64{"series": {7, 8}}
	runs[len(runs)-1].Tables = map[string][]float64{"series": long}
	slices.Reverse(runs)
	f.add(runs...)
	f.mustMerge()

	rows, next := f.rows("runs", "run_id", "scenario", "energy_kwh"), 0
	equal(t, len(rows), 5*seeds)
	for point, seed := range f.Plan().All() {
		if want := fmt.Sprint(point.ID(seed), " ", point.Block.Scenario, " ", simulate(point, seed).Metrics[0]); rows[next] != want {
			t.Fatalf("row %d is %s, want %s", next, rows[next], want)
		}
		next++
	}
	rows = f.rows("series", "ga_window", "time_s", "power_kw")
	equal(t, len(rows), 1+seriesRows)
	equal(t, rows[0], "- 7 8")
	for r, row := range rows[1:] {
		if want := fmt.Sprint(8, r, float64(r)/2); row != want {
			t.Fatalf("series row %d is %s, want %s", r, row, want)
		}
	}
}

func TestScanRebuildsTablesThatLag(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 2))
	runs := allRuns(f.Plan())
	for _, step := range []struct {
		add     []Run
		missing int
		rebuilt bool
	}{{nil, 10, true}, {nil, 10, false}, {runs[:3], 6, true}, {nil, 6, false}, {runs[3:], 0, true}, {runs[:1], 0, false}} {
		f.add(step.add...)
		reader := open(t, f.dir)
		missing, of, err := reader.Missing(t.Context())
		must(t, err)
		equal(t, []int{missing, of, len(reader.rows("runs", "seed"))}, []int{step.missing, 10, 10 - step.missing})
		equal(t, reader.warnings != "", step.rebuilt)
	}
}

// A merge renames one table after another, and may be killed between them.
func TestScanRebuildsAHalfReplacedSet(t *testing.T) {
	whole, partial := finished(t, 2), create(t, t.TempDir(), testPlan(t, 2))
	partial.add(allRuns(partial.Plan())[0])
	partial.mustMerge()
	want := whole.tables()
	for _, table := range []string{"runs", "series"} {
		for _, spoil := range []func(string){
			func(path string) { must(t, os.Remove(path)) },
			func(path string) { write(t, path, read(t, partial.tablePath(table))) },
			func(path string) { write(t, path, read(t, finished(t, 1).tablePath(table))) },
		} {
			spoil(whole.tablePath(table))
			f := open(t, whole.dir)
			equal(t, f.mustStatus().Stale, true)
			equal(t, len(f.rows("series", "power_kw")), 12)
			says(t, f.warnings, "rebuilding")
			equal(t, f.tables(), want)
		}
	}
}

func TestScansOfOneFolderSeeTheSameRuns(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 2))
	f.add(allRuns(f.Plan())[0])
	reader := open(t, f.dir)
	equal(t, len(reader.rows("runs")), 1)
	f.add(allRuns(f.Plan())...)
	equal(t, len(reader.rows("series")), 2)
	f.mustMerge()
	says(t, reader.Scan(t.Context(), "runs", nil, ignore), "another process changed")
	reader.mustMerge()
	equal(t, len(reader.rows("runs")), 10)
}

func TestDamagedTableIsNeverDecoded(t *testing.T) {
	f := finished(t, 2)
	want := f.tables()
	for _, table := range []string{"runs", "series"} {
		path := f.tablePath(table)
		for data := range corruptions(read(t, path), 3) {
			write(t, path, data)
			reader := &Folder{dir: f.dir, manifest: f.manifest}
			refused(t, reader.Scan(t.Context(), table, []string{"seed"}, func(*Batch) error {
				t.Fatal("a damaged table was decoded")
				return nil
			}), path, "damaged", "wattsweep merge")
		}
		status := f.mustStatus()
		says(t, status.Damaged, path)
		equal(t, status.Stale, true)
		equal(t, f.mustMerge(), Status{Runs: 8, Stored: 8})
		says(t, f.warnings, path)
		equal(t, f.tables(), want)
		read(t, f.path(partsDir, damagedDir, filepath.Base(path)))
	}
}

func TestFolderCopiedWithoutItsParts(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 2))
	f.add(allRuns(f.Plan())[:2]...)
	f.mustMerge()
	must(t, os.RemoveAll(f.path(partsDir)))
	_, err := f.Merge(t.Context())
	refused(t, err, partsDir, "missing")
	equal(t, f.rows("runs", "energy_kwh"), []string{"26", "27"})
}
