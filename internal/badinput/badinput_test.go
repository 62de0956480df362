package badinput

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestTheMarkSurvivesWrappingAndKeepsTheCause(t *testing.T) {
	err := errors.Join(errors.New("other"), fmt.Errorf("outer: %w", Errorf("a.toml: %w", fs.ErrNotExist)))
	if !Is(err) || !errors.Is(err, fs.ErrNotExist) || Is(fs.ErrNotExist) {
		t.Errorf("%v is not marked as it should be", err)
	}
}

func TestSuggest(t *testing.T) {
	valid := []string{"hosts", "boot_s", "poisson.load", "lastload"}
	for word, want := range map[string]string{
		"hots":  `did you mean "hosts"?`,
		"HOSTS": `did you mean "hosts"?`,
		"boot":  `did you mean "boot_s"?`,
		"load":  `did you mean "poisson.load"?`,
		"x":     "choose from hosts, boot_s, poisson.load, lastload",
		"":      "choose from hosts, boot_s, poisson.load, lastload",
	} {
		if got := Suggest(word, valid); got != want {
			t.Errorf("%q: got %s, want %s", word, got, want)
		}
	}
}
