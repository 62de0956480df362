package trace

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/wattsweep/wattsweep/internal/badinput"
)

// What a job CSV's columns can hold.
const (
	csvSubmit = iota
	csvStart
	csvEnd
	csvDuration
	csvEstimate
	csvCores
	csvMemory
	csvFields
)

// A csvKey is a name for a column. It gives the column's meaning and unit.
type csvKey struct {
	name  string
	field int
	scale float64 // to seconds or MB
}

// csvKeys lists each field's usual name before its others.
var csvKeys = []csvKey{
	{"submit_s", csvSubmit, 1}, {"duration_s", csvDuration, 1}, {"cores", csvCores, 1}, {"memory_mb", csvMemory, 1},
	{"estimate_s", csvEstimate, 1}, {"start_s", csvStart, 1}, {"end_s", csvEnd, 1},
	{"submit_ms", csvSubmit, 1e-3}, {"start_ms", csvStart, 1e-3}, {"end_ms", csvEnd, 1e-3},
	{"duration_ms", csvDuration, 1e-3}, {"duration_min", csvDuration, 60}, {"duration_h", csvDuration, 3600},
	{"estimate_ms", csvEstimate, 1e-3}, {"estimate_min", csvEstimate, 60}, {"estimate_h", csvEstimate, 3600},
	{"memory_bytes", csvMemory, 0x1p-20}, {"memory_kb", csvMemory, 0x1p-10}, {"memory_gb", csvMemory, 0x1p10},
}

// Seconds in this range, from 2001 to 2286, are taken to count from 1970.
const minUnixSeconds, maxUnixSeconds = 1e9, 1e10

const mapColumnsHint = `map other names with trace.columns or --columns, as in "submit_s=Created,duration_s=Runtime,cores=CPUs"`

func isJobHeader(cells []string) bool {
	var has [csvFields]bool
	for _, key := range csvKeys {
		has[key.field] = has[key.field] || indexOf(cells, key.name) >= 0
	}
	return has[csvSubmit] && has[csvCores] && (has[csvDuration] || has[csvStart] && has[csvEnd])
}

// A jobTable is a CSV of jobs.
type jobTable struct {
	*table
	column [csvFields]int // or -1
	scale  [csvFields]float64

	// mapped marks another tool's export, in which a job that never ran leaves
	// cells empty. In a file written for this program, that is a mistake.
	mapped bool

	dates, numbers bool // how instants have been written so far
}

func (l *Log) readCSV(t text, columns string) error {
	jobs, err := findJobs(t, columns)
	if err != nil {
		return err
	}
	jobs.settleDecimal(jobs.column[:]...)
	jobs.settleOrder(jobs.column[csvSubmit], jobs.column[csvStart], jobs.column[csvEnd])
	if err := jobs.each(func(r *row) { jobs.read(r, l) }); err != nil {
		return err
	}
	submit := quote(jobs.header[jobs.column[csvSubmit]])
	if jobs.numbers && jobs.areSpreadsheetDays(l.Jobs) {
		return t.errorf(l.Jobs[0].Line, "the times in %s look like a spreadsheet's days; format them as dates, or if they are seconds, count them from 0", submit)
	}
	if jobs.dates && !slices.ContainsFunc(l.Jobs, func(j Job) bool { return math.Mod(j.Submit, 86400) != 0 }) {
		l.note("the dates in " + submit + " have no time of day, so each day's jobs arrive together at midnight")
	}
	if jobs.dates || l.countsFrom1970() {
		l.Start = time.Unix(0, 0)
	}
	return nil
}

// areSpreadsheetDays reports whether the jobs' times could be dates from 1990 to
// 2050 that a spreadsheet saved as numbers, in which a fraction is the time of day.
// A header that says seconds is believed down to milliseconds.
func (t *jobTable) areSpreadsheetDays(jobs []Job) bool {
	const first, last = 32874, 54789
	ticks := 1000.0
	if t.mapped {
		ticks = 1
	}
	return !slices.ContainsFunc(jobs, func(j Job) bool { return j.Submit < first || j.Submit > last }) &&
		slices.ContainsFunc(jobs, func(j Job) bool { return j.Submit != math.Round(j.Submit*ticks)/ticks })
}

func findJobs(t text, columns string) (*jobTable, error) {
	keys, names, err := parseMapping(t, columns)
	if err != nil {
		return nil, err
	}
	jobs := &jobTable{mapped: len(keys) > 0}
	var ok bool
	if jobs.mapped {
		if jobs.table, ok = findTable(t, hasAll(names...)); !ok {
			return nil, missingHeader(t, names)
		}
	} else if jobs.table, ok = findTable(t, isJobHeader); !ok {
		return nil, badinput.Errorf("%w; %s", missingHeader(t, []string{"submit_s", "duration_s", "cores"}), mapColumnsHint)
	}
	for _, key := range csvKeys { // what is not mapped goes by its own name
		if i := indexOf(jobs.header, key.name); i >= 0 && indexOf(names, jobs.header[i]) < 0 {
			keys, names = append(keys, key), append(names, key.name)
		}
	}
	places, err := jobs.columns(names...)
	if err != nil {
		return nil, err
	}
	for field := range csvFields {
		jobs.column[field] = -1
		if i := slices.IndexFunc(keys, func(k csvKey) bool { return k.field == field }); i >= 0 {
			jobs.column[field], jobs.scale[field] = places[i], keys[i].scale
		}
	}
	if c := jobs.column; c[csvSubmit] < 0 || c[csvCores] < 0 || c[csvDuration] < 0 && (c[csvStart] < 0 || c[csvEnd] < 0) {
		return nil, t.errorf(jobs.headerLine, "the columns must give submit_s, cores, and either duration_s or start_s and end_s; the header has %s", list(jobs.header))
	}
	return jobs, nil
}

// absent reports whether a row may and does go without a field.
func (t *jobTable) absent(r *row, field int) bool {
	required := field == csvSubmit || field == csvCores || field == csvDuration
	if t.mapped {
		return r.missing(t.column[field])
	}
	return t.column[field] < 0 || !required && r.cell(t.column[field]) == ""
}

// isUnset reports whether a time is the 0, or the date in 1970, that databases
// such as Slurm's hold for what has not happened.
func (t *jobTable) isUnset(r *row, field int) bool {
	s := r.cell(t.column[field])
	return (s == "0" || s == "0.0" || strings.HasPrefix(s, "1970-01-01")) && t.instant(r, csvSubmit) >= minUnixSeconds
}

func (t *jobTable) read(r *row, log *Log) {
	timed := t.column[csvDuration] < 0
	switch {
	case t.absent(r, csvSubmit):
		log.skip(skipNoSubmit, r.line)
	case timed && t.absent(r, csvStart) || t.isUnset(r, csvStart):
		log.skip(skipNotStarted, r.line)
	case timed && (t.absent(r, csvEnd) || t.isUnset(r, csvEnd)):
		log.skip(skipNotEnded, r.line)
	case !timed && t.absent(r, csvDuration):
		log.skip(skipNoDuration, r.line)
	case t.absent(r, csvCores):
		log.skip(skipNoCores, r.line)
	default:
		log.add(t.job(r))
	}
}

func (t *jobTable) job(r *row) Job {
	job := Job{Submit: t.instant(r, csvSubmit), Cores: t.amount(r, csvCores, maxCores), Wait: -1, Line: r.line}
	if t.column[csvDuration] >= 0 {
		job.Duration = t.span(r, csvDuration)
	} else if job.Duration = t.instant(r, csvEnd) - t.instant(r, csvStart); job.Duration < 0 || job.Duration > maxSeconds {
		r.refuse(t.column[csvEnd], "which is before the job's start, or over 100 years after it")
	}
	if !t.absent(r, csvStart) {
		job.Wait = max(0, t.instant(r, csvStart)-job.Submit)
	}
	if !t.absent(r, csvEstimate) && r.cell(t.column[csvEstimate]) != "-1" {
		job.Estimate = t.span(r, csvEstimate)
	}
	if !t.absent(r, csvMemory) {
		job.MemoryMB = t.amount(r, csvMemory, maxMemoryMB)
	}
	return job
}

func (t *jobTable) amount(r *row, field int, high float64) float64 {
	return float64(r.number(t.column[field], 0, high/t.scale[field]) * t.scale[field])
}

// span reads seconds, or a time such as 1:30:00.
func (t *jobTable) span(r *row, field int) float64 {
	s := r.cell(t.column[field])
	if !strings.Contains(s, ":") {
		return t.amount(r, field, maxSeconds)
	}
	seconds, ok := parseElapsed(s)
	if !ok || strings.Count(s, ":") != 2 {
		r.refuse(t.column[field], "which is not clear; write a number, or hours, minutes and seconds as in 1:30:00")
	}
	return seconds
}

// instant reads seconds on any clock, or a date as seconds since 1970.
func (t *jobTable) instant(r *row, field int) float64 {
	column := t.column[field]
	s := r.cell(column)
	var seconds float64
	if v, isNumber := plainNumber(s); v > maxUnixSeconds && t.scale[field] == 1 {
		r.refuse(column, "which is too large for seconds since 1970; for milliseconds, use submit_ms, start_ms and end_ms")
	} else if isNumber || !strings.Contains(s, ":") && !looksLikeDate(s) {
		t.numbers, seconds = true, t.amount(r, field, maxUnixSeconds)
	} else {
		t.dates, seconds = true, r.date(column, s).unix()
	}
	if t.dates && t.numbers {
		r.refuse(column, "but times must be all dates or all numbers")
	}
	return seconds
}
