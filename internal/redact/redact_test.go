package redact

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

// encoders are the standard library's, which the drivers and the API server use too.
func encoders() map[string]func(string) string {
	asJSON := func(text string) string {
		encoded, _ := json.Marshal(text) // a string always encodes

		return string(encoded)
	}
	asBase64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	asXML := func(text string) string {
		var encoded strings.Builder
		_ = xml.EscapeText(&encoded, []byte(text)) // a Builder does not fail

		return encoded.String()
	}

	return map[string]func(string) string{
		"plain":            func(text string) string { return text },
		"Go":               strconv.Quote,
		"JSON":             asJSON,
		"Go inside JSON":   func(text string) string { return asJSON(strconv.Quote(text)) },
		"JSON inside JSON": func(text string) string { return asJSON(asJSON(text)) },
		"query":            url.QueryEscape,
		"path":             url.PathEscape,
		"HTML":             html.EscapeString,
		"XML":              asXML,
		"YAML":             func(text string) string { return strings.ReplaceAll(text, "'", "''") },
		"Go inside base64": func(text string) string { return asBase64(strconv.Quote(text)) },
		"base64":           asBase64,
	}
}

func TestAPasswordIsHiddenInEveryEncoding(t *testing.T) {
	const awkward = `aZ9 "'\<>&%+#$.*?()[]{}|^=;:/é€𝄞`

	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(awkward) //nolint:gosec // seeded on purpose

	for range 100 {
		password := "Q"
		for range 7 + random.IntN(10) {
			password += string(alphabet[random.IntN(len(alphabet))])
		}

		var filter Filter
		filter.Add(password)

		for name, encode := range encoders() {
			before := strings.Repeat("-", random.IntN(3))
			got := filter.Text("start " + encode(before+password+"--") + " end")

			// What is left is the encoding's own quoting.
			rest := strings.NewReplacer("-", "", `"`, "", `\`, "").Replace(got)
			if rest != "start (hidden) end" {
				t.Fatalf("%q as %s: got %s", password, name, got)
			}
		}
	}
}

func TestLine(t *testing.T) {
	var filter Filter
	filter.Add("s3cret")
	filter.Add("s3cret-and-more")

	for text, want := range map[string]string{
		"one s3cret-and-more\n  two":                   "one (hidden) two",
		"{User:k8s Password:s3cret Port:443}":          "{User:k8s Password:(hidden) Port:443}",
		"{User:k8s Password:an old one Port:443}":      "{User:k8s Password:(hidden)",
		`{\"password\":\"s3cret\",\"Password\":\"x\"}`: `{\"password\":\"(hidden)\",\"Password\":(hidden)`,
		"proxyconnect http://me:p@ss@proxy:3128/a@b":   "proxyconnect http://me:(hidden)@proxy:3128/a@b",
		"incorrect user name or password: try again":   "incorrect user name or password: try again",
		"\x1b]0;title\a\x1b[2Jred\u009b\u202e\x9b":     `\x1b]0;title\x07\x1b[2Jred\x9b\u202e` + "\ufffd",
	} {
		if got := filter.Line(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
