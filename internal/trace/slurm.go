package trace

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// This file reads Slurm's spellings of values. A column of -1 reads as 0.

// earliestSlurmTime is in 1973. An earlier date is a zero that stands for none.
const earliestSlurmTime = 1e8

// slurmTime reads a date, or the seconds that SLURM_TIME_FORMAT=%s gives.
func (r *row) slurmTime(column int) float64 {
	if column < 0 {
		return 0
	}
	s := r.cell(column)
	hasClock := strings.Contains(s, ":")
	if !hasClock {
		if v, ok := plainNumber(s); ok {
			if v > 0 && v < earliestSlurmTime {
				r.refuse(column, "which could be a spreadsheet's day; give the file as sacct wrote it")
			}
			return r.within(column, v, 0, maxUnixSeconds)
		}
	}
	// SLURM_TIME_FORMAT=relative prints "6 Jun 2016" for a time in another year.
	d, err := parseDate(s, r.order)
	if errors.Is(err, errNoDate) || !hasClock {
		r.refuse(column, "which is not a date with a time of day; check the order of the columns, or export with SLURM_TIME_FORMAT=standard")
	} else if err != nil {
		r.refuse(column, "%v", err)
	}
	return d.unix()
}

// unlimited reports whether a cell has one of sacct's words for no time.
func (r *row) unlimited(column int) bool {
	s := r.cell(column)
	return r.missing(column) || !isDigit(s[0]) &&
		(strings.EqualFold(s, "UNLIMITED") || strings.EqualFold(s, "Partition_Limit") || strings.EqualFold(s, "INVALID"))
}

// slurmSpan reads a time such as 1-02:30:00, in seconds.
func (r *row) slurmSpan(column int) float64 {
	if r.unlimited(column) {
		return 0
	}
	seconds, ok := parseElapsed(r.cell(column))
	if !ok {
		r.refuse(column, "which is not a time such as 1-02:30:00")
	}
	return seconds
}

// slurmRaw reads a time that is a number of units, in seconds.
func (r *row) slurmRaw(column int, unit float64) float64 {
	if r.unlimited(column) {
		return 0
	}
	v, ok := plainNumber(r.cell(column))
	if !ok || v < 0 {
		r.refuse(column, "which is not a number from 0 up")
	}
	return v * unit
}

// scaled reads a number that may end in K, M, G, T or P, which are powers of
// 1024. A number with no such letter is in units of bare.
func scaled(s string, bare float64) (float64, bool) {
	unit := bare
	if s != "" {
		if power := strings.IndexByte("KMGTP", s[len(s)-1]); power >= 0 {
			s, unit = s[:len(s)-1], float64(int64(1)<<(10*(power+1)))
		}
	}
	v, ok := plainNumber(s)
	return float64(v * unit), ok && v >= 0 && !math.IsInf(v*unit, 0)
}

func parseCount(s string) (float64, bool) {
	v, ok := scaled(s, 1)
	return math.Round(v), ok && v <= maxCores && (v == math.Floor(v) || !isDigit(s[len(s)-1]))
}

func parseMB(s string) (float64, bool) {
	v, ok := scaled(s, 1<<20)
	return float64(v / (1 << 20)), ok
}

func (r *row) slurmCount(column int) float64 {
	if r.missing(column) {
		return 0
	}
	v, ok := parseCount(r.cell(column))
	if !ok {
		r.refuse(column, "which is not a whole number from 0 to %.0f", maxCores)
	}
	return v
}

// perCPUFlag is the bit by which Slurm before 17.02 marked memory as per CPU.
// Later versions print such old records with the bit left in.
const perCPUFlag = 1 << 31

// reqMem returns the whole job's MB. Until Slurm 21.08, a last letter said
// whether the figure was per CPU or per node; since then it is the job's.
func (r *row) reqMem(column int, cores, nodes float64) float64 {
	if r.missing(column) {
		return 0
	}
	s, perCPU := strings.CutSuffix(strings.TrimSuffix(r.cell(column), "?"), "c")
	s, perNode := strings.CutSuffix(s, "n")
	mb, ok := parseMB(s)
	switch {
	case !ok:
		r.refuse(column, "which is not an amount of memory such as 4000Mc or 16G")
	case mb >= 2*perCPUFlag:
		return 0 // Slurm's marks for no value
	case mb >= perCPUFlag:
		return (mb - perCPUFlag) * cores
	case perCPU:
		return mb * cores
	case perNode && nodes == 0 && cores > 1 && mb > 0:
		r.refuse(column, "which is per node, and nothing gives the job's nodes; export NNodes or AllocTRES too, or leave ReqMem out")
	case perNode:
		return mb * max(1, nodes)
	}
	return mb
}

// tres are a job's trackable resources.
type tres struct{ cores, nodes, memoryMB float64 }

// tres reads a list such as "cpu=8,mem=62.50G,node=1,gres/gpu=2".
func (r *row) tres(column int) tres {
	var t tres
	if r.missing(column) {
		return t
	}
	for item := range strings.SplitSeq(r.cell(column), ",") {
		name, value, ok := strings.Cut(item, "=")
		switch name {
		case "cpu":
			t.cores, ok = parseCount(value)
		case "node":
			t.nodes, ok = parseCount(value)
		case "mem":
			if t.memoryMB, ok = parseMB(value); t.memoryMB >= perCPUFlag {
				t.memoryMB = 0
			}
		}
		if !ok {
			r.refuse(column, "which is not a list such as cpu=8,mem=16G,node=1")
		}
	}
	return t
}

const maxHostsInList = 1 << 17

// expandHosts returns the names in a list such as "a[01-03,7],b[1-2]n[1-2]",
// or none if it is not such a list.
func expandHosts(list string) []string {
	if list == "" || strings.ContainsAny(list, " ()") || strings.EqualFold(list, "None") { // "None assigned"
		return nil
	}
	var hosts []string
	names := []string{""}
	for rest := list + ","; rest != ""; {
		at := strings.IndexAny(rest, ",[")
		if at < 0 {
			return nil
		}
		literal, endings := rest[:at], []string{""}
		last := rest[at] == ','
		if rest = rest[at+1:]; !last {
			var ranges string
			ranges, rest, _ = strings.Cut(rest, "]")
			endings = expandRanges(ranges)
		}
		const longestName = 255
		if len(endings) == 0 || len(hosts)+len(names)*len(endings) > maxHostsInList || len(names[0])+at > longestName {
			return nil
		}
		var longer []string
		for _, name := range names {
			for _, ending := range endings {
				longer = append(longer, name+literal+ending)
			}
		}
		if names = longer; last {
			hosts, names = append(hosts, names...), []string{""}
		}
	}
	return hosts
}

func expandRanges(ranges string) []string {
	const widest = 12
	var numbers []string
	for part := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		low, errLow := strconv.ParseUint(from, 10, 31)
		high, errHigh := strconv.ParseUint(to, 10, 31)
		if errLow != nil || errHigh != nil || high < low || len(from) > widest || uint64(len(numbers))+high-low >= maxHostsInList {
			return nil
		}
		for n := low; n <= high; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers
}
