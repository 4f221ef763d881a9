package redact

import (
	"regexp"
)

// A token shows by its form, or by the word before it. Each pattern keeps its first group.
var tokenPatterns = []*regexp.Regexp{
	// A JSON Web Token, such as a service account's.
	regexp.MustCompile(`()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	// The value of an Authorization header.
	regexp.MustCompile(`(\b(?:Bearer|Basic) +)[\w.~+/-]{12,}=*`),
	// A setting or a cookie.
	regexp.MustCompile(`(?i)((?:token|soap_session|session[-_]?id|(?:secret|access|api)[-_]?key|client[-_]?secret)` +
		`[\\"']*[ \t]*[:=][ \t\\"']*)[\w.~+/:-]{8,}=*`),
	// The CSI driver logs vCenter's session key after each login.
	regexp.MustCompile(`(New session ID for .* = )\S+`),
	regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*`),
}

func hideTokens(text string) string {
	for _, pattern := range tokenPatterns {
		text = pattern.ReplaceAllString(text, "${1}"+Hidden)
	}

	return longWord.ReplaceAllStringFunc(text, hideIfEncoded)
}

// longWord is as long as a line of a PEM file.
var longWord = regexp.MustCompile(`[A-Za-z0-9+/]{64,}=*`)

// hideIfEncoded hides base64, which may be a Secret's data or a key. A digest or a path has no capitals, or too few.
func hideIfEncoded(word string) string {
	capitals := 0

	for _, r := range word {
		if r >= 'A' && r <= 'Z' {
			capitals++
		}
	}

	if capitals*5 < len(word) {
		return word
	}

	return Hidden
}
