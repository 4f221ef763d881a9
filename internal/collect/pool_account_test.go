package collect

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// singleSignOn accepts the password "right", and notes all that it is sent.
type singleSignOn struct{ sent []string }

func (s *singleSignOn) try(c candidate) (*vcenter.Session, error) {
	if c.target.Server == "untrusted" {
		return nil, errNotSent
	}

	s.sent = append(s.sent, c.login.Password)

	switch c.login.Password {
	case "right":
		return &vcenter.Session{}, nil
	case "unanswered":
		return nil, context.DeadlineExceeded
	default:
		return nil, &vcenter.LoginError{NoRole: c.login.Password == "roleless"}
	}
}

// logInAll lets clusters log in at once. Each has a password, or else "password@server". It returns the passwords that
// were sent, and how many clusters have a session.
func logInAll(clusters []string) (sent []string, sessions int) {
	var (
		account    sharedAccount
		sso        singleSignOn
		candidates []candidate
		logins     sync.WaitGroup
		count      atomic.Int64
	)

	for _, cluster := range clusters {
		password, server, _ := strings.Cut(cluster, "@")
		c := candidate{target: config.VCenter{Server: server}, login: config.Account{Password: password}}

		account.nominate(c)
		candidates = append(candidates, c)
	}

	for _, c := range candidates {
		logins.Go(func() {
			if session, _ := account.logIn(c, sso.try); session != nil {
				count.Add(1)
			}
		})
	}

	logins.Wait()

	return sso.sent, int(count.Load())
}

func TestWhichPasswordsAreSent(t *testing.T) {
	for _, tc := range []struct {
		clusters, sent string
		sessions       int
	}{
		{clusters: "right right right", sent: "right", sessions: 3},
		{clusters: "old right right", sent: "right", sessions: 2},
		{clusters: "right old old", sent: "old right", sessions: 1},
		{clusters: "a b c d e", sent: "a b"},
		{clusters: "right a a a b b", sent: "a b"},
		{clusters: "right@untrusted right", sent: "right", sessions: 2},
		{clusters: "old@untrusted old@untrusted right", sent: "right", sessions: 1},
		// The first may have counted against the account, and the second shows that no other password is right.
		{clusters: "unanswered unanswered right", sent: "unanswered"},
		{clusters: "roleless roleless old", sent: "roleless"},
	} {
		sent, sessions := logInAll(strings.Fields(tc.clusters))
		if strings.Join(sent, " ") != tc.sent || sessions != tc.sessions {
			t.Errorf("%+v: it sent %q, and %d have a session", tc, sent, sessions)
		}
	}
}

func TestNoFleetLocksAnAccount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It is seeded on purpose.
	passwords := []string{"right", "a", "b", "c", "d", "e@untrusted"}

	for range 500 {
		clusters := make([]string, 1+random.IntN(30))
		for i := range clusters {
			clusters[i] = passwords[random.IntN(len(passwords))]
		}

		sent, sessions := logInAll(clusters)

		wantSessions := 0
		if slices.Contains(sent, "right") {
			wantSessions = strings.Count(strings.Join(clusters, " "), "right")
		}

		isRepeated := len(sent) == 2 && sent[0] == sent[1]
		if len(sent) > 2 || isRepeated || sessions != wantSessions {
			t.Fatalf("%q sent %q, and %d have a session", clusters, sent, sessions)
		}
	}
}

func TestSpellingsOfOneAccount(t *testing.T) {
	vc, login := config.VCenter{Server: "vc.example.com"}, config.Account{Username: "k8s@vsphere.local"}

	for _, tc := range []struct {
		server, username string
		port             int
		isSame           bool
	}{
		{server: "VC.example.com.", port: 443, username: "K8s@VSPHERE.LOCAL", isSame: true},
		{server: "vc.example.com", username: `vsphere.local\k8s`, isSame: true},
		{server: "vc.example.com", username: "cpi@vsphere.local"},
		{server: "vc.example.com", port: 8443, username: "k8s@vsphere.local"},
	} {
		other := config.VCenter{Server: tc.server, Port: tc.port}
		if SameAccount(vc, login, other, config.Account{Username: tc.username}) != tc.isSame {
			t.Errorf("%+v is wrong", tc)
		}
	}
}
