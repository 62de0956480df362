package cmd

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wattsweep/wattsweep/internal/badinput"
	"github.com/wattsweep/wattsweep/sweeps"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a sweep to start from",
		Long: `Init writes NAME.toml, or sweep.toml, and never overwrites a file. If NAME is a
shipped sweep, the file is a copy of it; otherwise it is a small example.

Shipped sweeps: ` + strings.Join(sweeps.Shipped(), ", "),
		Example: `  wattsweep init
  wattsweep init stolf`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSweeps,
		RunE: func(_ *cobra.Command, args []string) error {
			name := "sweep"
			if len(args) > 0 {
				name = strings.TrimSuffix(args[0], ".toml")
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
