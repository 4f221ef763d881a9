// Package redact makes other people's text safe to show: log lines, events, and the errors of servers.
package redact

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Hidden stands where a password was.
const Hidden = "(hidden)"

// Filter hides the passwords that it has been told of. It is safe for concurrent use, and a nil one knows none.
type Filter struct {
	mu        sync.Mutex
	passwords []string
	// pattern matches all of them. It is nil until it is needed.
	pattern *regexp.Regexp
}

// Add tells the filter of a password. An empty one is ignored.
func (f *Filter) Add(password string) {
	if f == nil || password == "" {
		return
	}

	f.mu.Lock()
	defer f.mu.Unlock()

	if !slices.Contains(f.passwords, password) {
		f.passwords, f.pattern = append(f.passwords, password), nil
	}
}

// AddToken is Add for a value that is secret if it is long. A short one is more likely a word, such as "true".
func (f *Filter) AddToken(token string) {
	const shortest = 8

	if len(token) >= shortest && len(token) <= longestToken {
		f.Add(token)
	}
}

// longestToken keeps the pattern small. A longer token is a JSON Web Token, which shows by its form.
const longestToken = 256

// wholeLogin matches all up to the last @. The first group is the scheme, if there is one.
var wholeLogin = regexp.MustCompile(`(?s)^([A-Za-z0-9]+://)?.*@`)

// URL hides the login in a URL, or in a proxy's address, and shows that there was one.
func URL(text string) string { return wholeLogin.ReplaceAllString(text, "${1}"+Hidden+"@") }

// WithoutLogin returns a URL, or a proxy's address, as it would be without a login.
func WithoutLogin(text string) string { return wholeLogin.ReplaceAllString(text, "$1") }

// A password that nobody has told us of, such as the one before a rotation, shows by what stands beside it.
var (
	// The end of such a value cannot be told, so the rest of the line goes.
	passwordSetting = regexp.MustCompile(`(?i)((?:name or )?password[\\"']*[ \t]*[:=][ \t]*)(\S.*)`)
	urlLogin        = regexp.MustCompile(`(://[^/@\s:]*:)[^/\s]*@`)
)

// Text hides the passwords and tokens in a text.
func (f *Filter) Text(text string) string {
	if known := f.compiled(); known != nil {
		text = hideEncoded(known.ReplaceAllLiteralString(text, Hidden), known)
	}

	text = urlLogin.ReplaceAllString(text, "${1}"+Hidden+"@")
	text = hideTokens(text)

	return Settings(text)
}

// Line returns a text as one line that has no password, and nothing that a terminal would act on.
func (f *Filter) Line(text string) string {
	return Printable(strings.Join(strings.Fields(f.Text(text)), " "))
}

var base64Word = regexp.MustCompile(`[A-Za-z0-9+/]{8,}=*`)

// hideEncoded hides each word of base64 that holds a password, such as a Secret's whole config.
func hideEncoded(text string, known *regexp.Regexp) string {
	return base64Word.ReplaceAllStringFunc(text, func(word string) string {
		// The word may have been cut, or be joined to the one before it.
		for start := range 4 {
			// What it could decode before an error counts.
			decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(word[start:], "="))
			if len(known.Find(decoded)) >= shortestEncoded {
				return Hidden
			}
		}

		return word
	})
}

// shortestEncoded keeps a tiny password from matching ordinary words by chance.
const shortestEncoded = 4

// Settings hides only what follows a key such as "password =". It is for a value that must otherwise stay as it is.
func Settings(text string) string {
	return passwordSetting.ReplaceAllStringFunc(text, func(setting string) string {
		parts := passwordSetting.FindStringSubmatch(setting)
		key, rest := parts[1], parts[2]

		isProse := strings.HasPrefix(strings.ToLower(key), "name or ") // as in "incorrect user name or password: …"

		isHidden := strings.HasPrefix(strings.TrimLeft(rest, `\"'`), Hidden)
		if isProse || isHidden {
			return key + Settings(rest)
		}

		return key + Hidden
	})
}

func (f *Filter) compiled() *regexp.Regexp {
	if f == nil {
		return nil
	}

	f.mu.Lock()
	defer f.mu.Unlock()

	if f.pattern != nil || len(f.passwords) == 0 {
		return f.pattern
	}

	var forms []string
	for _, password := range f.passwords {
		forms = append(forms, escapedForms(password))
	}

	f.pattern = regexp.MustCompile(strings.Join(forms, "|"))
	f.pattern.Longest() // one password may be the start of another

	return f.pattern
}

// escapedForms returns a pattern for a password in which each character may be escaped, any number of times: as in
// Go, JSON, INI, YAML, a URL or XML.
func escapedForms(password string) string {
	others := map[rune]string{
		'"': `&quot;`, '\'': `&apos;|''`, '&': `&amp;`, '<': `&lt;`, '>': `&gt;`,
		' ': `\+|\s+`, '\t': `\\+t`, '\n': `\\+n`, '\r': `\\+r`,
	}

	var pattern strings.Builder
	for _, r := range password {
		var percent, unicodeEscape string
		for _, b := range []byte(string(r)) {
			percent += fmt.Sprintf(`(?:%%|\\+x)%02x`, b)
		}

		for _, unit := range utf16.Encode([]rune{r}) {
			unicodeEscape += fmt.Sprintf(`\\+u%04x`, unit)
		}

		plain := regexp.QuoteMeta(string(r))
		fmt.Fprintf(&pattern, `(?:\\*%s|(?i:%s|%s|&#%d;|&#x%[4]x;)`, plain, percent, unicodeEscape, r)

		if other, has := others[r]; has {
			pattern.WriteString("|" + other)
		}
		pattern.WriteString(")")
	}

	return pattern.String()
}

// Printable spells out the characters that could move a terminal's cursor, change its colours or reorder its text.
// Line feeds and tabs stay.
func Printable(text string) string {
	var safe strings.Builder

	for _, r := range text { // a byte that is no UTF-8 becomes U+FFFD
		switch {
		case r == '\n', r == '\t':
			safe.WriteRune(r)
		case unicode.IsControl(r):
			fmt.Fprintf(&safe, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}

	return safe.String()
}
