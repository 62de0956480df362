package trace

import (
	"fmt"
	"strings"
)

// A row is one line of data. It keeps its first fault, so that a reader can take
// all of its cells and leave the check to each.
type row struct {
	*table
	line  int
	cells []string
	err   error
}

func (r *row) failf(format string, args ...any) {
	if r.err == nil {
		r.err = r.errorf(r.line, format, args...)
	}
}

// refuse fails the row for what one cell holds.
func (r *row) refuse(column int, format string, args ...any) {
	r.failf("%s is %s, %s", quote(r.header[column]), quote(r.cell(column)), fmt.Sprintf(format, args...))
}

// cell returns a column's text, which is empty if the column is -1.
func (r *row) cell(column int) string {
	if column >= len(r.cells) {
		r.failf("the row ends before the column %s; is it cut short, a note, or split by another separator than the header?", quote(r.header[column]))
		return ""
	}
	if column < 0 {
		return ""
	}
	return r.cells[column]
}

// missing reports whether a cell says that it has no value.
func (r *row) missing(column int) bool {
	s := r.cell(column)
	if len(s) > len("unknown") || s != "" && isDigit(s[0]) {
		return false
	}
	switch strings.ToLower(s) {
	case "", "-", "–", "—", "na", "n/a", "#n/a", "n/e", "nan", "nat", "null", "none", "unknown":
		return true
	}
	return false
}
