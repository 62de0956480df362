package cmd

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/compute"
	"github.com/wattsweep/wattsweep/results"
)

// A countedWorkload counts how often its file is parsed.
type countedWorkload struct {
	File   engine.File `param:"file" doc:"Any file."`
	parses *atomic.Int64
}

func (w *countedWorkload) Jobs(*compute.Site) ([]compute.Job, error) {
	return engine.Parse(w.File, nil, func(io.Reader) ([]compute.Job, error) {
		w.parses.Add(1)
		return []compute.Job{{Duration: engine.Second, Resources: compute.Resources{Millicores: 1}}}, nil
	})
}

func TestAFileIsParsedOncePerSweep(t *testing.T) {
	var parses atomic.Int64
	d := newDesk(t, map[string]string{"log": "text"})
	d.extra = []engine.Policy{{Name: "counted", Doc: "Counts.", Revision: 1, New: func() any { return &countedWorkload{parses: &parses} }}}
	d.run(statusDone, `model = "compute"
seeds = 3
params = { workload = "counted", hosts = [1, 2, 3] }
scenario = [{ name = "a", counted.file = "log" }, { name = "b", counted.file = "./log", boot_s = 1 }]`)
	if runs := len(d.column("runs", "seed").Numbers); runs != 18 || parses.Load() != 1 {
		t.Errorf("%d runs parsed the file %d times, want 18 and 1", runs, parses.Load())
	}
}

func TestOnlyTheCopyOfALogHoldsItsNames(t *testing.T) {
	const private = "zebulon"
	d := newDesk(t, map[string]string{"jobs.txt": strings.ReplaceAll(`JobID|User|Account|JobName|Submit|Start|End|NCPUS|NodeList
1|@|@|@|2024-03-01T00:00:00|2024-03-01T00:00:00|2024-03-01T01:00:00|8|@1
2|@|@|@|2024-03-01T01:00:00|None|2024-03-01T02:00:00|1|None assigned
3|@|@|@|2024-03-01T05:00:00|2024-03-01T05:00:00|2024-03-01T06:00:00|4|@2
`, "@", private)})
	d.ends(statusDone, "init", d.path("sweep"), "--from", d.path("jobs.txt"))
	d.ends(statusDone, "run", d.path("sweep.toml"), "--out", d.path("out"), "--seeds", "2", "--set", "record_jobs=true", "--set", "series_step_s=3600")
	d.ends(statusDone, "report", d.path("out"))

	var holders []string
	d.check(filepath.WalkDir(d.dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), private) {
			holders = append(holders, filepath.ToSlash(path[len(d.dir):]))
		}
		return err
	}))
	folder, err := results.Open(d.path("out"))
	d.check(err)
	for _, table := range folder.Plan().Tables { // Parquet is compressed
		for _, column := range table.Columns {
			if strings.Contains(strings.Join(d.column(table.Name, column.Name).Strings, " "), private) {
				holders = append(holders, table.Name+"."+column.Name)
			}
		}
	}
	if got := strings.Join(holders, " "); got != "/jobs.txt /out/inputs/jobs.txt" {
		t.Errorf("the name is in %s", got)
	}
}

// randomLog returns a log whose jobs pay no heed to the machine that it shows.
func randomLog(random *rand.Rand) string {
	upTo := func(digits int) int { return 1 + random.IntN(1<<random.IntN(digits*10/3)) }
	format, fraction := random.IntN(5), []float64{1, 0.37}[random.IntN(2)]
	text := []string{
		"submit_s,duration_s,cores,memory_mb\n", "; A log\n", fmt.Sprintf("; MaxNodes: %d\n; MaxProcs: %d\n", upTo(2), upTo(4)),
		"JobID|Submit|Start|Elapsed|NCPUS|NNodes|ReqMem|NodeList\n", "JobID|Submit|Start|Elapsed|NCPUS|NNodes|ReqMem|JobName\n",
	}[format]
	for id := range 1 + random.IntN(6) {
		submit, cores, memory, nodes := upTo(4), upTo(6), upTo(10)-1, upTo(2)
		switch format {
		case 0:
			text += fmt.Sprintf("%d,%d,%v,%v\n", submit, upTo(4), float64(cores)*fraction, float64(memory)*fraction)
		case 1, 2:
			text += fmt.Sprintf("%d %d %d %d %d -1 -1 -1 -1 %d 1 1 1 -1 -1 -1 -1 -1\n", id, submit, upTo(2)-2, upTo(4), cores, memory/100)
		default:
			text += fmt.Sprintf("%d|%d|%d|30:00|%d|%d|%dM|n[1-%d]\n", id, 1700000000+submit, 1700000000+submit+upTo(4), cores, nodes, memory, nodes)
		}
	}
	return text
}

func TestInitSizesAClusterThatRunsEveryJob(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), newDesk(t, nil)
	for i := range 150 {
		log, name := randomLog(random), d.path(fmt.Sprint(i))
		d.write("log", log)
		d.ends(statusDone, "init", name, "--from", d.path("log"))
		var messages strings.Builder
		if execute(t.Context(), []string{"wattsweep", "plan", name + ".toml"}, io.Discard, &messages, nil) != statusDone {
			t.Fatalf("%s\n%s", log, &messages)
		}
	}
}
