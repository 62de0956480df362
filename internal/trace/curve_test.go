package trace

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wattsweep/wattsweep/internal/badinput"
)

func gzipped(s string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return packed.String()
}

// refused checks that err is bad input and says what it should.
func refused(t *testing.T, err error, want string) {
	t.Helper()
	if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input that says %q", err, want)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "load,watts\n0,70\n0.5,120.5\n1,1400\n"
	want := PowerCurve{[]float64{0, 0.5, 1}, []float64{70, 120.5, 1400}}
	for name, file := range map[string]string{
		"clean":          clean,
		"gzip":           gzipped(clean),
		"mark and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"German":         "sep=;\nLoad;Watts\n0;70\n0,5;120,5\n1;1.400\n",
		"French":         "load;watts\n0;70\n0,5;120,5\n1;1\u202f400\n",
		"thousands":      "load,watts\n0,70\n0.5,120.5\n1,\"1,400\"\n",
		"title and gaps": "Rack 4,,\n,,\nLOAD, Watts,\n0,70,\n\n,,\n# measured twice\n0.5 , 120.5,\n1,1400",
		"other columns":  "\twatts\tnote\tload\n0\t70\t\t0\n1\t120.5\t\"a\nb\"\t0.5\n2\t1400\t\t1\n",
		"blanks":         "load  watts\n0     70\n0.5   120.5\n1     1.4e3\n",
		"SPEC's order":   "load,watts\n100%,1400\n50 %,120.5\n0%,70\n",
		"joined":         "load,watts\n0,70\n\ufeffload,watts\n0.5,120.5\n1,1400\n",
		"comments":       "load,watts\n# a 5\" disk, and more\n\n#\n0,70\n# 0.2,99\n#old\n0.5,120.5\n1,1400\n#",
		"names with #":   "run,load,watts\n#1,0,70\n#2,0.5,120.5\n#3,1,1400\n",
		"one column":     "\"load,\"\"watts\"\"\"\n\"0,\"\"70\"\"\"\n\n\"0.5,120.5\"\n\"1,1400\"\n",
		"NumPy":          "# load,watts\n0,70\n0.5,120.5\n1,1400\n",
	} {
		got, err := ReadPowerCurve("f", strings.NewReader(file))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestBadTables(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{" \n", "f: the file is empty"},
		{"PK\x03\x04", "save the sheet as CSV"},
		{"{\n  \"jobs\": []\n}", "this is JSON"},
		{strings.Repeat("a,", maxColumns) + "load,watts\n", "f:1: the line has more than the limit of 2000 columns"},
		{"load,watts\n0,\x00", "f:2: this is binary data"},
		{gzipped("load,watts\n0,70\n1,140\n")[:20], "damaged or cut short"},
		{gzipped("load,watts\n" + strings.Repeat("1", maxLineBytes+1)), "f:2: the line is longer than the limit"},
		{"0,70\n1,140\n", `f:1: expected a header with the columns "load", "watts"`},
		{"load,power\n0,70\n", `f:1: the header lacks "watts"`},
		{"load,watts,Watts\n0,1,2\n", "two columns are called"},
		{"load,watts\n", "no rows"},
		{"load,watts\n0,70\n", "two rows or more"},
		{"load,watts\n0,70\n\n0,5,100\n", "f:4: the row has 3 cells and the table 2 columns; if numbers have decimal commas"},
		{"load,watts\n0,70\n1\n", "f:3: the row ends before"},
		{"load,watts\n0,70\n1,\"140\n", "f:3: a quotation mark"},
		{"load,watts\n0,70\n1,“140”\n", "typographic quotes"},
		{"load,watts\n# a\n0,70\n\n# b\n#DIV/0!,100\n1,140\n", `f:6: "load" is "#DIV/0!"`},
		{"load,watts\n0,70\n1,NaN\n", "not a finite number"},
		{"load,watts\n0,70\n1,0x10p0\n", "not a finite number"},
		{"load,watts\n0,-70\n1,140\n", "must be from 0 to"},
		{"load,watts\n0,70\n50,100\n", "if that is a percentage, write 0.5"},
		{"load;watts\n0;70\n1;1.400\n", "1.4 with a decimal point and 1400 with a decimal comma"},
		{"load,watts\n0,70\n1,\"1,400\"\n", "1400 with a decimal point and 1.4 with a decimal comma"},
		{"load;watts\n0;70,5\n1;140.5\n", "f:3: \"watts\" is \"140.5\", but other numbers have"},
		{"load,watts\n0,70\n0,71\n1,140\n", "f:3: load 0 is on line 2 too"},
		{"load,watts\n0,140\n1,70\n", "140 W when idle and only 70 W"},
		{"load,watts\n0.1,70\n1,140\n", "needs rows for 0"},
	} {
		_, err := ReadPowerCurve("f", strings.NewReader(c.file))
		refused(t, err, c.want)
	}
}

func TestTheLimitOnUnpackedSize(t *testing.T) {
	l := &limiter{file: text{name: "f"}, to: io.Discard, bytes: maxTextBytes - 2}
	if _, err := l.Write([]byte("1\n")); err != nil {
		t.Fatal(err)
	}
	_, err := l.Write([]byte("\n"))
	refused(t, err, "larger than the limit of 1 GiB")
}

func TestTheSearchForAHeaderIsBounded(t *testing.T) {
	for line, want := range map[string]int{"short": 100, strings.Repeat("a,", 20<<10): 3, strings.Repeat("a,", 100<<10): 2} {
		same(t, len(text{body: strings.Repeat(line+"\n", 101)}.head()), want)
	}
}

func TestLoadCurve(t *testing.T) {
	got, err := ReadLoadCurve("f", strings.NewReader("hour,load\n0,0.15\n3.5,1.5\n24,20%\n"))
	if diff := cmp.Diff(LoadCurve{[]float64{0, 3.5, 24}, []float64{0.15, 1.5, 0.2}}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	_, err = ReadLoadCurve("f", strings.NewReader("hour,load\n0,15\n24,50\n"))
	refused(t, err, "percentage")
}

func TestPresets(t *testing.T) {
	for _, name := range PowerPresets() {
		c, ok := PowerPreset(name)
		if !ok || len(c.Load) != len(c.Watts) || c.Watts[0] <= 0 || c.Watts[10] <= c.Watts[9] {
			t.Errorf("%s: %v", name, c)
		}
	}
	if _, ok := PowerPreset("none"); ok {
		t.Error("found an unknown preset")
	}
}

func TestSWIM(t *testing.T) {
	want := []SWIMJob{{0, 1, 2, 3, 2}, {40, 5e10, 0, 7, 1}, {40, 4, 5, 6, 3}}
	for _, separator := range []string{"\t", ",", ";", "  "} {
		file := strings.ReplaceAll("a 49 49 50000000000 0 7\nb 9 0 1 2 3\nc 49 0 4 5 6\n", " ", separator)
		got, err := ReadSWIM("f", strings.NewReader(file))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", separator, err, diff)
		}
	}
	for _, c := range []struct{ file, want string }{
		{"a\t1\t1\tx\t2\t3\nb\t1\t1\t1\t2\t3\n", `f:1: "input bytes" is "x"`},
		{"a\t1\t1\t1\t2\t3\nb\t1\t1\t1\n", "f:2: the row ends before"},
		{"a\t1\t1\t1\t2\n", "f:1: a SWIM log has the columns"},
		{"a\t1\t1\t1\t2\t3\t4\n", "more numbers"},
		{"a\t1\t1\t1.5\t2\t3\n", "whole number"},
		{"a\t1\t1\t1\t2\t3\nTotal\t1\t1\t1\t2\t3\n", "f:2: the last row is called \"Total\""},
		{"hello\n", "no SWIM log"},
	} {
		_, err := ReadSWIM("f", strings.NewReader(c.file))
		refused(t, err, c.want)
	}
}

func TestAFileOfUnknownKind(t *testing.T) {
	for file, want := range map[string]string{
		"time,EUR/MWh\n":                         "f:1: the file starts with \"time,EUR/MWh\", and is no job log",
		"Created,CPUs\n1,2\n":                    "map other names with trace.columns",
		"submit_s,cores\n1,2\n":                  `lacks "duration_s"`,
		"a\tNaN\t1\t1\t2\t3\nb\t1\t1\t1\t2\t3\n": `f:1: "submit second" is "NaN"`,
	} {
		_, err := ReadAny("f", strings.NewReader(file), "")
		refused(t, err, want)
	}
}
