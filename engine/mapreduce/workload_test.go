package mapreduce_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/mapreduce"
)

func notesOf(t *testing.T, s setup) string {
	var notes []string
	if err := s.Check(s.policies(), func(note string) { notes = append(notes, note) }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(notes, "\n")
}

func TestTheCurveDrawsWhatItsParametersSay(t *testing.T) {
	s := paper("gba", "ea")
	s.RacksPerGroup = 2 // 1,200 map slots
	jobs := jobsOf(t, s)
	var tasks, seconds [2]float64
	single := 0.0
	for _, j := range jobs {
		for kind, times := range [][]engine.Time{j.Maps, j.Reduces} {
			mean := 60 * float64(kind+1)
			for _, time := range times {
				if time.Seconds() < mean/2 || time.Seconds() > 1.5*mean {
					t.Fatalf("a %s of %g s", mapreduce.Kind(kind), time.Seconds())
				}
				tasks[kind]++
				seconds[kind] += time.Seconds()
			}
		}
		if len(j.Maps) == 1 {
			single++
		}
	}
	const hoursAtFullLoad = 1.1375 + 1.225 + 2.4 + 1.25 + 0.45 + 2.4 + 1.2 // the curve's trapezoids
	near(t, "maps", tasks[0], hoursAtFullLoad*3600*1200/60, 0.02)
	near(t, "maps per job", tasks[0]/float64(len(jobs)), 20, 0.02)
	near(t, "jobs of one map", single/float64(len(jobs)), 1./20, 0.08)
	near(t, "reduces per map", tasks[1]/tasks[0], 0.235, 0.003)
	near(t, "map time", seconds[0]/tasks[0], 60, 0.002)
	near(t, "reduce time", seconds[1]/tasks[1], 120, 0.003)
}

func TestTheLoadFollowsItsCurveAndRepeats(t *testing.T) {
	s, curve := tiny(0), fill[*mapreduce.Curve]("curve")
	curve.Shape, curve.Scale, curve.MapsPerJob = file("hour,load\n1,0.4\n2,0.8\n3,0\n4,0\n"), 0.5, 1
	s.workload, s.MapSlots, s.ReduceSlots, s.SeriesStepS, s.Hours = curve, 1000, 1000, 3600, 5.5
	series := s.run(t).Series
	equal(t, "steps", float64(len(series)), 6)
	for hour, want := range []float64{0.2, 0.3, 0.2, 0, 0.2, 0.25} {
		near(t, "load", series[hour].Load, want, 0.03)
	}
	if notes := notesOf(t, s); !strings.Contains(notes, "repeats every 4 hours") || !strings.Contains(notes, "first load holds from hour 0") {
		t.Errorf("notes: %s", notes)
	}
}

func TestAShorterSpanSeesTheSameFirstJobs(t *testing.T) {
	s := paper("gba", "ea")
	s.RacksPerGroup, s.NodesPerRack = 1, 1
	day := jobsOf(t, s)
	s.Hours = 7
	want := slices.DeleteFunc(day, func(j mapreduce.Job) bool { return j.Submit > 7*engine.Hour })
	if diff := cmp.Diff(want, jobsOf(t, s)); diff != "" || len(want) == 0 {
		t.Errorf("%d jobs: %s", len(want), diff)
	}
	s.seed++
	if cmp.Equal(want[0], jobsOf(t, s)[0]) {
		t.Error("another seed gave the same job")
	}
}

func TestSWIMBytesBecomeTasks(t *testing.T) {
	s := paper("gba", "ea")
	s.workload = swimLog("" +
		"empty\t100\t100\t0\t0\t0\n" +
		"block\t110\t10\t64000000\t0\t5000000000\n" +
		"large\t400\t290\t96000000\t1000000000\t200000000\n")
	want := []mapreduce.Job{
		job(0, []float64{10}),
		job(10, []float64{10 + 50}),
		job(300, []float64{10 + 37.5, 10 + 37.5}, 10+60, 10+60),
	}
	if diff := cmp.Diff(want, jobsOf(t, s), cmp.Comparer(slices.Equal[[]engine.Time])); diff != "" {
		t.Error(diff)
	}

	s.Groups, s.RacksPerGroup, s.NodesPerRack, s.GroupDataTB = 1, 1, 1, 1
	whole := s.run(t)
	equal(t, "maps", float64(whole.Maps), 4)
	equal(t, "response", whole.ResponseMeanS, (10+60+2*47.5+2*70)/6)
	equal(t, "energy to the last submission", whole.EnergyKWh, kWh(5150*300+600*70))

	s.Hours = 0.05
	equal(t, "maps in three minutes", float64(s.run(t).Maps), 2)
	if s.Hours = 1; !strings.Contains(notesOf(t, s), "no job arrives in the rest") {
		t.Error("no note that the log is shorter than the span")
	}
}
