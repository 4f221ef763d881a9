package setup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestARejectedLogin(t *testing.T) {
	// The tagging service has a session of its own.
	const goodLogins = 2

	for name, c := range map[string]struct {
		// fromEnvironment is a password, and lines are the answers after the user's name.
		fromEnvironment string
		lines           []string

		wantLogins int64
		wantTold   string
		wantError  string
	}{
		"a mistyped password": {
			lines:      []string{"wrong", lab.Password, "Annex", "0", ""},
			wantLogins: 1 + goodLogins,
			wantTold:   "Type the password again",
		},
		"another user name, and back": {
			lines: []string{
				"wrong", "", "k9s@vsphere.local", "wrong", "wrong", "", lab.Username, lab.Password, "Annex", "0", "",
			},
			wantLogins: 2 + goodLogins,
			wantTold:   "it is not sent again",
		},
		"the same password again": {
			lines:      []string{"wrong", "wrong", lab.Password, "Annex", "0", ""},
			wantLogins: 1 + goodLogins,
			wantTold:   "it is not sent again",
		},
		"a stale variable": {
			fromEnvironment: "wrong",
			lines:           []string{lab.Password, "Annex", "0", ""},
			wantLogins:      1 + goodLogins,
			wantTold:        "correct it there too, in VSPHERE_PASSWORD",
		},
		"the user gives up": {
			lines:      []string{"wrong"},
			wantLogins: 1,
			wantError:  "no answer is left",
		},
		"three mistakes": {
			lines:      []string{"one", "two", "three", lab.Password},
			wantLogins: 3,
			wantError:  "--username " + lab.Username + " --thumbprint ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			vc := startVCenter(t)
			u := &user{lines: append([]string{fmt.Sprint("127.0.0.1:", vc.Port()), "y", lab.Username}, c.lines...)}

			_, err := runWithoutCluster(t, Answers{Password: c.fromEnvironment}, u)
			if (err != nil) != (c.wantError != "") || !strings.Contains(fmt.Sprint(err), c.wantError) {
				t.Errorf("the error is %v", err)
			}

			got := vc.Logins.Load()
			if got != c.wantLogins || !strings.Contains(u.told, c.wantTold) {
				t.Errorf("vCenter has seen %d logins, and the user was told:\n%s", got, u.told)
			}

			if lab.Reveals(u.told, lab.Password) {
				t.Errorf("the terminal shows the password:\n%s", u.told)
			}
		})
	}
}

func TestTheAnsweredFlagsSayHowToTrustVCenter(t *testing.T) {
	for want, given := range map[string]Answers{
		"--insecure":            {Insecure: true},
		"--ca-file 'my ca.pem'": {CAFile: "my ca.pem"},
		"--thumbprint AA:BB":    {Thumbprint: "AA:BB"},
	} {
		s := Setup{Answers: given}
		if got := s.answeredFlags(); !strings.HasSuffix(got, want) {
			t.Errorf("got %s, want %s at the end", got, want)
		}
	}
}
