//go:build linux || darwin

package results

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// withFileLimit runs do while no file can grow past size, as on a full disk.
func withFileLimit(t *testing.T, size int, do func() error) error {
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size), Max: old.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()
	return do()
}

func TestFullDisk(t *testing.T) {
	if os.Getenv(limitedVariable) == "" {
		runAlone(t)
		return
	}
	full := func(t *testing.T, size int, do func() error) {
		t.Helper()
		if err := withFileLimit(t, size, do); !errors.Is(err, syscall.EFBIG) {
			t.Fatalf("with room for %d bytes: got %v, want a failed write", size, err)
		}
	}
	whole := finished(t, 3)
	f := create(t, finished(t, 2).dir, testPlan(t, 3))
	before := snapshot(t, f.dir)
	full(t, 10, func() error {
		_, err := Create(f.dir, contents(testPlan(t, 4)))
		return err
	})
	full(t, 10, func() error {
		w := f.NewWriter()
		return errors.Join(w.Add(allRuns(f.Plan())[2]), w.Close())
	})
	full(t, 10, func() error {
		_, err := f.Merge(t.Context(), whole.dir)
		return err
	})
	equal(t, snapshot(t, f.dir), before)

	// Arrow takes a failure in the magic number, a page and the footer differently.
	f.add(allRuns(f.Plan())...)
	before = snapshot(t, f.dir)
	for size := len(read(t, whole.tablePath("runs"))) - 1; size >= 0; size -= min(37, max(1, size)) {
		full(t, size, func() error {
			_, err := f.Merge(t.Context())
			return err
		})
		equal(t, snapshot(t, f.dir), before)
	}
	f.mustMerge()
	equal(t, f.tables(), whole.tables())
}

const limitedVariable = "WATTSWEEP_TEST_LIMITED"

// runAlone runs a test in a process of its own, where a limit on the size of
// files cannot reach the log that go test keeps.
func runAlone(t *testing.T) {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), limitedVariable+"=1")
	output, _ := command.CombinedOutput()
	says(t, string(output), "--- PASS: "+t.Name())
}

func TestFilesAreAsOpenAsTheUmaskAllows(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	for path := range snapshot(t, finished(t, 1).dir) {
		info, err := os.Stat(path)
		must(t, err)
		equal(t, info.Mode().Perm(), 0o664)
	}
}

func TestAPipeIsNotWaitedFor(t *testing.T) {
	f := finished(t, 1)
	for _, path := range []string{f.tablePath("runs"), f.parts()[0]} {
		must(t, os.Remove(path))
		must(t, syscall.Mkfifo(path, 0o666))
		_, err := f.Status(t.Context())
		says(t, err, path, "not a regular file")
	}
}
