package problem

import (
	"strings"
	"testing"
)

func TestFirstFew(t *testing.T) {
	for names, want := range map[string]string{
		"":              "none",
		"a":             "a",
		"a b c d e":     "a, b, c, d, e",
		"a b c d e f g": "a, b, c, d, e and 2 more",
	} {
		if got := FirstFew(strings.Fields(names)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
