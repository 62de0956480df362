package engine

import (
	"io"
	"math"
	"sync"
	"testing"
)

func TestRandIsSplitMix64(t *testing.T) {
	// The reference implementation's first outputs for this state.
	r := Rand{1234567}
	for _, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := r.Uint64(); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	}
}

func TestStreamsDependOnSeedAndPurpose(t *testing.T) {
	first := func(seed int64, purpose string) uint64 { return NewRand(seed, purpose).Uint64() }
	if a := first(1, "arrival"); a != first(1, "arrival") || a == first(2, "arrival") || a == first(1, "duration") {
		t.Error("a stream must follow from its seed and its purpose, and from nothing else")
	}
}

func TestDistributionsHaveTheirMoments(t *testing.T) {
	r := NewRand(1, "test")
	for name, d := range map[string]struct {
		draw           func() float64
		mean, variance float64
	}{
		"uniform":     {func() float64 { return r.Uniform(2, 8) }, 5, 3},
		"exponential": {func() float64 { return r.Exponential(3) }, 3, 9},
		"die":         {func() float64 { return float64(r.IntN(6)) }, 2.5, 35. / 12},
	} {
		const n = 200_000
		var sum, squares float64
		for range n {
			x := d.draw()
			sum, squares = sum+x, squares+(x-d.mean)*(x-d.mean)
		}
		if math.Abs(sum/n/d.mean-1) > 0.015 || math.Abs(squares/n/d.variance-1) > 0.04 {
			t.Errorf("%s: mean %v and variance %v, want %v and %v", name, sum/n, squares/n, d.mean, d.variance)
		}
	}
}

func TestMathAgreesWithTheStandardLibrary(t *testing.T) {
	check := func(name string, x, got, want, tolerance float64) {
		t.Helper()
		if got != want && !(math.Abs(got-want) <= tolerance*math.Abs(want)) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
		}
	}
	r := NewRand(1, "test")
	for range 50_000 {
		x, y, near := r.Uniform(-700, 700), r.Uniform(-3, 3), r.Uniform(0.5, 2)
		check("Exp", x, Exp(x), math.Exp(x), 1e-15)
		check("Log", x, Log(math.Exp(x)), math.Log(math.Exp(x)), 1e-15)
		check("Log", near, Log(near), math.Log(near), 1e-15)
		check("Pow", x, Pow(math.Abs(x), y), math.Pow(math.Abs(x), y), 2e-14)
	}
	for _, power := range []int{-1074, -1023, -1022, 1023} {
		check("Log", math.Ldexp(1, power), Log(math.Ldexp(1, power)), float64(power)*math.Ln2, 1e-15)
	}
	for _, x := range []float64{0, 1, -1, 800, -800, math.Inf(1), math.Inf(-1), math.NaN()} {
		check("Exp", x, Exp(x), math.Exp(x), 1e-15)
		check("Log", x, Log(x), math.Log(x), 1e-15)
		check("Pow", x, Pow(0, x), math.Pow(0, x), 0)
	}
}

func TestSecondsRoundsToTheNearestMicrosecond(t *testing.T) {
	for s, want := range map[float64]Time{903.093: 903_093_000, 0.0000004: 0, 0.0000006: 1, -1.5: -1_500_000} {
		if got := Seconds(s); got != want {
			t.Errorf("Seconds(%v) = %d, want %d", s, got, want)
		}
	}
}

func TestAFileIsParsedOnceForEachOption(t *testing.T) {
	file := NewFile("log", []byte("text"))
	var calls [2]int
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			data, err := Parse(file, i%2, func(r io.Reader) ([]byte, error) {
				calls[i%2]++
				return io.ReadAll(r)
			})
			if err != nil || string(data) != "text" {
				t.Errorf("got %q, %v", data, err)
			}
		})
	}
	if group.Wait(); calls != [2]int{1, 1} {
		t.Errorf("parsed %v times", calls)
	}
	if _, err := Parse(Preset("paper"), nil, io.ReadAll); err == nil {
		t.Error("a preset has no content to parse")
	}
}
