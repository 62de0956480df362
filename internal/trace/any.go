package trace

import (
	"cmp"
	"io"
	"slices"
)

// Contents holds what a file turned out to be: one of its fields is set.
type Contents struct {
	Log    *Log
	SWIM   []SWIMJob
	Power  *PowerCurve
	Load   *LoadCurve
	Series []Column
}

// A Column is one series of a file, in the file's own unit.
type Column struct {
	*Series
	Quantity Quantity // or "" if the header does not say
	HasUnit  bool
}

// ReadAny reads a file of any format. Columns, if given, make it a job log.
func ReadAny(name string, r io.Reader, columns string) (Contents, error) {
	t, err := readText(name, r)
	if err != nil {
		return Contents{}, err
	}
	has := func(isHeader func([]string) bool) bool {
		_, ok := findTable(t, isHeader)
		return ok
	}
	var c Contents
	switch {
	case columns != "" || detectLog(t, "") != CSV || has(isJobHeader):
	case has(hasAll("load", "watts")):
		curve, err := parsePowerCurve(t)
		return Contents{Power: &curve}, err
	case has(hasAll("hour", "load")):
		curve, err := parseLoadCurve(t)
		return Contents{Load: &curve}, err
	case isSWIM(t):
		c.SWIM, err = parseSWIM(t)
		return c, err
	default:
		if tab, err := findSeries(t); err == nil {
			if candidates := tab.candidates(); len(candidates) > 0 {
				c.Series, err = tab.readAll(candidates)
				return c, err
			}
		}
		if (has(hasAll("load")) || has(hasAll("watts"))) && !has(hasAll("cores")) {
			return c, missingHeader(t, []string{"load", "watts"})
		}
		if !has(hasAll("submit_s")) && !has(hasAll("duration_s")) && !has(hasAll("cores")) {
			first := t.head()[0]
			return c, t.errorf(first.number, "the file starts with %s, and is no job log, SWIM log, curve or series of times and values. "+
				"A CSV of jobs needs the columns submit_s, duration_s and cores; %s", quote(first.text), mapColumnsHint)
		}
	}
	c.Log, err = parseLog(t, LogOptions{Columns: columns})
	return c, err
}

// isSWIM reports whether the file starts with a name and five numbers, of which
// one may be damaged. With a header above them, those could be any table.
func isSWIM(t text) bool {
	tab, err := findSWIM(t)
	if err != nil {
		return false
	}
	for _, l := range t.head() {
		cells := split(l.text, tab.separator)
		if l.number == tab.start.number {
			return countNumbers(cells) >= len(swimColumns)-2 && !looksLikeDate(cells[0])
		}
		if !isComment(l.text) && filled(cells) >= len(swimColumns) && tab.separator != ' ' {
			break
		}
	}
	return false
}

// candidates returns the columns that could be carbon intensities or prices.
func (t *seriesTable) candidates() []int {
	numeric := slices.Clone(t.numeric)
	if len(numeric) == 1 {
		return numeric
	} else if len(numeric) == 0 { // reading it will say what is wrong with its cells
		numeric = []int{filled(t.header) - 1}
	}
	return slices.DeleteFunc(numeric, func(column int) bool { return quantityOf(t.header[column]) == "" })
}

func (t *seriesTable) readAll(candidates []int) ([]Column, error) {
	const shown = 20
	var columns []Column
	for _, i := range candidates[:min(len(candidates), shown)] {
		q := quantityOf(t.header[i])
		s, err := t.read(i, q != Carbon)
		if err != nil {
			return nil, err
		}
		_, hasUnit := cmp.Or(q, Price).perKWh(t.header[i])
		columns = append(columns, Column{s, q, hasUnit})
	}
	return columns, nil
}
