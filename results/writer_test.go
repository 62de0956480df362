package results

import (
	"math"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
)

// await polls until done says so. The limit is for a hang, not for speed.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// The clock is synctest's, so this times the writer and not the machine.
func TestALoneRunIsStoredWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := create(t, t.TempDir(), testPlan(t, 2))
		w := f.NewWriter()
		for i, run := range allRuns(f.Plan())[:2] {
			must(t, w.Add(run))
			time.Sleep(time.Second)
			equal(t, f.mustStatus().Stored, i+1)
		}
		must(t, w.Close())
		must(t, w.Close())
		equal(t, len(f.parts()), 2)
		says(t, w.Add(allRuns(f.Plan())[2]), "closed")
	})
}

func TestASteadyStreamDoesNotPutOffTheWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := create(t, t.TempDir(), testPlan(t, 30))
		w := f.NewWriter()
		for i, run := range allRuns(f.Plan())[:30] {
			must(t, w.Add(run))
			time.Sleep(110 * time.Millisecond)
			if waiting := i + 1 - f.mustStatus().Stored; waiting > 9 {
				t.Fatalf("%d runs wait, so the first has for over a second", waiting)
			}
		}
		must(t, w.Close())
	})
}

func TestAFailedWriteComesBack(t *testing.T) {
	t.Parallel()
	f := create(t, t.TempDir(), testPlan(t, 1))
	must(t, os.RemoveAll(f.path(partsDir)))
	w, run := f.NewWriter(), allRuns(f.Plan())[0]
	await(t, "the error", func() bool { return w.Add(run) != nil })
	must(t, os.Mkdir(f.path(partsDir), 0o777))
	says(t, w.Fail(Failure{}), "cannot write", partsDir)
	says(t, w.Close(), "cannot write", partsDir)
}

func TestAFullBatchIsWrittenAtOnce(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 1))
	w, run := f.NewWriter(), allRuns(f.Plan())[0]
	run.Tables = map[string][]float64{"jobs": make([]float64, batchSize/valueSize)}
	must(t, w.Add(run))
	equal(t, len(f.parts()), 1)
	must(t, w.Close())
}

func TestWorkersShareAWriter(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 100))
	w := f.NewWriter()
	var group errgroup.Group
	for _, run := range allRuns(f.Plan()) {
		group.Go(func() error { return w.Add(run) })
	}
	must(t, group.Wait())
	must(t, w.Close())
	f.mustMerge()
	equal(t, f.tables(), finished(t, 100).tables())
}

func TestRunsThatDoNotFitAreRefused(t *testing.T) {
	f := create(t, t.TempDir(), testPlan(t, 1))
	w := f.NewWriter()
	says(t, w.Add(Run{}), "0 values do not fit the 2 outputs of runs")
	says(t, w.Add(Run{Metrics: []float64{1, 2, 3, 4}}), "4 values")
	says(t, w.Add(Run{Metrics: []float64{1, 2.5}}), "boots is 2.5")
	says(t, w.Add(Run{Metrics: []float64{1, math.Inf(1)}}), "boots is +Inf")
	says(t, w.Add(Run{Metrics: []float64{1, 2}, Tables: map[string][]float64{"series": {1, 2, 3}}}), "outputs of series")
	says(t, w.Add(Run{Metrics: []float64{1, 2}, Tables: map[string][]float64{"racks": {1}}}), "no detail table racks")
	must(t, w.Close())
	equal(t, f.parts(), nil)
}
