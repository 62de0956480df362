package trace

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/badinput"
)

// accepted reports whether err is nil. Any other must be bad input that names the file.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && (!badinput.Is(err) || !strings.HasPrefix(err.Error(), "f:")) {
		t.Fatalf("not a message about the file: %v", err)
	}
	return err == nil
}

func between(v, low, high float64) bool { return v >= low && v <= high }

func ascends[T int64 | float64](values []T) bool {
	return slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
}

func fuzzLog(f *testing.F, format string) {
	f.Fuzz(func(t *testing.T, file, columns string) {
		log, err := ReadLog("f", strings.NewReader(file), LogOptions{format, columns})
		if !accepted(t, err) {
			return
		}
		records, last := len(log.Jobs), 0.0
		for _, s := range log.Skipped {
			records += s.Count
		}
		for _, j := range log.Jobs {
			if !between(j.Submit, last, maxSeconds) || !between(j.Duration, math.SmallestNonzeroFloat64, maxSeconds) || !between(j.Estimate, 0, maxSeconds) ||
				!between(j.Cores, math.SmallestNonzeroFloat64, maxCores) || !between(j.MemoryMB, 0, maxMemoryMB) || j.Line < 1 {
				t.Fatalf("unsound job %+v", j)
			}
			last = j.Submit
		}
		if c := log.Cluster(); records != log.Records || log.Jobs[0].Submit != 0 || c.Hosts < 0 || c.HostCores < 0 || !between(log.Stats().PeakDemand, 0, math.MaxFloat64) {
			t.Fatalf("unsound log %+v", log)
		}
	})
}

func FuzzJobCSV(f *testing.F) {
	f.Add("submit_s,duration_s,cores,memory_mb,estimate_s\n0,1.5,2,1024,9\n3,1:00:00,0.5,1,\n", "")
	f.Add("Title\r\n\r\nSubmit (s);Duration_min;cores\r\n1.000,5;\"2\";1\r\n", "")
	f.Add("a,b,c,d\n1/13/24 1:00 PM,2024-01-13T14:00:00+01:00,13 Jan 2024 15:00,1\n", "submit_s=a,start_s=b,end_s=c,cores=d")
	f.Add(gzipped("submit_s\tduration_s\tcores\n0\t1\t1\n"), "")
	fuzzLog(f, CSV)
}

func FuzzSWF(f *testing.F) {
	f.Add(swfLog, "")
	fuzzLog(f, SWF)
}

func FuzzSacct(f *testing.F) {
	f.Add(sacctHeader+"\n"+sacctRows, "")
	f.Add("1|1700000000|90|1K|2147486648Mn|a[1-2]b[3,4]|\n", "JobID,Submit,ElapsedRaw,NCPUS,ReqMem,NodeList")
	f.Add("JobID;Submit;Elapsed;NCPUS\n1;31.01.2024 10:00;01:00;1\n", "")
	fuzzLog(f, Sacct)
}

func FuzzSeries(f *testing.F) {
	f.Add(twoCandidates, "direct", "", true)
	f.Add("MTU (CET/CEST);Price\n29.10.2023 02:00 - 29.10.2023 03:00;-1,5\n29.10.2023 02:00 - 29.10.2023 03:00;n/e\n", "", "ct/kWh", false)
	f.Add("time_s,EUR/MWh\n0,1\n3600,2\n", "", "", false)
	f.Add("Date,Time,EUR/MWh\n1/13/24,1:00 PM,1\n1/14/24,1:00 AM,1\n", "", "", false)
	f.Fuzz(func(t *testing.T, file, column, unit string, carbon bool) {
		options := SeriesOptions{Price, column, unit}
		if carbon {
			options.Quantity = Carbon
		}
		s, err := ReadSeries("f", strings.NewReader(file), options)
		if accepted(t, err) && (len(s.Times) != len(s.Values)+1 || !ascends(s.Times) || !between(s.Mean(), -1e13, 1e13)) {
			t.Fatalf("unsound series %+v", s)
		}
	})
}

func FuzzSWIM(f *testing.F) {
	f.Add("job0\t49\t49\t740\t2339\t627\njob1\t9\t0\t1e3\t0\t0\n")
	f.Fuzz(func(t *testing.T, file string) {
		jobs, err := ReadSWIM("f", strings.NewReader(file))
		unsound := func(j SWIMJob) bool {
			return !between(j.Submit, 0, maxSeconds) || min(j.Input, j.Shuffle, j.Output) < 0
		}
		if accepted(t, err) && (jobs[0].Submit != 0 || slices.ContainsFunc(jobs, unsound)) {
			t.Fatalf("unsound jobs %+v", jobs)
		}
	})
}

func FuzzCurves(f *testing.F) {
	f.Add("hour,load,watts\n0,0,70\n12,50%,100\n24,1,140\n")
	f.Fuzz(func(t *testing.T, file string) {
		power, err := ReadPowerCurve("f", strings.NewReader(file))
		if accepted(t, err) && (!ascends(power.Load) || power.Load[0] != 0 || slices.Max(power.Load) != 1 || !(slices.Min(power.Watts) >= 0)) {
			t.Fatalf("unsound curve %+v", power)
		}
		load, err := ReadLoadCurve("f", strings.NewReader(file))
		if accepted(t, err) && (!ascends(load.Hour) || len(load.Hour) < 2 || !(slices.Min(load.Load) >= 0)) {
			t.Fatalf("unsound curve %+v", load)
		}
	})
}

func FuzzAny(f *testing.F) {
	for _, file := range []string{swfLog, sacctHeader + "\n" + sacctRows, twoCandidates, "a\t1\t1\t1\t1\t1\n", "load,watts\n0,1\n1,2\n"} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		c, err := ReadAny("f", strings.NewReader(file), "")
		if accepted(t, err) && c.Log == nil && c.SWIM == nil && c.Power == nil && c.Load == nil && c.Series == nil {
			t.Fatal("read nothing")
		}
	})
}
