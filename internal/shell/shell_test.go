package shell

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestAShellGetsTheWordsBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	words := []string{"plain", "", "two words", "it's", `"quoted"`, "$HOME", "`id`", "a;b", "*", "~", "é", "line\nbreak", `back\slash`, "#", "k=[1,2]"}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", Join(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestPlainWordsStayBare(t *testing.T) {
	const want = "wattsweep run out/a-b --only seed=1"
	if got := Join(strings.Fields(want)...); got != want {
		t.Errorf("got %s", got)
	}
}
