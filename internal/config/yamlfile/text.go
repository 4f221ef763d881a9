package yamlfile

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Text returns a file as UTF-8 with LF line ends. The file is UTF-8 unless a byte-order mark says that it is UTF-16,
// as in a file that PowerShell has saved.
func Text(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, readError(name, err)
	}

	text = withLineFeeds(text)

	number := 0
	for line := range bytes.Lines(text) {
		number++

		if !isText(line) {
			return nil, problem.New("this line is not UTF-8").
				WithFix("save the file as UTF-8").
				At(problem.Place{Source: name, Line: number}, "")
		}
	}

	return text, nil
}

// isText reports whether a line is UTF-8. A NUL byte is valid in that encoding, but no text has one.
func isText(line []byte) bool {
	return utf8.Valid(line) && !bytes.ContainsRune(line, 0)
}

// withLineFeeds ends every line in LF. It looks before it replaces, since ReplaceAll always makes a copy.
func withLineFeeds(text []byte) []byte {
	for _, lineEnd := range []string{"\r\n", "\r"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
		}
	}

	return text
}
