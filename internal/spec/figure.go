package spec

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/wattsweep/wattsweep/internal/badinput"
	"github.com/wattsweep/wattsweep/internal/document"
	"github.com/wattsweep/wattsweep/internal/plan"
)

// A Figure is a [[figure]] table with its columns found and defaults filled in.
type Figure struct {
	Place string // the file and line, for messages; empty if it came from flags
	Name  string
	Table plan.Table // from [Table]
	Kind  string     // Line, Bar or Scatter

	X                plan.Column
	Y                []plan.Column
	By, Panel, Along []plan.Column
	Reference        *plan.Column
	Pareto           bool

	Where    Selection
	Baseline Selection
	Beside   bool // the values are drawn as well as their differences
	Percent  bool

	Title, XLabel string
	YLabels       []string // for the first of Units
	XLog, YLog    bool
	FreeY         bool // each panel has its own range
}

// The kinds of figure.
const (
	Line    = "line"
	Bar     = "bar"
	Scatter = "scatter"
)

// Units returns the y columns in groups of one unit, which share a panel.
func (f Figure) Units() [][]plan.Column {
	var groups [][]plan.Column
	for _, y := range f.Y {
		if i := slices.IndexFunc(groups, func(g []plan.Column) bool { return g[0].Unit == y.Unit }); i >= 0 {
			groups[i] = append(groups[i], y)
		} else {
			groups = append(groups, []plan.Column{y})
		}
	}
	return groups
}

// FigureKeys are a figure's keys as they were written, in a file or as flags.
type FigureKeys struct {
	Name, Table, Kind, X, Reference, Difference, Title, XLabel string
	Y, By, Panel, Along, YLabels                               []string
	Pareto, Percent, XLog, YLog, FreeY                         bool

	Where, Baseline []string // as [ParseSelection] takes them
}

// Figures reads a sweep's [[figure]] tables, and records their errors on the nodes.
func Figures(root *document.Node, tables []plan.Table) []Figure {
	return slices.Collect(EachFigure(root, tables))
}

// EachFigure is [Figures] one at a time, for a caller that goes on with those
// that recorded no error.
func EachFigure(root *document.Node, tables []plan.Table) iter.Seq[Figure] {
	nodes := root.Get("figure").Tables()
	return func(yield func(Figure) bool) {
		taken := map[string]*document.Node{}
		for _, node := range nodes {
			figure := readFigure(node, tables)
			if first := taken[FileKey(figure.Name)]; first != nil && figure.Name != "" {
				node.Get("name").Errorf("%q would overwrite the files of the figure on line %d; rename one of the two", figure.Name, first.Line)
			} else {
				taken[FileKey(figure.Name)] = node
			}
			if !yield(figure) {
				return
			}
		}
	}
}

// FileKey is equal for names that some file system takes for the same.
func FileKey(name string) string { return cases.Fold().String(norm.NFD.String(name)) }

func readFigure(node *document.Node, tables []plan.Table) Figure {
	node.Allow("name", "table", "kind", "x", "y", "by", "panel", "where", "baseline", "difference", "percent",
		"along", "pareto", "reference", "title", "x_label", "y_label", "x_log", "y_log", "free_y")
	node.Require("name", `"energy"`)
	node.Require("x", `"scenario"`)
	if y := node.Require("y", `"energy_kwh"`); y != nil && len(y.List()) == 0 {
		y.Errorf("is empty; name at least one column")
	}
	word := func(n *document.Node) string {
		text, ok := n.Text()
		if ok && text == "" {
			n.Errorf("is empty; fill it in or remove it")
		}
		return text
	}
	words := func(key string) (all []string) {
		for _, element := range node.Get(key).List() {
			all = append(all, word(element))
		}
		return all
	}
	flag := func(key string) bool {
		value, _ := node.Get(key).Bool()
		return value
	}
	title, _ := node.Get("title").Text()
	keys := FigureKeys{
		Name: word(node.Get("name")), Kind: word(node.Get("kind")), X: word(node.Get("x")),
		Reference: word(node.Get("reference")), Difference: word(node.Get("difference")),
		Title: title, XLabel: word(node.Get("x_label")), YLabels: words("y_label"),
		Y: words("y"), By: words("by"), Panel: words("panel"), Along: words("along"),
		Pareto: flag("pareto"), Percent: flag("percent"), XLog: flag("x_log"), YLog: flag("y_log"), FreeY: flag("free_y"),
	}
	r := figureReader{tables: tables, keys: keys, compares: node.Get("baseline") != nil}
	r.fail = func(key, message string) { cmp.Or(node.Get(key), node).Errorf("%s", message) }
	r.Place = node.Place()
	r.readName()
	var ok bool
	if r.Table, ok = ReadTable(node.Get("table"), tables); ok {
		r.Where = ReadSelection(node.Get("where"), r.Table)
		r.Baseline = ReadBaseline(node.Get("baseline"), r.Table)
		r.read()
	}
	return r.Figure
}

// ParseFigure reads a figure that was given as flags. Its table defaults to the
// first that has x and y, and its name is made from those.
func ParseFigure(keys FigureKeys, tables []plan.Table) (Figure, error) {
	if keys.X == "" || len(keys.Y) == 0 || slices.Contains(keys.Y, "") {
		return Figure{}, badinput.Errorf("a figure needs both --x and --y, as in --x scenario --y energy_kwh")
	}
	table, err := Table(tables, cmp.Or(keys.Table, tableWith(tables, append([]string{keys.X}, keys.Y...)...), plan.Runs))
	if err != nil {
		return Figure{}, badinput.Errorf("--table: %w", err)
	}
	r := figureReader{tables: tables, keys: keys, compares: len(keys.Baseline) > 0}
	r.Table = table
	errs := make([]error, 2)
	r.fail = func(key, message string) {
		errs = append(errs, badinput.Errorf("--%s: %s", strings.ReplaceAll(key, "_", "-"), message))
	}
	r.Where, errs[0] = ParseSelection(keys.Where, table)
	r.Baseline, errs[1] = ParseBaseline(keys.Baseline, table)
	r.readName()
	r.read()
	if r.Name == "" && len(r.Y) > 0 {
		r.Name = r.Y[0].Name + "-vs-" + r.X.Name
	}
	return r.Figure, errors.Join(errs...)
}

// tableWith names the first table that has all the columns, if one does.
func tableWith(tables []plan.Table, columns ...string) string {
	for _, stored := range tables {
		table, _ := Table(tables, stored.Name) // it is there
		if !slices.ContainsFunc(columns, func(name string) bool { _, ok := table.Column(name); return !ok }) {
			return table.Name
		}
	}
	return ""
}

// A figureReader checks keys the same way wherever they were written. It passes
// over empty names, which have been reported.
type figureReader struct {
	Figure
	keys     FigureKeys
	tables   []plan.Table
	compares bool
	fail     func(key, message string)
	uses     map[string]string // the key that named each column
}

func (r *figureReader) failf(key, format string, args ...any) {
	r.fail(key, fmt.Sprintf(format, args...))
}

var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

func (r *figureReader) readName() {
	const longest = 120
	name := r.keys.Name
	switch r.Name = name; {
	case strings.ContainsAny(name, `/\`) || name == "..":
		r.failf("name", `%q would leave the figures folder; use a plain name, such as "energy"`, name)
	case len(name) > longest:
		r.failf("name", "is too long for a file's name; keep to %d bytes, and put the rest in title", longest)
	case strings.ContainsAny(name, `:*?"<>|`), strings.ContainsFunc(name, unicode.IsControl),
		strings.Trim(name, ". ") != name, deviceName.MatchString(name):
		r.failf("name", "%q cannot name a file on every system; use letters, digits, - and _, and put the rest in title", name)
	}
}

func (r *figureReader) read() {
	r.uses = map[string]string{}
	k := r.keys
	r.Title, r.XLabel, r.YLabels = k.Title, k.XLabel, k.YLabels
	r.XLog, r.YLog, r.FreeY, r.Pareto, r.Percent = k.XLog, k.YLog, k.FreeY, k.Pareto, k.Percent
	x := r.columns("x", k.X)
	r.Y = r.columns("y", k.Y...)
	r.By, r.Panel, r.Along = r.columns("by", k.By...), r.columns("panel", k.Panel...), r.columns("along", k.Along...)
	if reference := r.columns("reference", k.Reference); reference != nil {
		r.Reference = &reference[0]
	}
	r.Beside = r.choice("difference", k.Difference, "only", "beside") == "beside"
	r.Kind = r.choice("kind", k.Kind, Line, Bar, Scatter)
	r.checkComparison()
	if len(x) == 1 && len(r.Y) > 0 && len(r.Y) == len(k.Y) {
		r.X = x[0]
		r.Kind = cmp.Or(r.Kind, r.defaultKind())
		r.checkX()
		r.checkUnits()
	}
}

func (r *figureReader) columns(key string, names ...string) []plan.Column {
	var columns []plan.Column
	for _, name := range names {
		if name == "" {
			continue
		}
		column, err := Column(r.Table, name)
		measured := key == "y" || key == "reference"
		switch other := tableWith(r.tables, name); {
		case err != nil && other != "":
			r.failf(key, "%s is in the %s table, not in %s; set table to %q", name, other, r.Table.Name, other)
		case err != nil:
			r.failf(key, "%v", err)
		case measured && column.Role != plan.Metric:
			r.failf(key, "%s is not a result; name one, such as %s", name, firstMetric(r.Table))
		case !measured && key != "x" && column.Role == plan.Metric:
			r.failf(key, "%s is a result, and cannot group runs; name a scenario, policy or parameter", name)
		case column.Name == plan.RunIDColumn:
			r.failf(key, "tell runs apart by scenario, parameters and seed, not by %s", name)
		case r.uses[column.Name] != "" && (r.uses[column.Name] != "x" || key != "by" && key != "panel"):
			r.failf(key, "%s is already in %s; name it once", name, r.uses[column.Name])
		default:
			r.uses[column.Name] = key
			columns = append(columns, column)
		}
	}
	return columns
}

func firstMetric(table plan.Table) string {
	for _, column := range table.Columns {
		if column.Role == plan.Metric {
			return column.Name
		}
	}
	return "energy_kwh"
}

func (r *figureReader) choice(key, text string, choices ...string) string {
	if text != "" && !slices.Contains(choices, text) {
		r.failf(key, "unknown choice %q; %s", text, badinput.Suggest(text, choices))
		return ""
	}
	return text
}

func (r *figureReader) defaultKind() string {
	switch {
	case !numeric(r.X):
		return Bar
	case r.X.Role == plan.Metric && len(r.Along) == 0, r.X.Role == plan.Key, r.X.Sampled:
		return Scatter
	}
	return Line
}

func (r *figureReader) checkComparison() {
	const lacking = "needs something to compare with; add a baseline"
	if r.keys.Difference != "" && !r.compares {
		r.fail("difference", lacking)
	}
	if r.Percent && !r.compares {
		r.fail("percent", lacking)
	}
	if r.compares && !r.Beside && r.YLog {
		r.fail("y_log", `a difference can be negative, so its axis is linear; remove this, or set difference to "beside"`)
	}
}

func (r *figureReader) checkX() {
	measured := r.X.Role == plan.Metric
	needsResult := fmt.Sprintf("needs a result on both axes, and x is %s; remove it, or set x to a result", r.keys.X)
	if len(r.Along) > 0 && !measured {
		r.fail("along", needsResult)
	}
	if r.Pareto && !measured {
		r.fail("pareto", needsResult)
	}
	if r.Kind == Bar && measured {
		r.failf("kind", `bars stand on a scenario, policy or parameter, and x is the result %s; use "scatter"`, r.keys.X)
	}
	if r.XLog && (r.Kind == Bar || !numeric(r.X)) {
		r.fail("x_log", "the x axis shows names or bars, so it cannot be logarithmic; remove this")
	}
}

func (r *figureReader) checkUnits() {
	units := r.Units()
	if len(r.YLabels) > len(units) {
		r.failf("y_label", "has %d labels, but the units of y call for %d; give one for each unit", len(r.YLabels), len(units))
	}
	if r.Pareto && len(units) < len(r.Y) {
		r.fail("pareto", "needs one y column in each panel; give columns of one unit a figure each")
	}
	if r.Reference == nil || r.X.Role == plan.Metric && r.X.Unit == r.Reference.Unit {
		return
	}
	if !slices.ContainsFunc(r.Y, func(y plan.Column) bool { return y.Unit == r.Reference.Unit }) {
		r.failf("reference", "%s has the unit of neither axis; name a result that has", r.keys.Reference)
	} else if r.compares && !r.Beside {
		r.fail("reference", `belongs with the values, and only differences are drawn; set difference to "beside"`)
	}
}
