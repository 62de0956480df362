package plots_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/badinput"
	"github.com/wattsweep/wattsweep/internal/plan"
	"github.com/wattsweep/wattsweep/plots"
	"github.com/wattsweep/wattsweep/results"
)

const energy = `name = "energy"; y = "energy_kwh"; ` + curves

func asSVG() plots.Options { return plots.Options{Formats: []string{"svg"}} }

func readFigure(t *testing.T, folder *results.Folder, name string) string {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(folder.Dir(), "figures", name))
	must(t, err)
	return string(file)
}

// readCSV gives numbers as numbers, and the rest as text.
func readCSV(t *testing.T, folder *results.Folder, name string) [][]any {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(readFigure(t, folder, name))).ReadAll()
	must(t, err)
	rows := make([][]any, len(records))
	for i, record := range records {
		for _, text := range record {
			if x, err := strconv.ParseFloat(text, 64); err == nil {
				rows[i] = append(rows[i], x)
			} else {
				rows[i] = append(rows[i], text)
			}
		}
	}
	return rows
}

func TestCSVHoldsThePlottedNumbers(t *testing.T) {
	folder := store(t, nil,
		`name = "bars"; x = "scenario"; y = "energy_kwh"; by = "b.knob"; where = { load = 0.5 }; baseline = { policy = "a" }`,
		`name = "front"; x = "wait_s"; y = "energy_kwh"; along = "b.knob"; pareto = true; where = { load = 0.5, b.knob = [2, 3], seed = 2 }`)
	_, err := plots.Draw(t.Context(), folder, asSVG())
	must(t, err)
	check(t, "bars", readCSV(t, folder, "bars.csv")[:3], [][]any{
		{"b_knob", "scenario", "metric", "n", "mean", "low", "high", "difference", "difference_low", "difference_high", "pairs"},
		{"", "'=1+1", "energy_kwh", 3.0, 20.0, 20 - half, 20 + half, 0.0, 0.0, 0.0, 3.0},
		{2.0, "<b>", "energy_kwh", 3.0, 16.0, 16 - 0.8*half, 16 + 0.8*half, -4.0, -4 - 0.2*half, -4 + 0.2*half, 3.0},
	})
	check(t, "front", readCSV(t, folder, "front.csv"), [][]any{
		{"b_knob", "metric", "n", "mean", "low", "high", "pareto"},
		{2.0, "energy_kwh", 1.0, 16.0, "", "", "true"},
		{2.0, "wait_s", 1.0, 20.0, "", "", ""},
		{3.0, "energy_kwh", 1.0, 17.0, "", "", "false"},
		{3.0, "wait_s", 1.0, 30.0, "", "", ""},
	})
	if svg := readFigure(t, folder, "bars.svg"); !strings.Contains(svg, ">&lt;b&gt;</text>") || !strings.Contains(svg, ">=1+1</text>") {
		t.Error("the SVG does not have the scenarios' names as text")
	}
}

func TestMissingRunsAreNamed(t *testing.T) {
	folder := store(t, func(at plan.Point, seed int64) bool { return at.Value("policy") == "a" && seed == 3 }, energy+`baseline = { policy = "a" }`)
	options, warned := asSVG(), ""
	options.Warn = func(text string) { warned += text }
	_, err := plots.Draw(t.Context(), folder, options)
	must(t, err)
	for _, text := range []string{warned, readFigure(t, folder, "energy.svg")} {
		if !strings.Contains(text, "2 of the selected 24 runs are missing") {
			t.Errorf("no word of the missing runs in %.200q", text)
		}
	}
	// Seeds 1 and 2 give 19 and 20, and Beta saves a fifth of each.
	row := readCSV(t, folder, "energy.csv")[3]
	check(t, "n, mean, difference and pairs", []any{row[4], row[5], row[8], row[11]}, []any{3.0, 16.0, -3.9, 2.0})

	folder = store(t, func(plan.Point, int64) bool { return true }, energy)
	if _, err := plots.Draw(t.Context(), folder, asSVG()); !badinput.Is(err) || !strings.Contains(err.Error(), "no finished run") {
		t.Errorf("with no run: %v", err)
	}
}

func TestDamagedTableIsNeverDrawn(t *testing.T) {
	for table, drawn := range map[string]int{"runs.parquet": 0, "series.parquet": 1} {
		dir := store(t, nil, energy, `name = "power"; table = "series"; x = "time_s"; y = "power_kw"; where = { policy = "a", load = 0.5 }`).Dir()
		file, err := os.ReadFile(filepath.Join(dir, table))
		must(t, err)
		file[100] ^= 1
		must(t, os.WriteFile(filepath.Join(dir, table), file, 0o666))
		folder, err := results.Open(dir)
		must(t, err)
		paths, err := plots.Draw(t.Context(), folder, asSVG())
		if len(paths) != drawn || err == nil || !strings.Contains(err.Error(), table+" is damaged") {
			t.Errorf("%s: drew %q, with the error %v", table, paths, err)
		}
	}
}

func TestOneBadFigureStopsNoOther(t *testing.T) {
	folder := store(t, nil, `name = "typo"; x = "lod"; y = "energy_kwh"`, `name = "mixed"; x = "load"; y = "energy_kwh"; by = "policy"`, energy)
	paths, err := plots.Draw(t.Context(), folder, asSVG())
	check(t, "drawn", paths, []string{filepath.Join(folder.Dir(), "figures", "energy.svg")})
	if !badinput.Is(err) || !regexp.MustCompile(`(?s)toml:3: .*did you mean "load".*"mixed": b_knob still varies`).MatchString(err.Error()) {
		t.Errorf("got the error %v", err)
	}
}

func TestNoFormatIsLeftStale(t *testing.T) {
	folder := store(t, nil, energy+`title = "Before"`)
	_, err := plots.Draw(t.Context(), folder, asSVG())
	must(t, err)
	other := filepath.Join(t.TempDir(), "other.toml")
	must(t, os.WriteFile(other, []byte(figureTable(energy+`title = "After"`)), 0o666))
	_, err = plots.Draw(t.Context(), folder, plots.Options{Formats: []string{"PDF"}, Sweep: other})
	must(t, err)
	if !strings.Contains(readFigure(t, folder, "energy.svg"), ">After<") || !strings.HasPrefix(readFigure(t, folder, "energy.pdf"), "%PDF") {
		t.Error("the SVG is stale, or there is no PDF")
	}
}

func TestInterruptedDrawWritesNothing(t *testing.T) {
	folder := store(t, nil, energy)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if paths, err := plots.Draw(ctx, folder, asSVG()); paths != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("drew %q, with the error %v", paths, err)
	}
}

func TestOverviewShowsWhatVaries(t *testing.T) {
	folder := store(t, nil)
	_, err := plots.Draw(t.Context(), folder, asSVG())
	must(t, err)
	rows := readCSV(t, folder, "overview.csv")
	check(t, "headings", rows[0][:4], []any{"scenario", "b_knob", "load", "metric"})
	check(t, "eight points of energy, wait and huge", len(rows)-1, 8*3)
}

// Whatever the keys, there is a sound picture or a message.
func TestAnyKeys(t *testing.T) {
	folder := store(t, func(at plan.Point, seed int64) bool {
		return at.Value("b_knob") == int64(1) && (seed > 1 || at.Value("load") == 0.5)
	})
	random := rand.New(rand.NewPCG(1, 2))
	some := func(chance float64, choices ...string) []string {
		return slices.DeleteFunc(choices, func(string) bool { return random.Float64() > chance })
	}
	drawn := 0
	for range 600 {
		xs := []string{"load", "b.knob", "policy", "scenario", "seed", "wait_s", "carbon_kg", "huge", "time_s"}
		keys := map[string][]string{"x": {xs[random.IntN(len(xs))]}, "y": some(0.35, "energy_kwh", "wait_s", "carbon_kg", "huge")}
		if keys["x"][0] == "time_s" {
			keys["y"] = []string{"power_kw"}
		}
		for _, column := range some(0.95, "load", "b.knob", "policy") {
			if key := []string{"by", "by", "by", "panel", "panel", "along"}[random.IntN(6)]; column != keys["x"][0] {
				keys[key] = append(keys[key], column)
			}
		}
		keys["where"] = some(0.2, "seed=1", "b.knob=1", "load=0.5")
		for _, pair := range some(0.15, "kind=bar", "kind=line", "kind=scatter", "x_log=true", "y_log=true", "free_y=true", "pareto=true", "reference=bound_kwh") {
			key, value, _ := strings.Cut(pair, "=")
			keys[key] = []string{value}
		}
		if keys["baseline"] = some(0.2, "policy=a", "load=0.25"); len(keys["baseline"]) > 0 {
			keys["percent"], keys["difference"] = some(0.5, "true"), some(0.5, "beside")
		}
		pictures, err := plots.Render(t.Context(), folder, plots.Options{Formats: []string{"svg"}, Extra: keys})
		if err != nil && !badinput.Is(err) {
			t.Fatalf("%v: %v", keys, err)
		}
		for _, picture := range pictures {
			if drawn++; bytes.Contains(picture.File, []byte("NaN")) || bytes.Contains(picture.File, []byte("Inf")) {
				t.Fatalf("%v: the SVG has a NaN or an infinity", keys)
			}
		}
	}
	if drawn < 100 {
		t.Errorf("only %d sets of keys made a figure", drawn)
	}
}
