//go:build integration

package examples_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/testbed"
)

func TestTheNotebookAgreesWithSummary(t *testing.T) {
	program, sh := testbed.Build(t), testbed.NewShell(t)
	sh.Run(program, "run", "stolf", "--seeds", "3")
	sh.Check(os.Mkdir(sh.Path("examples"), 0o777))
	sh.Write("examples/results.ipynb", testbed.Shell{T: t}.Read("results.ipynb").Text)

	sh.Run("python", "-m", "nbconvert", "--execute", "--to", "markdown", "examples/results.ipynb")
	page := sh.Read("examples/results.md")
	page.Match(`!\[png\]`)

	summary := sh.Run(program, "summary", "out/stolf", "--metric", "energy_kwh", "--format", "csv",
		"--where", "scenario=SOPVP", "--where", "scenario=BestFit", "--baseline", "scenario=BestFit")
	rows, err := csv.NewReader(strings.NewReader(summary.Text)).ReadAll()
	sh.Check(err)
	loads := 0
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		if cell("scenario") != "SOPVP" {
			continue
		}
		line := cell("poisson_load")
		for _, column := range []string{"difference", "difference_low", "difference_high"} {
			value, err := strconv.ParseFloat(cell(column), 64)
			sh.Check(err)
			line += fmt.Sprintf(" +%.4f", value)
		}
		page.Match(line)
		loads++
	}
	if loads != 8 {
		t.Errorf("compared %d loads, want 8", loads)
	}
}
