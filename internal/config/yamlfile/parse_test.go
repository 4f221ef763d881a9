package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

// excessiveFile is a file that is over a limit, and a part of the error that it must give.
type excessiveFile struct{ name, text, want string }

func excessiveFiles() []excessiveFile {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}

	longAlias := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]"
	padding := "pad: [" + strings.Repeat("1,", MaxSize/2-1000) + "]\n"

	return []excessiveFile{
		{"too large", strings.Repeat("#", MaxSize+1), "larger than 4 MiB"},
		{"65 levels", nestedLists(65), "beyond 64 levels"},
		{"all depth", strings.Repeat("[", MaxSize), "beyond 64 levels"},
		{"all indent", strings.Repeat("- ", MaxSize/2), "beyond 64 levels"},
		{"alias bomb", bomb, "aliases expand to too much"},
		{"long alias", longAlias, "aliases expand to too much"},
		{"alias cycle", "a: &a [*a]", "aliases expand to too much"},
		{"padded bomb", padding + bomb, "too many values"},
	}
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func readAndParse(text string) error {
	data, err := ReadFrom(strings.NewReader(text), "file", MaxSize)
	if err != nil {
		return err
	}

	_, err = Parse("file", data)

	return err
}

func TestFilesOverALimitAreRefused(t *testing.T) {
	for _, file := range excessiveFiles() {
		t.Run(file.name, func(t *testing.T) {
			err := readAndParse(file.text)
			if err == nil || !strings.Contains(err.Error(), file.want) {
				t.Errorf("got %v, want %q", err, file.want)
			}
		})
	}
}

func TestFilesAtALimitAreRead(t *testing.T) {
	for name, text := range map[string]string{
		"64 levels":    nestedLists(64),
		"long comment": strings.Repeat("#", MaxSize),
		"long value":   "a: '" + strings.Repeat("x ", MaxSize/2-4) + "'",
	} {
		if err := readAndParse(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckLimits(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"within the limits", "a: &a x\nb: *a", "<nil>"},
		{"an error of syntax", "a: [", "<nil>"},
		{"two aliases", "a: &a x\nb: [*a, *a]", "line 2: aliases expand to too much data here; write the values out"},
		{"many values", "[" + strings.Repeat("1,", maxValues) + "]", "it has too many values; make it smaller"},
	} {
		got := fmt.Sprint(CheckLimits(tc.text, 100))
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	for _, file := range excessiveFiles() {
		b.Run(file.name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				if readAndParse(file.text) == nil {
					b.Fatal("it was accepted")
				}
			}
		})
	}
}
