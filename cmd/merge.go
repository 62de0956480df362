package cmd

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge DIR [OTHER...]",
		Short: "Rebuild the tables from the stored runs",
		Long: `Merge rebuilds the Parquet tables of DIR from its stored runs, after copying in
those of any OTHER results folders. It refuses a run with two different results.
If runs are missing, it writes the tables without them, names them and exits with 1.`,
		Example: `  wattsweep merge out/sweep
  wattsweep merge out/sweep from-laptop/sweep from-server/sweep`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) error {
			folder, err := a.open(args[0])
			if err != nil {
				return err
			}
			status, err := folder.Merge(command.Context(), args[1:]...)
			if err != nil {
				return err
			}
			a.printStatus(folder, status)
			if missing := status.Runs - status.Stored; missing > 0 {
				return fmt.Errorf("the tables lack %s", count(missing, "run"))
			}
			return nil
		},
	}
}
