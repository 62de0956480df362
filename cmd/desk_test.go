package cmd

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/results"
)

// A desk runs commands in this process, on the files of one folder.
type desk struct {
	*testing.T
	dir   string
	extra []engine.Policy
}

func newDesk(t *testing.T, files map[string]string) desk {
	d := desk{T: t, dir: t.TempDir()}
	for name, text := range files {
		d.write(name, text)
	}
	return d
}

func (d desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) write(name, text string) {
	d.Helper()
	d.check(os.WriteFile(d.path(name), []byte(text), 0o666))
}

// ends runs a command that must end with a status, and returns its two streams.
func (d desk) ends(status int, args ...string) (stdout, stderr string) {
	d.Helper()
	var out, errs strings.Builder
	if got := execute(d.Context(), append([]string{"wattsweep"}, args...), &out, &errs, d.extra); got != status {
		d.Fatalf("%q ended with status %d, want %d:\n%s%s", args, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

// run runs a sweep into the folder out, and returns its messages.
func (d desk) run(status int, sweep string) string {
	d.Helper()
	d.write("sweep.toml", sweep)
	_, messages := d.ends(status, "run", d.path("sweep.toml"), "--out", d.path("out"))
	return messages
}

// column returns a whole column of a table in the folder out.
func (d desk) column(table, name string) (all results.Vector) {
	d.Helper()
	folder, err := results.Open(d.path("out"))
	d.check(err)
	d.check(folder.Scan(d.Context(), table, []string{name}, func(b *results.Batch) error {
		all.Numbers = append(all.Numbers, b.Columns[0].Numbers...)
		all.Strings = append(all.Strings, b.Columns[0].Strings...)
		return nil
	}))
	return all
}

// has checks some metrics of the first run. NaN stands for null.
func (d desk) has(want map[string]float64) {
	d.Helper()
	for name, value := range want {
		got := d.column("runs", name).Numbers[0]
		if math.IsNaN(got) != math.IsNaN(value) || math.Abs(got-value) > 1e-9*math.Abs(value) {
			d.Errorf("%s is %v, want %v", name, got, value)
		}
	}
}
