package lab

import (
	"encoding/base64"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestReveals(t *testing.T) {
	for _, text := range []string{
		Password,
		strconv.Quote(Password),
		strconv.Quote(strconv.Quote(Password)),
		strings.ReplaceAll(Password, `"`, `\u0022`),
		url.QueryEscape(Password),
		html.EscapeString(Password),
		base64.StdEncoding.EncodeToString([]byte("password = " + strconv.Quote(Password))),
	} {
		if !Reveals("log: "+text+" end", Password) {
			t.Errorf("it misses %s", text)
		}
	}

	if Reveals("the lab's password is (hidden)", Password) {
		t.Error("it finds a password where there is none")
	}
}
