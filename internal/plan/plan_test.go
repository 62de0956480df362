package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

func small(t *testing.T, edit func(*Plan)) *Plan {
	t.Helper()
	p := &Plan{
		Model: "compute",
		Tables: []Table{{Name: Runs, Columns: []Column{
			{Name: "hosts", Role: Param, Type: Int},
			{Name: "load", Role: Param, Type: Float},
			{Name: "log", Role: Param, Type: String, File: true},
		}}},
		Inputs: map[string]string{"a.swf": "00ff"},
		Seeds:  Seeds{Count: 2},
		Blocks: []Block{{Scenario: "A", Revisions: map[string]string{"model": "1"}, Axes: []Axis{
			{Columns: []string{"hosts", "log"}, Rows: [][]any{{int64(10), "a.swf"}, {int64(20), nil}}},
			{Columns: []string{"load"}, Rows: [][]any{{0.5}, {1.0}}},
		}}},
	}
	edit(p)
	if err := p.Prepare(); err != nil {
		t.Fatal(err)
	}
	return p
}

func rows(p *Plan) (list []string) {
	for point, seed := range p.All() {
		list = append(list, fmt.Sprintf("%#v %T %d %s", point.Value("hosts"), point.Value("load"), seed, point.ID(seed)))
	}
	return list
}

// Stored folders find their runs by this value, so it can never change. It was
// worked out apart, with Python's hashlib.
func TestIdentityIsPinned(t *testing.T) {
	if got := small(t, func(*Plan) {}).Point(0).ID(1).String(); got != "d1639ce50963f5522b61b04948b3b795" {
		t.Errorf("got %s", got)
	}
}

func TestAStoredPlanHasTheSameRuns(t *testing.T) {
	p := small(t, func(*Plan) {})
	text, err := json.Marshal(p)
	var back Plan
	if err != nil || json.Unmarshal(text, &back) != nil {
		t.Fatalf("%v: %s", err, text)
	}
	if want, got := rows(p), rows(&back); len(want) != 8 || !slices.Equal(want, got) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatChangesARunsIdentity(t *testing.T) {
	addParameter := func(value float64) func(*Plan) {
		return func(p *Plan) {
			p.Tables[0].Columns = append(p.Tables[0].Columns, Column{Name: "new", Role: Param, Type: Float, Neutral: new("1")})
			p.Blocks[0].Axes = append(p.Blocks[0].Axes, Axis{Columns: []string{"new"}, Rows: [][]any{{value}}})
		}
	}
	base := small(t, func(*Plan) {}).Point(0).ID(1)
	for name, change := range map[string]struct {
		edit func(*Plan)
		same bool
	}{
		"scenario's name":     {func(p *Plan) { p.Blocks[0].Scenario = "B" }, true},
		"order of axes":       {func(p *Plan) { slices.Reverse(p.Blocks[0].Axes) }, true},
		"file's name":         {func(p *Plan) { p.Inputs["b"], p.Blocks[0].Axes[0].Rows[0][1] = "00ff", "b" }, true},
		"neutral parameter":   {addParameter(1), true},
		"parameter in effect": {addParameter(2), false},
		"file's content":      {func(p *Plan) { p.Inputs["a.swf"] = "00fe" }, false},
		"revision":            {func(p *Plan) { p.Blocks[0].Revisions["model"] = "2" }, false},
		"model":               {func(p *Plan) { p.Model = "other" }, false},
	} {
		if same := small(t, change.edit).Point(0).ID(1) == base; same != change.same {
			t.Errorf("%s: the identity stayed the same: %v", name, same)
		}
	}
}
