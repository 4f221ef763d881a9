package yamlfile

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// These patterns match the parser's errors, which have no types.
var (
	parserError   = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// These patterns match the mistakes that people often make in a file.
var (
	indentingTab  = regexp.MustCompile(`(?m)^ *\t[ \t]*[^ \t\n#]`)
	bracketedHost = regexp.MustCompile(`(?m)^[ -]*server: +\[[0-9A-Fa-f:.]+\]:`)
	noBreakSpace  = regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{a0}`)
)

// mistake is why a text is not YAML.
type mistake struct {
	line       int
	cause, fix string
}

// syntaxError gives the parser's error a place and a fix. It never quotes the file, which may hold a password.
func syntaxError(name string, text []byte, err error) *problem.Problem {
	reported := mistakeIn(err)
	if strings.Contains(reported.cause, "exceeded max depth") {
		return tooDeep().At(problem.Place{Source: name, Line: reported.line}, "")
	}

	likely := likelyMistake(text, reported)

	return problem.New("not valid YAML: %s", likely.cause).
		WithFix("%s", likely.fix).
		At(problem.Place{Source: name, Line: likely.line}, "")
}

// mistakeIn returns the mistake as the parser reports it, with a fix that suits most mistakes.
func mistakeIn(err error) mistake {
	reported := mistake{
		line:  1,
		cause: err.Error(),
		fix:   "check the indentation, and put values that hold : # [ ] { } or start with a symbol in single quotes",
	}

	match := parserError.FindStringSubmatch(reported.cause)
	if match == nil {
		return reported
	}

	line, _ := strconv.Atoi(match[1]) // The parser gives no number for the first line.
	reported.line = max(line, 1)
	reported.cause = match[2]

	return reported
}

// likelyMistake returns the common mistake that explains the parser's report, or else that report.
func likelyMistake(text []byte, reported mistake) mistake {
	anchor := unknownAnchor.FindStringSubmatch(reported.cause)
	if anchor != nil {
		return mistake{
			line:  lineAt(text, bytes.Index(text, []byte("*"+anchor[1]))),
			cause: "a value that starts with * is an alias, and this one has no anchor",
			fix:   "put it in single quotes",
		}
	}

	// The parser may name the line before the one at fault.
	lastSuspectLine := reported.line + 1

	line, found := firstLineWith(text, indentingTab)

	tabIsSuspect := line <= lastSuspectLine || strings.Contains(reported.cause, "tab")
	if found && tabIsSuspect {
		return mistake{line: line, cause: "the line is indented with a tab", fix: "use spaces"}
	}

	line, found = firstLineWith(text, noBreakSpace)
	if found && line <= lastSuspectLine {
		return mistake{
			line:  line,
			cause: "the line has a no-break space, as in text copied from a web page",
			fix:   "type a plain one",
		}
	}

	line, found = firstLineWith(text, bracketedHost)
	if found {
		return mistake{
			line:  line,
			cause: "a value that starts with [ is a list",
			fix:   "put the address in single quotes",
		}
	}

	// The second word is spelled as the parser spells it.
	if strings.Contains(reported.cause, "escape") || strings.Contains(reported.cause, "hexdecimal") {
		return mistake{
			line:  reported.line,
			cause: "a backslash inside double quotes starts an escape",
			fix:   `use single quotes, as in 'DOMAIN\user'`,
		}
	}

	return reported
}

func firstLineWith(text []byte, pattern *regexp.Regexp) (line int, found bool) {
	match := pattern.FindIndex(text)
	if match == nil {
		return 0, false
	}

	return lineAt(text, match[0]), true
}

// lineAt returns the number of the line that holds an offset. A negative offset gives the first line.
func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}
