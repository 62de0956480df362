package cmd

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wattsweep/wattsweep/plots"
	"github.com/wattsweep/wattsweep/results"
	"github.com/wattsweep/wattsweep/sweeps"
)

func (a *app) reproduceCommand() *cobra.Command {
	var (
		out       string
		overrides sweeps.Overrides
		options   sweeps.Options
	)
	command := &cobra.Command{
		Use:   "reproduce",
		Short: "Run both papers' experiments, draw their figures and check their claims",
		Long: `Reproduce runs the shipped sweeps stolf and kim-cho at full size into DIR/stolf
and DIR/kim-cho, draws their ten figures, and says which of the papers' claims
hold. Like run, it goes on from what is stored.`,
		Example: `  wattsweep reproduce
  wattsweep reproduce --seeds 1 --out quick`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.reproduce(command.Context(), out, overrides, options)
		},
	}
	command.Flags().StringVar(&out, "out", "out", "keep the two results folders in `DIR`")
	addSeedsFlag(command, &overrides.Seeds)
	addWorkersFlag(command, &options.Workers)
	return command
}

// reproduce keeps the verdicts for last, so that they stay on the screen.
func (a *app) reproduce(ctx context.Context, out string, overrides sweeps.Overrides, options sweeps.Options) error {
	var folders []*results.Folder
	for _, name := range []string{"stolf", "kim-cho"} {
		sweep, err := a.load(ctx, sweeps.ShippedPrefix+name, overrides)
		if err != nil {
			return err
		}
		folder, err := a.runSweep(ctx, sweep, filepath.Join(out, name), options)
		if err != nil {
			return err
		}
		if err := a.drawFigures(ctx, folder, plots.Options{}); err != nil {
			return err
		}
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		if err := a.printVerdicts(ctx, folder); err != nil {
			return err
		}
	}
	return nil
}
