//go:build integration

package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const browserSweep = `
model = "compute"
seeds = 3
params = { hosts = 10, poisson.jobs = 50, poisson.load = [0.2, 0.5] }
scenario = [
  { name = "=1+1", provision = "always_on" },
  { name = "<b>θ</b>", provision = "timeout" },
]
figure = [
  { name = "energy", title = '"><script>document.title = 1</script>', x = "poisson.load", y = "energy_kwh", by = "scenario" },
  { name = "wait", x = "scenario", y = "wait_mean_s", panel = "poisson.load" },
]

[[claim]]
says = "</h3><img src=x> A cluster draws power"
check = [{ metric = "energy_kwh", value = { min = 0 } }]
`

// The report forbids scripts, so a page around it does the looking, on a
// screen as narrow as a phone's.
const browserProbe = `<meta charset="utf-8"><output></output>
<iframe src="report.html" width="380" height="800" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector('output').textContent = JSON.stringify({
    Title: page.title,
    Sections: all('h2').map(e => e.innerText),
    Claims: all('.claim').map(e => e.querySelector('.verdict').innerText + ': ' + e.querySelector('h3').innerText),
    Scenarios: all('td:first-child').map(e => e.innerText),
    Decoded: all('img').filter(e => e.naturalWidth > 0 && e.clientHeight > 100).map(e => e.alt),
    Outside: all('script, [src]:not([src^=data]), [href]:not([href^=data])').filter(e => !e.hash || !page.querySelector(e.hash)).length,
    Styled: this.contentWindow.getComputedStyle(all('.holds')[0]).backgroundColor != 'rgba(0, 0, 0, 0)',
    Overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  })"></iframe>`

func TestReportInBrowser(t *testing.T) {
	work, alone := t.TempDir(), t.TempDir()
	sweep, out, probe := filepath.Join(work, "odd names.toml"), filepath.Join(work, "out"), filepath.Join(alone, "probe.html")
	for path, text := range map[string]string{sweep: browserSweep, probe: browserProbe} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"wattsweep", "run", sweep, "--out", out}, {"wattsweep", "report", out}} {
		var output bytes.Buffer
		if status := execute(t.Context(), args, &output, &output, nil); status != statusDone {
			t.Fatalf("%q ended with status %d:\n%s", args, status, &output)
		}
	}
	if err := os.Rename(filepath.Join(out, "report.html"), filepath.Join(alone, "report.html")); err != nil {
		t.Fatal(err)
	}

	type seen struct {
		Title                                string
		Sections, Claims, Scenarios, Decoded []string
		Outside                              int
		Styled, Overflows                    bool
	}
	var got seen
	if err := json.Unmarshal(browserOutput(t, probe), &got); err != nil {
		t.Fatal(err)
	}
	want := seen{
		Title:     "odd names: wattsweep report",
		Sections:  []string{"Claims", "Figures", "Summary", "Sweep", "Build"},
		Claims:    []string{"holds: </h3><img src=x> A cluster draws power"},
		Scenarios: []string{"=1+1", "=1+1", "<b>θ</b>", "<b>θ</b>"},
		Decoded:   []string{`"><script>document.title = 1</script>`, "Mean wait against scenario"},
		Styled:    true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the browser saw (-want +got):\n%s", diff)
	}
}

// browserOutput loads a page in headless Chromium, and returns the text of its
// output element.
func browserOutput(t *testing.T, page string) []byte {
	t.Helper()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
		"--allow-file-access-from-files", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var log bytes.Buffer
	browser := exec.CommandContext(ctx, "chromium", append(args, page)...)
	browser.Stderr, browser.WaitDelay = &log, 10*time.Second
	dom, err := browser.Output()
	output := regexp.MustCompile(`<output>(.+)</output>`).FindSubmatch(dom)
	if err != nil || output == nil {
		t.Fatalf("chromium: %v\n%s\n%s", err, dom, &log)
	}
	return []byte(html.UnescapeString(string(output[1])))
}
