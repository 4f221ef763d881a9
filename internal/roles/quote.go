package roles

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/Masterminds/goutils"

	"github.com/vsphere-install/vsphere-install/internal/script"
)

func wrappedComment(text string) string {
	const width = 116

	return script.Comment(goutils.Wrap(text, width))
}

func isPlainASCII(r rune) bool { return r >= ' ' && r <= '~' }

// asciiComment is for PowerShell, for the reason given at quotePowerShell.
func asciiComment(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}

		return r
	}, wrappedComment(text))
}

// quotePowerShell returns a string literal in ASCII. PowerShell takes curly quotes for quotes, and Windows PowerShell
// reads a file in the system's code page, where the UTF-8 of other letters has the bytes of those quotes too.
func quotePowerShell(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !isPlainASCII(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}

	var escaped strings.Builder

	for _, unit := range utf16.Encode([]rune(text)) {
		switch r := rune(unit); {
		case !isPlainASCII(r):
			fmt.Fprintf(&escaped, "$([char]0x%04X)", unit)
		case strings.ContainsRune("`\"$", r):
			escaped.WriteString("`" + string(r))
		default:
			escaped.WriteRune(r)
		}
	}

	return `"` + escaped.String() + `"`
}

// quoteHCL returns a string literal in which nothing starts a template. HCL's own escape, a doubled $ or %, is
// ambiguous after another such sign, so the brace is written by its code instead.
func quoteHCL(text string) string {
	var escaped strings.Builder

	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			escaped.WriteString(`\` + string(r))
		case r == '{':
			escaped.WriteString(`\u007b`)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&escaped, `\U%08x`, r)
		default:
			escaped.WriteRune(r)
		}
	}

	return `"` + escaped.String() + `"`
}
