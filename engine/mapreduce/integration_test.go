//go:build integration

package mapreduce_test

import (
	"os"
	"testing"
)

// day returns the means of three seeds of the paper's day.
func day(t *testing.T, allocate, activate string) (mean outcome) {
	const seeds = 3
	s := paper(allocate, activate)
	for s.seed = 1; s.seed <= seeds; s.seed++ {
		o := s.run(t)
		near(t, "maps", float64(o.Maps), 18.1e6, 0.005)
		mean.PowerMeanKW += o.PowerMeanKW / seeds
		mean.RacksOnMean += o.RacksOnMean / seeds
		mean.NodesActiveMean += o.NodesActiveMean / seeds
		mean.ResponseMeanS += o.ResponseMeanS / seeds
		mean.OffRackShare += o.OffRackShare / seeds
		mean.EnergyBoundKWh += o.EnergyBoundKWh / seeds
	}
	return mean
}

// The figures come from an independent implementation of the same rules.
func TestThePapersDayMeetsTheReferenceTable(t *testing.T) {
	// It gave 51-59% and 5-15%. A mean of three seeds has a standard error of up to a point.
	offRack := map[string][2]float64{"gba": {0.49, 0.61}, "lba": {0.03, 0.17}}
	var best outcome // of the paper's policies
	for _, c := range []struct {
		allocate, activate   string
		kW, racks, nodesBusy float64
	}{
		{"gba", "ea", 1706, 93.4, 1623}, {"gba", "fa_rba", 1531, 80.4, 1490},
		{"gba", "fa_lba", 1591, 91.5, 1496}, {"gba", "sierra", 1594, 92.2, 1496},
		{"lba", "ea", 1963, 106, 1870}, {"lba", "fa_rba", 1807, 97.0, 1734},
		{"lba", "fa_lba", 1848, 105, 1736}, {"lba", "sierra", 1851, 106, 1736},
	} {
		name, o := c.allocate+" with "+c.activate+": ", day(t, c.allocate, c.activate)
		near(t, name+"power", o.PowerMeanKW, c.kW, 0.02)
		near(t, name+"racks", o.RacksOnMean, c.racks, 0.04)
		near(t, name+"active nodes", o.NodesActiveMean, c.nodesBusy, 0.02)
		near(t, name+"response", o.ResponseMeanS, 71.5, 0.003)
		if want := offRack[c.allocate]; o.OffRackShare < want[0] || o.OffRackShare > want[1] {
			t.Errorf("%soff-rack share = %g, want %v", name, o.OffRackShare, want)
		}
		if c.allocate == "gba" && c.activate == "fa_rba" {
			best = o
		}
	}

	pack := day(t, "pack", "in_order")
	near(t, "pack's power", pack.PowerMeanKW, 1380, 0.02)
	near(t, "the bound", pack.EnergyBoundKWh/24, 1295, 0.02)
	near(t, "pack's response, beside GBA with FA-RBA,", pack.ResponseMeanS, best.ResponseMeanS, 0.01)
	if pack.PowerMeanKW > 0.92*best.PowerMeanKW {
		t.Errorf("pack draws %g kW, which is not 8%% under GBA with FA-RBA's %g kW", pack.PowerMeanKW, best.PowerMeanKW)
	}
}

// The totals were counted from the logs by other means, with blocks of 64 MiB.
func TestFacebooksDaysReplayWhole(t *testing.T) {
	for name, want := range map[string]struct{ jobs, maps, withoutReduces float64 }{
		"FB-2009_samples_24_times_1hr_0.tsv": {5_894, 406_005, 4_448},
		"FB-2010_samples_24_times_1hr_0.tsv": {24_442, 16_150_741, 8_324},
	} {
		text, err := os.ReadFile("../../../shared/data/swim/" + name)
		if err != nil {
			t.Fatal(err)
		}
		s := paper("gba", "fa_rba")
		s.workload, s.BlockMB, s.RecordJobs = swimLog(string(text)), 67.108864, true
		o, withoutReduces := s.run(t), 0.0
		for _, j := range o.Jobs {
			if j.Reduces == 0 {
				withoutReduces++
			}
		}
		equal(t, name+": jobs", float64(len(o.Jobs)), want.jobs)
		equal(t, name+": maps", float64(o.Maps), want.maps)
		equal(t, name+": jobs without reduces", withoutReduces, want.withoutReduces)
		checkJobs(t, jobsOf(t, s), o.Jobs)
	}
}
