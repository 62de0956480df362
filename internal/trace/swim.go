package trace

import (
	"cmp"
	"io"
	"math"
	"slices"
)

// A SWIMJob is one MapReduce job of a SWIM log.
type SWIMJob struct {
	Submit                 float64 // seconds after the first job
	Input, Shuffle, Output int64   // bytes
	Line                   int
}

// swimColumns are those of a SWIM log, which has no header.
var swimColumns = []string{"job", "submit second", "gap", "input bytes", "shuffle bytes", "output bytes"}

// ReadSWIM reads a log of the Statistical Workload Injector for MapReduce.
// It returns one job or more, in order of submission.
func ReadSWIM(name string, r io.Reader) ([]SWIMJob, error) {
	t, err := readText(name, r)
	if err != nil {
		return nil, err
	}
	return parseSWIM(t)
}

func parseSWIM(t text) ([]SWIMJob, error) {
	const submit, input, shuffle, output = 1, 3, 4, 5
	tab, err := findSWIM(t)
	if err != nil {
		return nil, err
	}
	tab.settleDecimal(submit, input, shuffle, output)
	var jobs []SWIMJob
	err = tab.each(func(r *row) {
		jobs = append(jobs, SWIMJob{r.number(submit, 0, maxSeconds), r.bytes(input), r.bytes(shuffle), r.bytes(output), r.line})
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(jobs, func(a, b SWIMJob) int { return cmp.Compare(a.Submit, b.Submit) })
	first := jobs[0].Submit
	for i := range jobs {
		jobs[i].Submit -= first
	}
	return jobs, nil
}

// findSWIM starts the table at the first line with two numbers or more, so that
// a title or a header is passed over and a damaged first job is not.
func findSWIM(t text) (*table, error) {
	for _, l := range t.head() {
		for _, separator := range "\t;,| " {
			if (&table{separator: separator, header: swimColumns}).isRemark(l.text) {
				continue
			}
			cells := split(l.text, separator)
			if numbers := countNumbers(cells); numbers < 2 || separator == ' ' && numbers < len(cells)-2 {
				continue
			}
			if filled(cells) < len(swimColumns) {
				return nil, t.errorf(l.number, "a SWIM log has the columns %s, but this line has %d", list(swimColumns), filled(cells))
			}
			// Some published logs add an input and an output path.
			header := append(slices.Clone(swimColumns), "input path", "output path")
			if countNumbers(cells[len(swimColumns):]) > 0 {
				return nil, t.errorf(l.number, "a SWIM log has the columns %s, but this line has more numbers", list(swimColumns))
			}
			return &table{text: t, separator: separator, header: header[:min(len(cells), len(header))], start: l}, nil
		}
	}
	return nil, t.errorf(0, "this is no SWIM log, whose lines hold %s", list(swimColumns))
}

func countNumbers(cells []string) int {
	n := 0
	for _, cell := range cells {
		_, point := numberWith(cell, '.')
		_, comma := numberWith(cell, ',')
		if point || comma {
			n++
		}
	}
	return n
}

func (r *row) bytes(column int) int64 {
	const maxBytes = 1e18
	v := r.number(column, 0, maxBytes)
	if v != math.Floor(v) {
		r.refuse(column, "which is not a whole number of bytes")
	}
	return int64(v)
}
