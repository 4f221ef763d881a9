package problem

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestPartsAndText(t *testing.T) {
	full := New("it is %q", "a; b").WithFix("write %d", 1).At(Place{Source: "vsphere.yaml", Line: 3}, "port")
	unplaced := New("it is closed").WithFix("open it; then retry")

	tests := map[string]struct {
		err                     error
		where, cause, fix, text string
	}{
		"every part": {
			err: full, where: "vsphere.yaml:3: port", cause: `it is "a; b"`, fix: "write 1",
			text: `vsphere.yaml:3: port: it is "a; b"; write 1`,
		},
		"a plain error keeps its semicolon": {err: errors.New("a; b"), cause: "a; b", text: "a; b"},
		"context in front": {
			err: fmt.Errorf("reading: %w", unplaced), cause: "reading: it is closed", fix: "open it; then retry",
			text: "reading: it is closed; open it; then retry",
		},
		"text behind": {
			err: fmt.Errorf("%w\nMore", unplaced), cause: "it is closed; open it; then retry\nMore",
			text: "it is closed; open it; then retry\nMore",
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := Of(test.err)

			got := [4]string{p.Where(), p.Cause, p.Fix, p.Error()}
			if want := [4]string{test.where, test.cause, test.fix, test.text}; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestAProblemMatchesWhatItWraps(t *testing.T) {
	for _, p := range []*Problem{New("reading: %w", io.EOF).WithFix("retry"), New("it ended").Wrapping(io.EOF)} {
		if !errors.Is(p, io.EOF) {
			t.Errorf("%q does not match io.EOF", p)
		}
	}
}

func TestListOf(t *testing.T) {
	two := List{New("a"), New("b")}

	for want, err := range []error{List(nil).Err(), io.EOF, fmt.Errorf("context: %w", two)} {
		if got := ListOf(err); len(got) != want {
			t.Errorf("%v has %d problems, want %d", err, len(got), want)
		}
	}
}
