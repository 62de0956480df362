package results

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/wattsweep/wattsweep/internal/plan"
)

// A Failure says why a run gave no result.
type Failure struct {
	ID     plan.RunID
	Reason string

	// Pairs are the COL=VALUE pairs that select the run. They are not stored,
	// since they depend on the plan, which may change.
	Pairs []string
}

// A batch of failures is a line of JSON for each, named as a part is.
const failuresSuffix = ".failures"

type failureLine struct {
	ID     string `json:"run_id"`
	Reason string `json:"reason"`
}

func encodeFailure(f Failure) ([]byte, error) {
	line, err := json.Marshal(failureLine{f.ID.String(), f.Reason})
	return append(line, '\n'), err
}

// readFailures verifies a batch, and returns it with the time it was written.
func readFailures(path string) ([]Failure, time.Time, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer closeRead(file)
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, time.Time{}, err
	}
	if hashBytes(text)+failuresSuffix != filepath.Base(path) {
		return nil, time.Time{}, damaged(path)
	}
	var failures []Failure
	for data := range bytes.Lines(text) {
		var line failureLine
		malformed := json.Unmarshal(data, &line)
		id, err := hex.DecodeString(line.ID)
		if malformed != nil || err != nil || len(id) != idSize {
			return nil, time.Time{}, damaged(path)
		}
		failures = append(failures, Failure{ID: plan.RunID(id), Reason: line.Reason})
	}
	return failures, info.ModTime(), nil
}

// listFailures fills in the failures of the runs that are missing, and returns
// the paths of damaged batches.
func (f *Folder) listFailures(ctx context.Context, s *survey, status *Status) (broken []string, err error) {
	paths, err := listStore(f.dir, failuresSuffix)
	if err != nil {
		return nil, err
	}
	type dated struct {
		Failure
		written time.Time
	}
	latest, failed := map[plan.RunID]dated{}, map[plan.RunID]bool{}
	byPlan := func(a, b Failure) int { return int(s.missing[a.ID] - s.missing[b.ID]) }
	var listed []Failure
	for _, path := range paths {
		failures, written, err := readFailures(path)
		if errors.Is(err, errDamaged) {
			broken = append(broken, path)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, failure := range failures {
			if _, ok := s.missing[failure.ID]; !ok {
				continue
			}
			failed[failure.ID] = true
			if known, ok := latest[failure.ID]; !ok || !written.Before(known.written) {
				latest[failure.ID] = dated{failure, written}
			}
		}
		// Keep only the first in plan order, since every run of millions may fail.
		listed = listed[:0]
		for _, failure := range latest {
			listed = append(listed, failure.Failure)
		}
		slices.SortFunc(listed, byPlan)
		for ; len(listed) > failuresListed; listed = listed[:len(listed)-1] {
			delete(latest, listed[len(listed)-1].ID)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for i, failure := range listed {
		row, seeds := int(s.missing[failure.ID]), f.Plan().Seeds
		listed[i].Pairs = s.pairs(f.Plan().Point(row/seeds.Count), seeds.At(row%seeds.Count))
	}
	status.Failed, status.Failures = len(failed), listed
	return broken, nil
}
