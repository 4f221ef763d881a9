package kube

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// connectAs connects to a loopback server as a kubeconfig's user.
func connectAs(t *testing.T, user string, access Access, handler http.HandlerFunc) *Client {
	t.Helper()

	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)

	access.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")

	text := fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: u, user: %s}]
`, server.URL, user)
	if err := os.WriteFile(access.Kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}

	client, err := Connect(access)
	if err != nil {
		t.Fatal(err)
	}

	return client
}

// acceptingToken answers the requests that have a token, and rejects the others.
func acceptingToken(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}

		fmt.Fprint(w, "{}")
	}
}

// execUser returns a kubeconfig's user whose plugin is a shell script.
func execUser(script string) string {
	return fmt.Sprintf(`{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never,
  command: sh, args: [-c, %q]}}`, script)
}

func askForCoreAPI(t *testing.T, c *Client) error {
	t.Helper()

	_, err := c.Resources(t.Context(), "v1")

	return err
}

func TestOIDCAuthProvider(t *testing.T) {
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":99999999999}`)) + ".signature"
	user := fmt.Sprintf(`{auth-provider: {name: oidc,
  config: {idp-issuer-url: "https://127.0.0.1:1", client-id: c, id-token: %s}}}`, token)

	if err := askForCoreAPI(t, connectAs(t, user, Access{}, acceptingToken(token))); err != nil {
		t.Error(err)
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheTimeLimitStartsAfterTheLogin(t *testing.T) {
	const credential = `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"t"}}`

	// The pause is only longer than a step of the file system's clock.
	marker := filepath.Join(t.TempDir(), "logged-in")
	user := execUser(fmt.Sprintf("sleep 0.1; touch '%s'; echo '%s'", marker, credential))

	var deadline time.Time
	access := Access{Timeout: time.Hour}
	access.Wrap = func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(r *http.Request) (*http.Response, error) {
			deadline, _ = r.Context().Deadline()

			return next.RoundTrip(r)
		})
	}

	if err := askForCoreAPI(t, connectAs(t, user, access, acceptingToken("t"))); err != nil {
		t.Fatal(err)
	}

	login, err := os.Stat(marker)
	if err != nil {
		t.Fatal(err)
	}

	if started := deadline.Add(-access.Timeout); started.Before(login.ModTime()) {
		t.Errorf("the limit started at %s, before the login ended at %s", started, login.ModTime())
	}
}

func TestAFailedLoginIsNotBlamedOnTheNetwork(t *testing.T) {
	err := askForCoreAPI(t, connectAs(t, execUser("exit 3"), Access{}, acceptingToken("t")))

	text := fmt.Sprint(err)
	if !strings.Contains(text, "exit code 3; log in again") || strings.Contains(text, "firewall") {
		t.Errorf("got %v", err)
	}
}

func TestTheTimeLimitCoversAnAnswerThatStalls(t *testing.T) {
	stall := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "{")
		_ = http.NewResponseController(w).Flush() // the client may already have gone

		// If the handler returned when the client hangs up, the answer could still end in time.
		<-t.Context().Done()
	}

	err := askForCoreAPI(t, connectAs(t, "{token: t}", Access{Timeout: 200 * time.Millisecond}, stall))
	if !strings.Contains(fmt.Sprint(err), "did not answer within 200ms") {
		t.Errorf("got %v", err)
	}
}
