package cmd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wattsweep/wattsweep/cmd/internal/starter"
	"github.com/wattsweep/wattsweep/internal/badinput"
	"github.com/wattsweep/wattsweep/sweeps"
)

func (a *app) initCommand() *cobra.Command {
	var from, columns string
	command := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a sweep to start from",
		Long: `Init writes NAME.toml, or sweep.toml, and never overwrites a file. If NAME is a
shipped sweep, the file is a copy of it; otherwise it is a small example.

With --from, it writes a sweep that replays a job log on a cluster sized from it:
always on against a range of idle timeouts and square-root staffing, with figures
of the trade-off. Its comments say what to correct: hosts, watts and boot time.

Shipped sweeps: ` + strings.Join(sweeps.Shipped(), ", "),
		Example: `  wattsweep init
  wattsweep init stolf
  wattsweep init --from jobs.txt
  wattsweep init mine --from no-header.txt --columns 'JobID|Submit|Start|End|NCPUS'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSweeps,
		RunE: func(command *cobra.Command, args []string) error {
			name := "sweep"
			if len(args) > 0 {
				name = strings.TrimSuffix(args[0], ".toml")
			}
			if command.Flags().Changed("from") {
				return a.initFrom(name+".toml", from, columns)
			} else if columns != "" {
				return badinput.Errorf("--columns describes a log; name that with --from")
			}
			text, shipped := sweeps.ShippedText(name)
			if !shipped {
				text, _ = sweeps.ShippedText("example")
				if nearest, ok := badinput.Nearest(name, sweeps.Shipped()); ok {
					a.warn("note: %s is no shipped sweep, so it starts from the small example; did you mean %q?", name, nearest)
				}
			}
			return a.writeSweep(name+".toml", text)
		},
	}
	command.Flags().StringVar(&from, "from", "", "replay the job log or SWIM log in `FILE`")
	addColumnsFlag(command, &columns)
	return command
}

// initFrom writes the sweep for a log.
func (a *app) initFrom(sweep, log, columns string) error {
	if info, err := os.Stat(log); log == "" || err == nil && !info.Mode().IsRegular() {
		return badinput.Errorf("--from needs a plain file, which the sweep can read again, and %q is none", log)
	}
	contents, err := readData(log, columns)
	if err != nil {
		return err
	}
	var text []byte
	var notes []string
	switch path := pathFrom(filepath.Dir(sweep), log); {
	case contents.Log != nil:
		text, notes, err = starter.ForLog(contents.Log, path, columns)
	case contents.SWIM != nil:
		text, err = starter.ForSWIM(contents.SWIM, path)
	default:
		return badinput.Errorf("%s is a curve or a time series, not a job log; to see which key takes it: %s", log, a.commandLine("inspect", log))
	}
	if err != nil {
		return err
	}
	for _, note := range notes {
		a.warn("note: %s: %s", log, note)
	}
	a.warn("note: correct the hosts, watts and boot time in %s, as its comments say; until then its kWh are not your cluster's", sweep)
	return a.writeSweep(sweep, text)
}

// pathFrom returns how a sweep in dir names a file that the user named from here.
func pathFrom(dir, file string) string {
	if dir != "." && !filepath.IsAbs(file) {
		if relative, err := filepath.Rel(dir, file); err == nil {
			file = relative
		} else if absolute, err := filepath.Abs(file); err == nil {
			file = absolute
		}
	}
	return filepath.ToSlash(file)
}

func (a *app) writeSweep(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return badinput.Errorf("%s exists already; give init another NAME, or move the file", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	a.printf("%s\n", path)
	a.warn("next: %s", a.commandLine("run", path))
	return nil
}
