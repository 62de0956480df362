package trace

import (
	"slices"
	"strings"
	"time"
)

const sacctCommand = "sacct --allusers --allocations --duplicates --noconvert --parsable2 --format=JobID,Submit,Start,End,Elapsed,NCPUS,NNodes,AllocTRES,Timelimit,NodeList"

// sacctColumns holds the place of each field that a replay uses, or -1.
type sacctColumns struct {
	id, cluster, name, state                                 int
	submit, start, end, elapsed, elapsedRaw, limit, limitRaw int
	cores, requestedCores, nodes, nodeList, memory           int
	allocated, requested                                     int // TRES

	free []int // fields that users write, which may hold the separator
}

func findSacctColumns(header []string) sacctColumns {
	first := func(names ...string) int {
		for _, name := range names {
			if i := indexOf(header, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	c := sacctColumns{
		id: first("JobID", "JobIDRaw"), cluster: first("Cluster"), name: first("JobName"), state: first("State"),
		submit: first("Submit", "Eligible", "Start"), start: first("Start"), end: first("End"),
		elapsed: first("Elapsed"), elapsedRaw: first("ElapsedRaw"), limit: first("Timelimit"), limitRaw: first("TimelimitRaw"),
		cores: first("NCPUS", "AllocCPUS"), requestedCores: first("ReqCPUS"),
		nodes: first("NNodes", "AllocNodes"), nodeList: first("NodeList"), memory: first("ReqMem"),
		allocated: first("AllocTRES"), requested: first("ReqTRES"),
	}
	for _, name := range []string{"JobName", "Comment", "AdminComment", "SystemComment", "Constraints", "SubmitLine", "WorkDir", "Extra", "StdOut", "StdErr"} {
		if i := first(name); i >= 0 {
			c.free = append(c.free, i)
		}
	}
	return c
}

// lacks names what a replay needs and the columns do not give.
func (c sacctColumns) lacks() []string {
	var names []string
	if c.submit < 0 {
		names = append(names, "Submit")
	}
	if max(c.elapsed, c.elapsedRaw) < 0 && (c.start < 0 || c.end < 0) {
		names = append(names, "Elapsed")
	}
	if max(c.cores, c.requestedCores, c.allocated, c.requested) < 0 {
		names = append(names, "NCPUS")
	}
	return names
}

func isSacctHeader(cells []string) bool {
	c := findSacctColumns(cells)
	return len(c.lacks()) == 0 || c.id >= 0 && max(c.cores, c.allocated, c.memory, c.nodeList, c.limit) >= 0
}

// findSacct returns the table under the header, or else under the given names.
func findSacct(t text, columns string) (*table, error) {
	tab, ok := findTable(t, isSacctHeader)
	names := strings.FieldsFunc(columns, func(r rune) bool { return strings.ContainsRune("|, \t\n", r) })
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], "%") // a width, as --format takes it
	}
	switch {
	case ok && tab.separator == ' ':
		return nil, t.errorf(tab.headerLine, "this is sacct's table for reading, which cuts long values; export with %s", sacctCommand)
	case ok:
		if len(names) > 0 && !slices.EqualFunc(names, tab.header[:filled(tab.header)], strings.EqualFold) {
			return nil, t.errorf(tab.headerLine, "the file's own header differs from the columns given; give none")
		}
		tab.unquoted = tab.separator == '|' && !strings.Contains(t.body[:tab.start.offset], `"|`)
		tab.terminated = filled(tab.header) < len(tab.header)
		return tab, nil
	case len(names) == 0:
		first := t.head()[0]
		return nil, t.errorf(first.number, `sacct output with no header needs its %d fields named: set trace.columns or --columns to "JobID|Submit|...", as given to sacct --format`, strings.Count(strings.TrimSuffix(first.text, "|"), "|")+1)
	}
	return findBareSacct(t, names)
}

// findBareSacct returns the table of a file with no header. Its separator is
// another than | after sacct --delimiter, or a spreadsheet.
func findBareSacct(t text, names []string) (*table, error) {
	first := t.head()[0].text
	tab := &table{text: t, separator: '|', header: names, start: line{number: 1}}
	isSeparator := func(r rune) bool {
		cells := split(first, r)
		return len(cells) >= len(names) && filled(cells) <= len(names) && strings.ContainsAny(first, "0123456789")
	}
	others := []rune("\t;,")
	if i := slices.IndexFunc(others, isSeparator); i >= 0 && strings.Count(first, "|") < len(names)-1 {
		tab.separator = others[i]
	} else if !strings.Contains(t.body, "|") {
		return nil, t.errorf(0, "columns such as \"JobID|Submit|...\" name the fields of sacct --parsable2 output, which this is not; for a CSV, %s", mapColumnsHint)
	}
	tab.unquoted = tab.separator == '|' && !(strings.HasPrefix(first, `"`) && strings.Contains(first, `"|"`))
	tab.terminated = strings.HasSuffix(strings.TrimSpace(first), "|") && strings.Count(first, "|") >= len(names)
	return tab, nil
}

// A sacctRecord is what one line says.
type sacctRecord struct {
	job   Job
	skip  string // a reason, or empty
	key   sacctKey
	nodes float64 // or 0
	hosts string
}

// A sacctKey tells the attempts of a requeued job, and jobs with a reused ID,
// from a record that two overlapping exports both hold.
type sacctKey struct {
	cluster, id           string
	submit, wait, elapsed float64
}

func (l *Log) readSacct(t text, columns string) error {
	tab, err := findSacct(t, columns)
	if err != nil {
		return err
	}
	c := findSacctColumns(tab.header)
	if lacks := c.lacks(); len(lacks) > 0 {
		return t.errorf(tab.headerLine, "the columns lack %s; export with %s", strings.Join(lacks, " and "), sacctCommand)
	}
	tab.settleOrder(c.submit, c.start, c.end)
	seen, clusters := map[sacctKey]bool{}, map[string]bool{}
	err = tab.each(func(r *row) {
		record := c.readLine(r)
		if record.skip == "" && c.id >= 0 && seen[record.key] {
			record.skip = skipDuplicate
		}
		if record.skip != "" {
			l.skip(record.skip, r.line)
			return
		}
		seen[record.key], clusters[record.key.cluster] = true, true
		l.add(record.job)
		if record.nodes > 0 && record.job.Duration > 0 && record.job.Cores > 0 {
			l.placements = append(l.placements, placement{record.job, record.nodes, strings.Clone(record.hosts)})
		}
	})
	l.Start = time.Unix(0, 0)
	if len(clusters) > 1 {
		l.note("the jobs are of several clusters, and are replayed on one; export one with sacct --clusters")
	}
	l.noteSacctColumns(c, tab.header)
	return err
}

func (l *Log) noteSacctColumns(c sacctColumns, header []string) {
	if c.id < 0 {
		l.note("there is no JobID column, so any job steps count as jobs; export with --allocations")
	}
	if indexOf(header, "Submit") < 0 {
		l.note("there is no Submit column, so jobs arrive at their " + header[c.submit] + " time")
	}
	if c.cores < 0 && c.allocated < 0 {
		l.note("there is no NCPUS column, so jobs get the cores they asked for, which may be fewer than they held")
	}
}

// readLine reads a record. Sacct does not quote, so a job called "a|b" makes an
// extra cell: the line is read with it put back in each field that it could
// have come from, and all readings that make sense must agree.
func (c sacctColumns) readLine(r *row) sacctRecord {
	want, got := filled(r.header), len(r.cells)
	if got > want && r.cells[got-1] == "" && r.terminated {
		got--
	}
	if got == want || filled(r.cells) <= want && !r.unquoted {
		return c.read(r)
	}
	var readings []sacctRecord
	for _, free := range c.free {
		if got < want {
			break
		}
		mended := row{table: r.table, line: r.line, cells: slices.Delete(slices.Clone(r.cells), free+1, free+1+got-want)}
		if record := c.read(&mended); mended.err == nil && !slices.Contains(readings, record) {
			readings = append(readings, record)
		}
	}
	if len(readings) != 1 {
		r.failf("the line has %d fields, not the %d that the columns name; if a field such as JobName or SubmitLine holds a separator or a line break, export without it", got, want)
		return sacctRecord{}
	}
	return readings[0]
}

func (c sacctColumns) read(r *row) sacctRecord {
	state := strings.ToUpper(r.cell(c.state))
	switch name := r.cell(c.name); {
	case strings.Contains(r.cell(c.id), "."):
		return sacctRecord{skip: skipStep}
	case c.id < 0 && (name == "batch" || name == "extern"):
		r.failf("this is a job step, and with no JobID column steps cannot be told from jobs; export with %s", sacctCommand)
	case c.start >= 0 && r.missing(c.start), c.start < 0 && state == "PENDING":
		return sacctRecord{skip: skipNotStarted}
	case c.end >= 0 && r.missing(c.end), c.end < 0 && (state == "RUNNING" || state == "SUSPENDED"):
		return sacctRecord{skip: skipNotEnded}
	case r.missing(c.submit):
		return sacctRecord{skip: skipNoSubmit}
	}
	job := Job{Submit: r.slurmTime(c.submit), Wait: -1, Line: r.line}
	start, end := r.slurmTime(c.start), r.slurmTime(c.end)
	if c.start >= 0 {
		if start < earliestSlurmTime && job.Submit >= earliestSlurmTime {
			return sacctRecord{skip: skipNotStarted}
		}
		job.Wait = max(0, start-job.Submit)
	}
	// Elapsed leaves out suspensions, and is right across a change of the clocks.
	job.Duration = firstPositive(r.slurmRaw(c.elapsedRaw, 1), r.slurmSpan(c.elapsed))
	if max(c.elapsed, c.elapsedRaw) < 0 {
		job.Duration = end - start
	}
	if job.Duration > maxSeconds {
		r.failf("the job lasts over the limit of 100 years")
	}
	job.Estimate = min(firstPositive(r.slurmSpan(c.limit), r.slurmRaw(c.limitRaw, 60)), maxSeconds)
	record := c.resources(r, job)
	record.key = sacctKey{r.cell(c.cluster), r.cell(c.id), job.Submit, job.Wait, job.Duration}
	return record
}

// resources adds what the job held, or failing that what it asked for.
func (c sacctColumns) resources(r *row, job Job) sacctRecord {
	allocated, requested := r.tres(c.allocated), r.tres(c.requested)
	job.Cores = firstPositive(r.slurmCount(c.cores), allocated.cores)
	if c.cores < 0 && job.Cores == 0 {
		job.Cores = firstPositive(r.slurmCount(c.requestedCores), requested.cores)
	}
	record := sacctRecord{hosts: r.cell(c.nodeList)}
	record.nodes = firstPositive(r.slurmCount(c.nodes), allocated.nodes, requested.nodes)
	if record.nodes == 0 {
		record.nodes = float64(len(expandHosts(record.hosts)))
	}
	if job.MemoryMB = allocated.memoryMB; job.MemoryMB == 0 {
		job.MemoryMB = firstPositive(r.reqMem(c.memory, job.Cores, record.nodes), requested.memoryMB)
	}
	if job.MemoryMB > maxMemoryMB {
		r.failf("the job's memory is over the limit of %.0f MB", maxMemoryMB)
	}
	record.job = job
	return record
}
