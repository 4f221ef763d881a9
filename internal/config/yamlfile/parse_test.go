package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

func hostile() map[string][2]string {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return map[string][2]string{
		"too large":   {strings.Repeat("#", MaxSize+1), "larger than 4 MiB"},
		"65 levels":   {strings.Repeat("[", 65) + strings.Repeat("]", 65), "beyond 64 levels"},
		"all depth":   {strings.Repeat("[", MaxSize), "beyond 64 levels"},
		"all indent":  {strings.Repeat("- ", MaxSize/2), "beyond 64 levels"},
		"alias bomb":  {bomb, "aliases expand to too much"},
		"long alias":  {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]", "aliases expand to too much"},
		"alias cycle": {"a: &a [*a]", "aliases expand to too much"},
		"padded bomb": {"pad: [" + strings.Repeat("1,", MaxSize/2-1000) + "]\n" + bomb, "too many values"},
	}
}

func read(text string) error {
	data, err := ReadFrom(strings.NewReader(text), "file", MaxSize)
	if err == nil {
		_, err = Parse("file", data)
	}
	return err
}

func TestLimits(t *testing.T) {
	for name, c := range hostile() {
		if err := read(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
	for _, text := range []string{strings.Repeat("[", 64) + strings.Repeat("]", 64), strings.Repeat("#", MaxSize), "a: '" + strings.Repeat("x ", MaxSize/2-4) + "'"} {
		if err := read(text); err != nil {
			t.Errorf("%.20s…: %v", text, err)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, c := range hostile() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if read(c[0]) == nil {
					b.Fatal("it was accepted")
				}
			}
		})
	}
}
