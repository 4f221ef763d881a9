package lab

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func startVCenterForTLS(t *testing.T, versionName string) *VCenter {
	t.Helper()

	v, err := StartVCenter(versionName)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(v.Close)

	return v
}

func clientTrusting(caPEM string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(caPEM))

	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}

	return &http.Client{Transport: &http.Transport{TLSClientConfig: config}}
}

// getAbout makes one request, and reports whether it went over a connection that was already open.
func getAbout(t *testing.T, client *http.Client, port string) (reused bool, err error) {
	t.Helper()

	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused = info.Reused }}
	ctx := httptrace.WithClientTrace(t.Context(), trace)
	address := "https://127.0.0.1:" + port + "/about"
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, address, nil)) //nolint:gosec // It is on loopback.

	response, err := client.Do(request) //nolint:gosec // It is on loopback.
	if err != nil {
		return false, err
	}
	defer response.Body.Close()

	_, err = io.Copy(io.Discard, response.Body)

	return reused, err
}

func TestOrdinaryClientsKeepTheirConnection(t *testing.T) {
	for _, versionName := range []string{"7.0U3", "8.0U3"} {
		v := startVCenterForTLS(t, versionName)
		client := clientTrusting(v.CA.PEM)

		for request, want := range []bool{false, true} {
			reused, err := getAbout(t, client, fmt.Sprint(v.Port()))
			if err != nil || reused != want {
				t.Errorf("vSphere %s, request %d: reused is %t, error %v", versionName, request, reused, err)
			}
		}
	}
}

// FIPS mode is a setting of the whole process, so this test runs itself again as the client.
func TestFIPSClientsNeedExtendedMasterSecret(t *testing.T) {
	if port := os.Getenv("LAB_FIPS_PORT"); port != "" {
		_, err := getAbout(t, clientTrusting(os.Getenv("LAB_FIPS_CA")), port)
		fmt.Println("outcome:", err)

		return
	}

	const (
		connects = "outcome: <nil>"
		refuses  = "tls: FIPS 140-3 requires the use of Extended Master Secret"
	)

	v := startVCenterForTLS(t, "7.0U3")

	for _, step := range []struct {
		name   string
		change func()
		want   string
	}{
		{"7.0U3", func() {}, refuses},
		{"7.0U3 behind a proxy", func() { v.SetExtendedMasterSecret(true) }, connects},
		{"6.7U3", func() { v.SetVersion("6.7U3") }, refuses},
		{"8.0U3", func() { v.SetVersion("8.0U3") }, connects},
		{"8.0U3 without the extension", func() { v.SetExtendedMasterSecret(false) }, refuses},
	} {
		step.change()

		client := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
		client.Env = []string{"GODEBUG=fips140=on", fmt.Sprint("LAB_FIPS_PORT=", v.Port()), "LAB_FIPS_CA=" + v.CA.PEM}

		out, err := client.CombinedOutput()
		if err != nil || !strings.Contains(string(out), step.want) {
			t.Errorf("%s: want %q, got %v:\n%s", step.name, step.want, err, out)
		}

		if got := v.OffersExtendedMasterSecret(); got != (step.want == connects) {
			t.Errorf("%s: OffersExtendedMasterSecret is %t", step.name, got)
		}
	}
}
