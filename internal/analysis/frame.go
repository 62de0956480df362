package analysis

import (
	"math"
	"slices"
)

// A frame lines up the rows of one side of a cell, by place, seed and member.
// It is reused from cell to cell.
type frame struct {
	store   *store
	members int
	runs    []span // by seed, then member

	places []int32       // those at which every stored run has a row
	line   map[int32]int // by place: which line of rows is its
	rows   []int32       // lines as long as runs; none for a missing run

	buffer  []float64 // the latest values
	sawNull bool      // among their rows
}

func (f *frame) align(s *store, cell []member, side func(member) point, fromSeed, toSeed int) {
	f.store, f.members, f.runs = s, len(cell), f.runs[:0]
	for seed := fromSeed; seed < toSeed; seed++ {
		for _, m := range cell {
			f.runs = append(f.runs, s.run(side(m), seed))
		}
	}
	f.places, f.rows = f.places[:0], f.rows[:0]
	if len(s.places.columns) == 0 {
		f.places = append(f.places, 0)
		for _, run := range f.runs {
			f.rows = append(f.rows, firstRow(run))
		}
		return
	}
	f.alignPlaces()
}

func firstRow(run span) int32 {
	if run.end == run.start {
		return none
	}
	return run.start
}

func (f *frame) alignPlaces() {
	var shortest span
	stored := 0
	for _, run := range f.runs {
		if run.stored {
			if stored++; stored == 1 || run.end-run.start < shortest.end-shortest.start {
				shortest = run
			}
		}
	}
	f.places = append(f.places, f.store.place[shortest.start:shortest.end]...)
	f.line = make(map[int32]int, len(f.places))
	for line, place := range f.places {
		f.line[place] = line
	}
	f.rows = slices.Repeat([]int32{none}, len(f.places)*len(f.runs))
	found := make([]int, len(f.places))
	for r, run := range f.runs {
		for row := run.start; row < run.end; row++ {
			if line, ok := f.line[f.store.place[row]]; ok {
				f.rows[line*len(f.runs)+r] = row
				found[line]++
			}
		}
	}
	f.places = slices.DeleteFunc(f.places, func(place int32) bool {
		partial := found[f.line[place]] < stored
		if partial {
			delete(f.line, place)
		}
		return partial
	})
}

// values returns a metric's value for each seed, which is its mean over the
// members: NaN if any lacks it, since the others alone are no fair sample. The
// next call overwrites them.
func (f *frame) values(place int32, metric int) []float64 {
	line, ok := f.line[place]
	f.buffer, f.sawNull = f.buffer[:0], false
	for start := 0; start < len(f.runs); start += f.members {
		sum := 0.0
		for r := start; r < start+f.members; r++ {
			if f.line != nil && !ok || f.rows[line*len(f.runs)+r] == none {
				sum = math.NaN()
				break
			}
			value := f.store.values[metric][f.rows[line*len(f.runs)+r]]
			sum, f.sawNull = sum+value, f.sawNull || !finite(value)
		}
		f.buffer = append(f.buffer, sum/float64(f.members))
	}
	return f.buffer
}
