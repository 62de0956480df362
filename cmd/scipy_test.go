//go:build integration

package cmd

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestStatisticsAgainstSciPy has SciPy work out, from the Parquet tables, what
// summary and claims print.
func TestStatisticsAgainstSciPy(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/scipy",
		Setup: func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS("testdata/scipy")) },
	})
}
