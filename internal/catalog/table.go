package catalog

import (
	"fmt"
	"math"
	"reflect"

	"github.com/wattsweep/wattsweep/internal/plan"
)

// A Table is the outputs that a run adds to one table.
type Table struct {
	Name    string
	Doc     string
	Outputs []*Field
}

func tableOf(name, doc string, row reflect.Type) (Table, error) {
	table := Table{Name: name, Doc: doc}
	for _, field := range reflect.VisibleFields(row) {
		column, tagged := field.Tag.Lookup("column")
		if !tagged {
			continue
		}
		role := plan.Metric
		if field.Tag.Get("index") == "true" {
			role = plan.Index
		}
		f, err := declare(field, column, role)
		if err != nil {
			return Table{}, fmt.Errorf("field %s: %w", field.Name, err)
		}
		if !f.Numeric() || field.Type.Kind() == reflect.Pointer {
			return Table{}, fmt.Errorf("field %s: an output must be a number", field.Name)
		}
		f.Headline = field.Tag.Get("headline") == "true"
		table.Outputs = append(table.Outputs, f)
	}
	return table, nil
}

// Flatten returns the outputs of a row, or of a slice of rows one after another.
func (t Table) Flatten(rows any) ([]float64, error) {
	value := reflect.Indirect(reflect.ValueOf(rows))
	if value.Kind() != reflect.Slice {
		return t.appendRow(make([]float64, 0, len(t.Outputs)), value)
	}
	var err error
	numbers := make([]float64, 0, value.Len()*len(t.Outputs))
	for i := 0; i < value.Len() && err == nil; i++ {
		numbers, err = t.appendRow(numbers, value.Index(i))
	}
	return numbers, err
}

func (t Table) appendRow(numbers []float64, row reflect.Value) ([]float64, error) {
	for _, output := range t.Outputs {
		var x float64
		if field := row.FieldByIndex(output.index); output.Type == plan.Int {
			x = float64(field.Int())
		} else if x = field.Float(); math.IsInf(x, 0) {
			return nil, fmt.Errorf("%s came out infinite", output.Name)
		} else if math.IsNaN(x) {
			x = math.NaN() // processors disagree on the bits of a NaN
		}
		numbers = append(numbers, x)
	}
	return numbers, nil
}
