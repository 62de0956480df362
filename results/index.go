package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/wattsweep/wattsweep/internal/plan"
)

// An index locates every run in some verified parts. It is made anew for each
// use, so that damage done during a long sweep is still found.
type index struct {
	reader  *partReader
	parts   []part
	records []record
	find    map[plan.RunID]int32 // the first record of each run

	conflicts map[plan.RunID]int32 // a record that differs from its run's first
	damaged   []string             // paths
}

type part struct {
	path string
	*layout
}

// Stored verifies the parts and returns a function, safe for concurrent use,
// that reports whether they held a run. It sets damaged parts aside.
func (f *Folder) Stored(ctx context.Context) (func(plan.RunID) bool, error) {
	f.mu.Lock()
	unsaid := f.unsaid
	f.unsaid = nil
	f.mu.Unlock()
	for _, warning := range unsaid {
		f.warnf("%s", warning)
	}
	x, err := f.index(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.setAside(x.damaged); err != nil {
		return nil, err
	}
	find := x.find
	return func(id plan.RunID) bool {
		_, ok := find[id]
		return ok
	}, nil
}

func (f *Folder) index(ctx context.Context) (*index, error) {
	paths, err := listStore(f.dir, partSuffix)
	if err != nil {
		return nil, err
	}
	x := &index{reader: newPartReader(f.Plan()), conflicts: map[plan.RunID]int32{}}
	return x, x.add(ctx, paths)
}

func (x *index) add(ctx context.Context, paths []string) error {
	first := len(x.records)
	for _, path := range paths {
		l, records, err := x.reader.read(ctx, path, x.records)
		switch {
		case errors.Is(err, errDamaged):
			x.damaged = append(x.damaged, path)
		case errors.Is(err, fs.ErrNotExist): // another process has set it aside
		case err != nil:
			return err
		default:
			for r := len(x.records); r < len(records); r++ {
				records[r].part = int32(len(x.parts))
			}
			x.parts, x.records = append(x.parts, part{path, l}), records
		}
	}
	if x.find == nil {
		x.find = make(map[plan.RunID]int32, len(x.records))
	}
	for r := first; r < len(x.records); r++ {
		if r%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		id := x.records[r].id
		if known, ok := x.find[id]; !ok {
			x.find[id] = int32(r)
		} else if x.records[known].result != x.records[r].result {
			x.conflicts[id] = int32(r)
		}
	}
	return nil
}

// pollEvery is how many runs a loop handles between looks at its context.
const pollEvery = 1 << 14

// conflict describes a run that has two different results.
func (x *index) conflict(id plan.RunID, description string) error {
	a, b := x.parts[x.records[x.find[id]].part], x.parts[x.records[x.conflicts[id]].part]
	return fmt.Errorf("one run has two different results: %s, in %s (build %s) and in %s (build %s); "+
		"a policy is not deterministic, or changed and kept its revision: remove the part that you do not trust",
		description, a.path, a.build, b.path, b.build)
}
