package trace

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Quantity is what a series measures. It is the first word of its sweep keys.
type Quantity string

// The quantities.
const (
	Carbon Quantity = "carbon"
	Price  Quantity = "price"
)

func (q Quantity) noun() string {
	if q == Carbon {
		return "carbon intensity"
	}
	return "price"
}

func (q Quantity) exampleUnits() string {
	if q == Carbon {
		return `"g/kWh", "kg/kWh", "kg/MWh", "t/MWh" or "lb/MWh"`
	}
	return `"EUR/MWh", "USD/kWh" or "ct/kWh"`
}

var (
	// A spreadsheet that cannot save the subscript of CO₂ writes a question mark.
	carbonDioxide = regexp.MustCompile(`co[2₂?][-_ ]?(eq|e\b)?`)
	energyUnit    = regexp.MustCompile(`(per)?([km])wh`)
	carbonHeader  = regexp.MustCompile(`co[2₂?]|intensity|emission|moer|^carbon$`)
	priceHeader   = regexp.MustCompile(`price|cost|tariff|preis|prix|lmp|[€$£¢]|\b(eur|usd|gbp)\b`)
)

// quantityOf returns what a header seems to name, or "".
func quantityOf(header string) Quantity {
	header = strings.ToLower(strings.ReplaceAll(header, "_", " "))
	_, isIntensity := Carbon.perKWh(header)
	switch {
	case priceHeader.MatchString(header):
		return Price
	case isIntensity || carbonHeader.MatchString(header):
		return Carbon
	}
	return ""
}

// perKWh returns how many of the unit that s names make one gram, or one of the
// currency, per kWh.
func (q Quantity) perKWh(s string) (float64, bool) {
	s = carbonDioxide.ReplaceAllString(strings.ToLower(strings.ReplaceAll(s, "_", " ")), " ")
	energy := energyUnit.FindStringSubmatch(s)
	if energy == nil {
		return 0, false
	}
	kWh := 1.0
	if energy[2] == "m" {
		kWh = 1000
	}
	words := strings.FieldsFunc(energyUnit.ReplaceAllString(s, " "), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(spellings ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(spellings, word) })
	}
	switch {
	case q == Price && (strings.Contains(s, "¢") || has("c", "ct", "cts", "cent", "cents", "eurocent", "eurocents", "p", "pence", "öre", "øre", "ore", "rp", "snt")):
		return kWh * 100, true
	case q == Price, has("g", "gram", "grams"):
		return kWh, true
	case has("kg"):
		return kWh / 1e3, true
	case has("t", "tonne", "tonnes"):
		return kWh / 1e6, true
	case has("lb", "lbs"):
		return kWh / 453.59237, true
	}
	return 0, false
}

// unit returns perKWh for a column, from its header or from the user.
func (t *seriesTable) unit(column int, options SeriesOptions) (float64, error) {
	q, header := options.Quantity, t.header[column]
	stated, isStated := q.perKWh(header)
	given, isGiven := q.perKWh(options.Unit)
	switch other := quantityOf(header); {
	case other != "" && other != q:
		return 0, t.errorf(t.headerLine, "%s is a %s, not a %s; set %s_file or %s_column to another", quote(header), other.noun(), q.noun(), q, q)
	case options.Unit != "" && !isGiven:
		return 0, t.errorf(0, "%s_unit is %s; write it as %s", q, quote(options.Unit), q.exampleUnits())
	case isStated && isGiven && stated != given:
		return 0, t.errorf(t.headerLine, "%s_unit is %s, but the header says %s; remove the key or mend the header", q, quote(options.Unit), quote(header))
	case isStated:
		return stated, nil
	case isGiven:
		return given, nil
	}
	return 0, t.errorf(t.headerLine, "the header %s gives no unit; set %s_unit to %s", quote(header), q, q.exampleUnits())
}
