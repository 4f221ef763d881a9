package vcenter

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// maxArchiveSize bounds an archive of CAs, both packed and unpacked.
const maxArchiveSize = 4 << 20

// FindCA returns, as PEM, the CAs among those that vCenter publishes that verify its certificate under
// the configured name, or "" if none does. They are as trustworthy as this connection.
func (c *Client) FindCA(ctx context.Context) string {
	archive, err := c.downloadCAs(ctx)
	if err != nil {
		return ""
	}

	published, err := certificatesInArchive(archive)
	if err != nil {
		return ""
	}

	return c.issuersAmong(poolOf(published))
}

// LocalCA returns, as PEM, the CAs by which this machine trusts vCenter, or "" if there are none.
func (c *Client) LocalCA() string { return c.issuersAmong(nil) }

// issuersAmong returns what the drivers need to verify vCenter's certificate up to one of the roots.
func (c *Client) issuersAmong(roots *x509.CertPool) string {
	path, err := c.chain.verify(c.target.Server, roots)
	if err != nil {
		return ""
	}

	// Only the issuers survive a renewal. macOS and Windows may have fetched some that vCenter does not present,
	// and may accept what the drivers' verifier refuses.
	issuers := path[1:]

	_, err = c.chain.verify(c.target.Server, poolOf(issuers))
	if err != nil {
		return ""
	}

	return encodePEM(issuers)
}

func (c *Client) downloadCAs(ctx context.Context) ([]byte, error) {
	client, _ := c.newSOAP()
	defer client.CloseIdleConnections()

	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	return get(ctx, client, "/certs/download.zip", maxArchiveSize)
}

// IsArchive reports whether a file is a zip archive, such as vCenter's own download of its CAs.
func IsArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// CAsInArchive returns, as PEM, the certificates in a zip archive, each once.
func CAsInArchive(data []byte) (string, error) {
	certs, err := certificatesInArchive(data)
	if err != nil {
		return "", fmt.Errorf("it is not a readable zip archive: %w", err)
	}

	if len(certs) == 0 {
		return "", errors.New("the archive holds no PEM certificate")
	}

	return encodePEM(certs), nil
}

// vCenter's archive has each CA once for Linux, macOS and Windows, and revocation lists beside them.
func certificatesInArchive(data []byte) ([]*x509.Certificate, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}

	var certs []*x509.Certificate

	room := uint64(maxArchiveSize)
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > room {
			return nil, fmt.Errorf("it unpacks to more than %d MiB", maxArchiveSize>>20)
		}

		room -= entry.UncompressedSize64

		text, err := readEntry(entry)
		if err != nil {
			return nil, err
		}

		for _, cert := range decodePEM(text) {
			if !slices.ContainsFunc(certs, cert.Equal) {
				certs = append(certs, cert)
			}
		}
	}

	return certs, nil
}

// readEntry fails on an entry that is longer than its header says.
func readEntry(entry *zip.File) ([]byte, error) {
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()

	return io.ReadAll(file)
}

// decodePEM passes over all that is not a certificate.
func decodePEM(text []byte) []*x509.Certificate {
	var certs []*x509.Certificate
	for {
		var block *pem.Block

		block, text = pem.Decode(text)
		if block == nil {
			return certs
		}

		cert, err := x509.ParseCertificate(block.Bytes)
		if err == nil {
			certs = append(certs, cert)
		}
	}
}

func encodePEM(certs []*x509.Certificate) string {
	var text strings.Builder
	for _, cert := range certs {
		text.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw}))
	}

	return text.String()
}
