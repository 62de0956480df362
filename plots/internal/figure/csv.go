package figure

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/wattsweep/wattsweep/internal/analysis"
	"github.com/wattsweep/wattsweep/internal/plan"
)

// WriteCSV writes the plotted numbers in their stored units, a row for each
// point and metric, under the headings that a summary uses.
func (f *Figure) WriteCSV(w io.Writer) error {
	d, out := f.data, csv.NewWriter(w)
	if err := out.Write(d.headings()); err != nil {
		return err
	}
	index := 0
	var row []string
	for group := range d.result.Groups() {
		for m, stat := range group.Stats {
			row = row[:0]
			for _, value := range group.Values {
				row = append(row, cell(value))
			}
			row = append(row, d.result.Query.Metrics[m].Name, strconv.Itoa(stat.Mean.N))
			row = appendEstimate(row, stat.Mean)
			if d.showsDifferences() {
				row = appendEstimate(row, d.difference(stat))
			}
			if d.Pareto && m < len(d.Y) {
				row = append(row, strconv.FormatBool(d.onFront(index, m)))
			} else if d.Pareto {
				row = append(row, "")
			}
			if err := out.Write(row); err != nil {
				return err
			}
		}
		index++
	}
	out.Flush()
	return out.Error()
}

func (d *data) headings() []string {
	var names []string
	for _, column := range d.result.Query.By {
		names = append(names, column.Name)
	}
	names = append(names, "metric", "n", "mean", "low", "high")
	if d.Percent {
		names = append(names, "percent", "percent_low", "percent_high")
	} else if d.showsDifferences() {
		names = append(names, "difference", "difference_low", "difference_high")
	}
	if d.Pareto {
		names = append(names, "pareto")
	}
	return names
}

func appendEstimate(row []string, e analysis.Estimate) []string {
	return append(row, cell(e.Value), cell(e.Low), cell(e.High))
}

// cell puts an apostrophe before text that a spreadsheet would run as a formula.
func cell(value any) string {
	if x, ok := value.(float64); ok && math.IsNaN(x) {
		return ""
	}
	if text, ok := value.(string); ok && strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r") == 0 {
		return "'" + text
	}
	return plan.Format(value)
}
