//go:build integration

package cmd_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"testing"

	"github.com/wattsweep/wattsweep/internal/plan"
	"github.com/wattsweep/wattsweep/results"
)

type expectedColumn struct {
	Name   string    `json:"name"`
	Type   plan.Type `json:"type"`
	Values []any     `json:"values"`
}

// expectedTables returns each table that has rows, as this program reads it.
func (w workshop) expectedTables(dir string) map[string][]expectedColumn {
	folder, err := results.Open(w.path(dir))
	w.check(err)
	tables := map[string][]expectedColumn{}
	for _, table := range folder.Plan().Tables {
		for _, column := range table.Columns {
			expected := expectedColumn{Name: column.Name, Type: column.Type}
			w.check(folder.Scan(w.Context(), table.Name, []string{column.Name}, func(batch *results.Batch) error {
				for row := range batch.Rows {
					var value any
					if v := batch.Columns[0]; column.Type == plan.String && v.Strings[row] != "" {
						value = v.Strings[row]
					} else if column.Type != plan.String && !math.IsNaN(v.Numbers[row]) {
						value = v.Numbers[row]
					}
					expected.Values = append(expected.Values, value)
				}
				return nil
			}))
			if path := filepath.Join(dir, table.Name+".parquet"); len(expected.Values) > 0 {
				tables[path] = append(tables[path], expected)
			}
		}
	}
	return tables
}

func TestPandasPolarsAndDuckDBLoadTheTables(t *testing.T) {
	w := newWorkshop(t, "wattsweep")
	script, err := filepath.Abs("testdata/load_tables.py")
	w.check(err)
	for _, tour := range w.tours() {
		w.do("run", tour.model+".toml", "--out", tour.model)
		expected, err := json.Marshal(w.expectedTables(tour.model))
		w.check(err)
		w.write("expected.json", string(expected))
		w.using("python").start(script, "expected.json").ends(0, "runs.parquet agrees", "series.parquet agrees")
	}
}
