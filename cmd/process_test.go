package cmd_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A workshop runs a program as real processes, in a folder of its own.
type workshop struct {
	*testing.T
	program string
	dir     string
	env     []string
}

func newWorkshop(t *testing.T, program string) workshop {
	return workshop{T: t, program: program, dir: t.TempDir()}
}

// buildProgram runs go build, with more variables and arguments, and returns the program's path.
func buildProgram(t *testing.T, env []string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program.exe")
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-buildvcs=false", "-ldflags=-s", "-o", path}, args...)...)
	build.Env = append(os.Environ(), env...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", args, err, output)
	}
	return path
}

func (w workshop) with(env ...string) workshop {
	w.env = slices.Concat(w.env, env)
	return w
}

func (w workshop) using(program string) workshop {
	w.program = program
	return w
}

func (w workshop) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) write(name, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.check(os.WriteFile(w.path(name), []byte(text), 0o666))
}

func (w workshop) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(data)
}

// glob returns the names that match, relative to the workshop.
func (w workshop) glob(pattern string) []string {
	w.Helper()
	paths, err := filepath.Glob(w.path(pattern))
	w.check(err)
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, w.dir+string(filepath.Separator))
	}
	return paths
}

// A process is a run of the program. Its test kills it at the latest on ending.
type process struct {
	*exec.Cmd
	w      workshop
	output bytes.Buffer // of both streams
}

func (w workshop) command(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(w.Context(), w.program, args...), w: w}
	p.Dir, p.Env = w.dir, append(os.Environ(), w.env...)
	p.Stdout, p.Stderr = &p.output, &p.output
	return p
}

func (w workshop) start(args ...string) *process {
	w.Helper()
	p := w.command(args...)
	w.check(p.Start())
	return p
}

// ends waits for the process, which must exit with the status and say every
// phrase, and returns all that it said.
func (p *process) ends(status int, phrases ...string) string {
	p.w.Helper()
	_ = p.Wait() // the status tells
	output := p.output.String()
	if got := p.ProcessState.ExitCode(); got != status {
		p.w.Fatalf("%q ended with status %d, want %d:\n%s", p.Args[1:], got, status, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			p.w.Fatalf("%q does not say %q:\n%s", p.Args[1:], phrase, output)
		}
	}
	return output
}

// do runs the program, which must succeed.
func (w workshop) do(args ...string) string {
	w.Helper()
	return w.start(args...).ends(0)
}

// tables returns the checksum of each table in a results folder.
func (w workshop) tables(folder string) map[string]string {
	w.Helper()
	sums := map[string]string{}
	for _, name := range w.glob(folder + "/*.parquet") {
		sums[filepath.Base(name)] = fmt.Sprintf("%.8x", sha256.Sum256([]byte(w.read(name))))
	}
	return sums
}

// sameTables fails unless two results folders have the same tables, to the byte.
func (w workshop) sameTables(folder, reference string) {
	w.Helper()
	if got, want := w.tables(folder), w.tables(reference); len(want) == 0 || !maps.Equal(got, want) {
		w.Fatalf("%s has the tables %v, and %s has %v", folder, got, reference, want)
	}
}
