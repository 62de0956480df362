package plan

import "sync"

// Describer returns a function, safe for concurrent use, that gives the
// COL=VALUE pairs which tell a run from the plan's others.
func (p *Plan) Describer() func(point Point, seed int64) []string {
	keys := sync.OnceValue(func() map[string]string {
		keys := map[string]string{SampleColumn: SampleColumn}
		for _, column := range p.Varying() {
			keys[column.Name] = column.Key
		}
		return keys
	})
	return func(point Point, seed int64) []string {
		pairs := []string{ScenarioColumn + "=" + point.Block.Scenario}
		for column, value := range point.Values() {
			if key, ok := keys()[column]; ok {
				pairs = append(pairs, key+"="+Format(value))
			}
		}
		return append(pairs, SeedColumn+"="+Format(seed))
	}
}
