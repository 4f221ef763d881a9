package lab

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
)

var (
	base64Word = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)
	hexEscape  = regexp.MustCompile(`\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2}`)
)

// Reveals reports whether a text has a password: plain, escaped in any way, inside base64, or hashed. It decodes the
// text where package redact matches encodings, so that the two do not share a blind spot.
func Reveals(text, password string) bool {
	if strings.Contains(text, fmt.Sprintf("%x", sha256.Sum256([]byte(password)))) {
		return true
	}

	var all strings.Builder
	all.WriteString(text)

	for _, word := range base64Word.FindAllString(text, -1) {
		decoded, _ := base64.RawStdEncoding.DecodeString(word) // What comes before an error counts.
		all.Write(decoded)
	}

	unescaped := hexEscape.ReplaceAllStringFunc(html.UnescapeString(all.String()), func(escape string) string {
		code, _ := strconv.ParseUint(strings.TrimLeft(escape, `\u%`), 16, 16) // The pattern has checked it.

		return string(rune(code))
	})

	// Quoting and URL encoding add or replace these characters, so neither side keeps them.
	bare := strings.NewReplacer(`\`, "", " ", "", "+", "", "'", "").Replace

	return strings.Contains(bare(all.String()+unescaped), bare(password))
}
