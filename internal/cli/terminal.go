package cli

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// terminalOf returns the file descriptor of a stream, and whether that is a terminal.
func terminalOf(stream any) (fd int, isTerminal bool) {
	file, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}

	fd = int(file.Fd())

	return fd, term.IsTerminal(fd)
}

// takesEscapes reports whether a stream is a terminal that understands escape sequences.
func takesEscapes(stream io.Writer, getenv func(string) string) bool {
	_, isTerminal := terminalOf(stream)

	return isTerminal && getenv("TERM") != "dumb"
}

// colour is the number that selects it in an escape sequence.
type colour string

const (
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	faint  colour = "2"
)

// palette colours the text for one stream, or leaves it plain.
type palette struct{ enabled bool }

func paletteOf(stream io.Writer, getenv func(string) string) palette {
	return palette{enabled: takesEscapes(stream, getenv) && getenv("NO_COLOR") == ""}
}

func (p palette) paint(c colour, text string) string {
	if !p.enabled {
		return text
	}

	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// diff colours the lines of a unified diff, and makes them safe for a terminal.
func (p palette) diff(diff string) string {
	diff = redact.Printable(diff)
	if !p.enabled {
		return diff
	}

	var painted strings.Builder
	for line := range strings.Lines(diff) {
		painted.WriteString(p.diffLine(strings.TrimSuffix(line, "\n")) + "\n")
	}

	return painted.String()
}

func (p palette) diffLine(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return p.paint(green, line)
	case strings.HasPrefix(line, "-"):
		return p.paint(red, line)
	case strings.HasPrefix(line, "@"):
		return p.paint(faint, line)
	default:
		return line
	}
}
