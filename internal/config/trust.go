package config

import (
	"crypto/sha1" //nolint:gosec // only for the length of a thumbprint
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// CleanThumbprint returns a thumbprint as the drivers compare it: upper-case pairs joined by colons.
func CleanThumbprint(typed string) (string, error) {
	// openssl prints "SHA1 Fingerprint=" before the digits, and Windows copies an invisible mark with them.
	digits := typed[strings.LastIndex(typed, "=")+1:]
	digits = strings.NewReplacer(":", "", " ", "", "-", "", "\u200e", "").Replace(digits)

	sum, err := hex.DecodeString(digits)

	hasKnownLength := len(sum) == sha1.Size || len(sum) == sha256.Size
	if err != nil || !hasKnownLength {
		return "", problem.New("%q is not a thumbprint", typed).
			WithFix("write the 20 (SHA-1) or 32 (SHA-256) pairs of hexadecimal digits")
	}

	return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":"), nil
}

// ReadCA returns the certificates of a PEM or DER file as PEM text.
func ReadCA(path string) (string, error) {
	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return "", problem.Of(err).WithFix("name vCenter's CA certificate")
	}

	if isDER(data) {
		data = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: data})
	}

	text, err := yamlfile.Text(path, data)
	if err != nil {
		return "", err
	}

	return cleanCA(string(text))
}

func isDER(data []byte) bool {
	_, err := x509.ParseCertificate(data)

	return err == nil
}

func cleanCA(text string) (string, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return "", problem.New("it holds a private key, which would be published in a ConfigMap").
			WithFix("give only the certificate")
	}

	hasCertificate := x509.NewCertPool().AppendCertsFromPEM([]byte(text))
	if !hasCertificate {
		return "", problem.New("it holds no PEM certificate").
			WithFix(`give the text from "-----BEGIN CERTIFICATE-----" on, after "ca: |", or name a file with caFile`)
	}

	return text, nil
}
