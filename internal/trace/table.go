package trace

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/wattsweep/wattsweep/internal/badinput"
)

// separators are tried in this order. A space stands for any run of blanks.
const separators = ",;\t| "

// A table is delimited text as programs and spreadsheets save it: with any
// separator, a title above the header, empty rows, comments and padding.
type table struct {
	text
	separator  rune
	unquoted   bool // quotation marks are text, as sacct writes them
	terminated bool // a separator ends each line, as under sacct --parsable
	header     []string
	headerLine int
	start      line // where the rows begin

	decimal byte // '.' or ',', or 0 while no number has shown which
	order   dateOrder
}

// findTable returns the table under the first line that isHeader accepts.
func findTable(t text, isHeader func(cells []string) bool) (*table, bool) {
	for _, l := range t.head() {
		for _, separator := range separators {
			// NumPy and gnuplot write the header as a comment.
			cells := split(strings.TrimLeft(l.text, "# "), separator)
			if separator == ' ' && (strings.ContainsAny(l.text, ",;|") || isComment(l.text)) || !isHeader(cells) {
				continue
			}
			return t.tableUnder(l, separator, cells), true
		}
	}
	return nil, false
}

func (t text) tableUnder(l line, separator rune, header []string) *table {
	start := line{number: l.number + 1, offset: min(l.offset+len(l.text)+1, len(t.body))}
	return &table{text: t, separator: separator, header: header, headerLine: l.number, start: start}
}

// findColumns returns the table whose header has all the names, and their places.
func findColumns(t text, names ...string) (*table, []int, error) {
	tab, ok := findTable(t, hasAll(names...))
	if !ok {
		return nil, nil, missingHeader(t, names)
	}
	columns, err := tab.columns(names...)
	return tab, columns, err
}

func hasAll(names ...string) func([]string) bool {
	return func(cells []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return indexOf(cells, name) < 0 })
	}
}

// missingHeader says what the line that is most like the header lacks.
func missingHeader(t text, names []string) error {
	near, ok := findTable(t, func(cells []string) bool {
		return len(cells) > 1 && slices.ContainsFunc(names, func(name string) bool { return indexOf(cells, name) >= 0 })
	})
	if !ok {
		first := t.head()[0]
		if max(strings.Count(first.text, ","), strings.Count(first.text, ";"), strings.Count(first.text, "\t")) >= maxColumns {
			return t.errorf(first.number, "the line has more than the limit of %d columns; export fewer", maxColumns)
		}
		return t.errorf(first.number, "expected a header with the columns %s, but the file starts with %s", list(names), quote(first.text))
	}
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return indexOf(near.header, name) >= 0 })
	return t.errorf(near.headerLine, "the header lacks %s; it has %s", list(missing), list(near.header))
}

// indexOf finds a name in a header, whatever its case and punctuation.
func indexOf(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 {
		return i
	}
	const mostPunctuation = 64
	folded := badinput.Fold(name)
	return slices.IndexFunc(header, func(cell string) bool {
		return folded != "" && len(cell) <= len(name)+mostPunctuation && badinput.Fold(cell) == folded
	})
}

// columns returns the place of each name, or -1 where the header lacks it.
func (t *table) columns(names ...string) ([]int, error) {
	places := make([]int, len(names))
	for i, name := range names {
		places[i] = indexOf(t.header, name)
		if places[i] >= 0 && indexOf(slices.Delete(slices.Clone(t.header), places[i], places[i]+1), name) >= 0 {
			return nil, t.errorf(t.headerLine, "two columns are called %s; rename or remove one", quote(name))
		}
	}
	return places, nil
}

func newCSV(s string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(s))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	return r
}

// split returns the cells of a line that may start a table, or none if its quotes
// are broken or it is too wide to be searched for names quickly.
func split(s string, separator rune) []string {
	var cells []string
	var err error
	if separator == ' ' {
		cells = strings.Fields(s)
	} else {
		cells, err = newCSV(s, separator).Read()
	}
	if err != nil || len(cells) > maxColumns {
		return nil
	}
	return tidy(cells)
}

// tidy trims the cells in place.
func tidy(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if len(cell) > 0 && cell[0] >= 0x80 {
			cells[i] = strings.TrimLeft(cells[i], "\ufeff\u200b") // where files were joined
		}
	}
	return cells
}

func isComment(s string) bool { return strings.HasPrefix(strings.TrimSpace(s), "#") }

// filled returns the number of cells up to the last one that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// isRemark tells a comment from a row whose first cell starts with #, as a
// spreadsheet's #DIV/0! and a job called #12 do.
func (t *table) isRemark(s string) bool {
	if !isComment(s) {
		return false
	}
	cells := len(strings.Fields(s))
	if t.separator != ' ' {
		cells = strings.Count(s, string(t.separator)) + 1
	}
	return cells < filled(t.header) || !t.unquoted && strings.HasPrefix(strings.TrimLeft(strings.TrimSpace(s), "#"), " ")
}

// scan calls visit with the cells of every line below the header.
func (t *table) scan(visit func(line int, cells []string) error) error {
	below := text{t.name, t.body[t.start.offset:]}
	above := t.start.number - 1
	if t.separator != ' ' && !t.unquoted {
		return t.scanCSV(below.body, above, visit)
	}
	for l := range below.lines() {
		if t.isRemark(l.text) {
			continue
		}
		var cells []string
		if t.unquoted {
			cells = tidy(strings.Split(l.text, string(t.separator)))
		} else {
			cells = strings.Fields(l.text)
		}
		if err := visit(above+l.number, cells); err != nil {
			return err
		}
	}
	return nil
}

// scanCSV is scan for a body that may have quotes, and so many lines above it.
func (t *table) scanCSV(body string, above int, visit func(line int, cells []string) error) error {
	for r := newCSV(body, t.separator); ; {
		// A comment may hold any quotes, so the reader starts afresh after it.
		if rest := strings.TrimLeft(body[r.InputOffset():], "\n"); strings.HasPrefix(strings.TrimLeft(rest, " "), "#") {
			if next, after, _ := strings.Cut(rest, "\n"); t.isRemark(next) {
				above += strings.Count(body[:len(body)-len(after)], "\n")
				body, r = after, newCSV(after, t.separator)
				continue
			}
		}
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return t.errorf(above+broken.StartLine, `a quotation mark is out of place; put the whole cell in quotes and double those inside, as in "5"" disk"`)
		} else if err != nil {
			return t.errorf(0, "%v", err)
		}
		number, _ := r.FieldPos(0)
		if err := visit(above+number, tidy(cells)); err != nil {
			return err
		}
	}
}

// each calls visit with every row that holds data, until one fails.
func (t *table) each(visit func(*row)) error {
	header := t.header[:filled(t.header)]
	r, rows, label := row{table: t}, 0, ""
	err := t.scan(func(line int, cells []string) error {
		n := filled(cells)
		if n == 0 || slices.Equal(cells[:n], header) {
			return nil
		}
		if rows++; rows > maxRecords {
			return t.errorf(line, "%v", errTooMany)
		}
		if !t.unquoted && (n > len(t.header) || n > len(header) && len(cells) != len(t.header)) {
			return t.tooManyCells(line, n, len(header))
		}
		r.line, r.cells, label = line, cells, cells[0]
		visit(&r)
		return r.err
	})
	switch {
	case err != nil:
		return err
	case rows == 0:
		return t.errorf(t.headerLine, "there are no rows under the header")
	case !t.unquoted && indexOf(totalLabels, label) >= 0:
		return t.errorf(r.line, "the last row is called %s, and seems to sum up the others; remove it", quote(label))
	}
	return nil
}

var totalLabels = []string{"total", "totals", "grand total", "sum", "summe", "gesamt"}

func (t *table) tooManyCells(line, got, want int) error {
	hint := "quote any cell that holds the separator"
	if t.separator == ',' {
		hint = "if numbers have decimal commas or thousands separators, write them as 1234.5, or separate the cells with semicolons"
	}
	return t.errorf(line, "the row has %d cells and the table %d columns; %s", got, want, hint)
}
