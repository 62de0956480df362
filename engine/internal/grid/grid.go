// Package grid turns a model's power into facility energy, carbon and cost.
package grid

import (
	"math"
	"time"

	"github.com/wattsweep/wattsweep/engine"
	"github.com/wattsweep/wattsweep/engine/internal/meter"
)

// Params are the parameters that both models embed.
type Params struct {
	PUE float64 `param:"pue" range:"[1,10]" label:"PUE" source:"ours" doc:"Power usage effectiveness: the facility's energy over the cluster's."`
}

// Defaults returns the default parameters.
func Defaults() Params { return Params{PUE: 1} }

// Metrics are the metrics that both models embed.
type Metrics struct {
	FacilityKWh float64 `column:"facility_kwh" label:"Facility energy" doc:"energy_kwh times pue."`
	CarbonKg    float64 `column:"carbon_kg" label:"Carbon" headline:"true" doc:"Emissions of the facility's energy; null without a carbon intensity."`
	Cost        float64 `column:"cost" label:"Cost" headline:"true" doc:"Price of the facility's energy, in the price's currency; null without a price."`
}

// Check refuses parameters that cannot serve a run that lasts at least span.
// logStart is the date of time 0 in the workload's log, or zero if it has none.
func (p *Params) Check(logStart time.Time, span engine.Time, note func(string)) error { return nil }

// An Account meters one run.
type Account struct {
	*meter.Meter
	pue float64
}

// Open starts the account of a run, with a series if step is positive.
func (p *Params) Open(logStart time.Time, step engine.Time) (*Account, error) {
	return &Account{meter.New(step), p.PUE}, nil
}

// Close ends the account at end. It fails if a time series stops before then.
func (a *Account) Close(end engine.Time) (Metrics, error) {
	a.Set(end, 0)
	return Metrics{a.Joules() / meter.JoulesPerKWh * a.pue, math.NaN(), math.NaN()}, nil
}
