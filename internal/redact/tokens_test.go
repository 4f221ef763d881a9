package redact

import (
	"encoding/base64"
	"testing"
)

func TestTokensAreHidden(t *testing.T) {
	const digest = "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"

	secretData := base64.StdEncoding.EncodeToString([]byte("[Global]\ncluster-id = \"prod\"\n[VirtualCenter \"vc\"]\n"))

	var filter Filter

	filter.AddToken("abcdef.0123456789abcdef")
	filter.AddToken("true")

	for text, want := range map[string]string{
		"joined with abcdef.0123456789abcdef: true":          "joined with (hidden): true",
		"as eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJtZSJ9.c2ln here": "as (hidden) here",
		"Authorization: Bearer 0123456789abcdef, then":       "Authorization: Bearer (hidden), then",
		`cookie vmware_soap_session="52a4f0b1-77c3" is set`:  `cookie vmware_soap_session="(hidden)" is set`,
		`{\"vc-session-manager-token\":\"0123456789\"}`:      `{\"vc-session-manager-token\":\"(hidden)\"}`,
		"New session ID for 'k8s@local' = 52a4f0b1-77c3":     "New session ID for 'k8s@local' = (hidden)",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIE":              "-----BEGIN RSA PRIVATE KEY-----(hidden)",
		"data: " + secretData + " end":                       "data: (hidden) end",

		"pulled driver@" + digest:                 "pulled driver@" + digest,
		"the token has expired":                   "the token has expired",
		"ServerFaultCode: The session is invalid": "ServerFaultCode: The session is invalid",
	} {
		if got := filter.Line(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestURL(t *testing.T) {
	for text, want := range map[string]string{
		"http://proxy:3128":           "http://proxy:3128",
		"http://me:p@ss/w@proxy:3128": "http://(hidden)@proxy:3128",
		"me:secret@proxy":             "(hidden)@proxy",
		"me:se://cret@proxy":          "(hidden)@proxy",
	} {
		if got := URL(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
