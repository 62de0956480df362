package plots_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/plan"
	"github.com/wattsweep/wattsweep/results"
)

// The tests' results come from formulas, so that each plotted number can be
// worked out on paper. With noise = −1, 0 and 1 for the three seeds:
//
//	scenario  policy  knob  energy_kwh                wait_s
//	=1+1      a             40 × load + noise         0
//	<b>       b       1     0.9 of that               10
//	<b>       b       2     0.8 of that               20
//	<b>       b       3     0.85 of that              30
//
// bound_kwh is 20 × load, carbon_kg is null and huge is 1e17. The series has a
// row each hour, 3 + seed of them, with power_kw = 10 × hour + noise and
// load_kw = load.

// half is half the 95% interval of the noise, whose standard deviation is 1.
// Student's quantile has a closed form for two degrees of freedom.
var half = 0.95 / math.Sqrt(2*0.975*0.025) / math.Sqrt(3)

func madeUpPlan() *plan.Plan {
	metric := func(name, label, unit string) plan.Column {
		return plan.Column{Name: name, Role: plan.Metric, Type: plan.Float, Label: label, Unit: unit, Headline: true}
	}
	keys := func(more ...plan.Column) []plan.Column {
		return append([]plan.Column{
			{Name: "run_id", Role: plan.Key, Type: plan.String},
			{Name: "scenario", Role: plan.Key, Type: plan.String, Label: "Scenario", Choices: []plan.Choice{{Name: "=1+1"}, {Name: "<b>"}}},
			{Name: "seed", Role: plan.Key, Type: plan.Int, Label: "Seed"},
			{Name: "policy", Key: "policy", Role: plan.Slot, Type: plan.String, Label: "Policy", Choices: []plan.Choice{{Name: "a", Label: "Alpha"}, {Name: "b", Label: "Beta"}}},
			{Name: "b_knob", Key: "b.knob", Role: plan.Param, Type: plan.Int, Label: "Knob", Unit: "s"},
			{Name: "load", Key: "load", Role: plan.Param, Type: plan.Float, Label: "θ"},
		}, more...)
	}
	axis := func(column string, values ...any) plan.Axis {
		a := plan.Axis{Columns: []string{column}}
		for _, value := range values {
			a.Rows = append(a.Rows, []any{value})
		}
		return a
	}
	return &plan.Plan{
		Name: "made up", Model: "formula", Seeds: plan.Seeds{Count: 3},
		Tables: []plan.Table{
			{Name: plan.Runs, Columns: keys(metric("energy_kwh", "Energy", "kWh"), metric("wait_s", "Wait", "s"),
				metric("bound_kwh", "Bound on energy", "kWh"), metric("carbon_kg", "Carbon", "kg"), metric("huge", "Huge", ""))},
			{Name: "series", Columns: keys(plan.Column{Name: "time_s", Role: plan.Index, Type: plan.Float, Label: "Time", Unit: "s"},
				metric("power_kw", "Power", "kW"), metric("load_kw", "Load", "kW"))},
		},
		Blocks: []plan.Block{ // out of order, which a line must not follow
			{Scenario: "=1+1", Axes: []plan.Axis{axis("policy", "a"), axis("load", 0.5, 0.25)}},
			{Scenario: "<b>", Axes: []plan.Axis{axis("policy", "b"), axis("b_knob", int64(2), int64(1), int64(3)), axis("load", 0.5, 0.25)}},
		},
	}
}

func madeUpRun(at plan.Point, seed int64) results.Run {
	noise, load := float64(seed-2), at.Value("load").(float64)
	knob, _ := at.Value("b_knob").(int64)
	var series []float64
	for hour := range 3 + seed {
		series = append(series, float64(3600*hour), float64(10*hour)+noise, load)
	}
	return results.Run{
		ID:      at.ID(seed),
		Metrics: []float64{(40*load + noise) * [...]float64{1, 0.9, 0.8, 0.85}[knob], float64(10 * knob), 20 * load, math.NaN(), 1e17},
		Tables:  map[string][]float64{"series": series},
	}
}

// store makes a folder of the made-up runs, less those that lost picks. Each
// figure is its keys, with "; " between them.
func store(t *testing.T, lost func(at plan.Point, seed int64) bool, figures ...string) *results.Folder {
	t.Helper()
	return storePlan(t, madeUpPlan(), lost, figures...)
}

func storePlan(t *testing.T, p *plan.Plan, lost func(at plan.Point, seed int64) bool, figures ...string) *results.Folder {
	t.Helper()
	sweep := ""
	must(t, p.Prepare())
	for _, keys := range figures {
		sweep += figureTable(keys)
	}
	folder, err := results.Create(filepath.Join(t.TempDir(), "out"), results.Contents{Plan: p, Sweep: []byte(sweep), Build: "test"})
	must(t, err)
	writer := folder.NewWriter()
	for at, seed := range p.All() {
		if lost == nil || !lost(at, seed) {
			must(t, writer.Add(madeUpRun(at, seed)))
		}
	}
	must(t, writer.Close())
	_, err = folder.Merge(t.Context())
	must(t, err)
	return folder
}

func figureTable(keys string) string {
	return "[[figure]]\n" + strings.ReplaceAll(keys, "; ", "\n") + "\n"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
