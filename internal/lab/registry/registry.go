// Package registry runs a real OCI registry on loopback, for the tests of a release.
package registry

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// This is the one login of a secure registry.
const (
	Username = "releaser"
	Password = "push-it"

	passwordHash = "$2a$04$7IaGtgorcbwRBKWmS6kJlewBvUxxL0tQBW3sNBdLE0HnZqx/LJhoq" // bcrypt
)

// The registry runs in the directory that has these files.
const (
	plainConfig = `version: 0.1
storage: {filesystem: {rootdirectory: data}}
http:
  addr: 127.0.0.1:0
`
	secureConfig = plainConfig + `  tls: {certificate: cert.pem, key: key.pem}
auth: {htpasswd: {realm: lab, path: htpasswd}}
`
)

var listening = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)

// StartPlain returns the address of an empty registry with neither TLS nor logins. It ends with the test.
func StartPlain(tb testing.TB) (host string) {
	tb.Helper()

	return start(tb, map[string][]byte{"config.yaml": []byte(plainConfig)})
}

// StartSecure returns the address of one that has a certificate from the CA, and wants the login.
func StartSecure(tb testing.TB, ca *lab.Authority) (host string) {
	tb.Helper()

	issued := ca.Issue(time.Now().Add(time.Hour))

	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	must(tb, err)

	return start(tb, map[string][]byte{
		"config.yaml": []byte(secureConfig),
		"cert.pem":    pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issued.Certificate[0]}),
		"key.pem":     pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"htpasswd":    []byte(Username + ":" + passwordHash + "\n"),
	})
}

func start(tb testing.TB, files map[string][]byte) (host string) {
	tb.Helper()

	program, err := lab.Program("docker-registry", "docker-registry")
	must(tb, err)

	dir := tb.TempDir()
	for name, data := range files {
		must(tb, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}

	log, err := os.Create(filepath.Join(dir, "log"))
	must(tb, err)
	defer log.Close()

	server := exec.CommandContext(tb.Context(), program, "serve", "config.yaml")
	server.Dir, server.Stderr = dir, log
	server.Env = []string{} // Any REGISTRY_… variable would change its config.

	must(tb, server.Start())
	tb.Cleanup(func() { _ = server.Wait() }) // The end of the test's context has killed it.

	return awaitAddress(tb, log.Name())
}

func awaitAddress(tb testing.TB, logFile string) string {
	tb.Helper()

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		logged, err := os.ReadFile(logFile)
		must(tb, err)

		match := listening.FindSubmatch(logged)
		if match != nil {
			return string(match[1])
		}

		if time.Now().After(deadline) {
			tb.Fatalf("the registry has not started:\n%s", logged)
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()

	if err != nil {
		tb.Fatal(err)
	}
}
