package vcenter

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"time"
)

// FindCA returns, as PEM, the CAs among those that vCenter publishes that verify its certificate under
// the configured name, or "" if none does. They are as trustworthy as this connection.
func (c *Client) FindCA(ctx context.Context) string {
	const most = 4 << 20
	transport, _ := c.newSOAP()
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+c.target.Address()+"/certs/download.zip", nil)
	if err != nil {
		return ""
	}
	transport.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := transport.Client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(io.LimitReader(response.Body, most)) // a broken download is no archive
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return ""
	}
	published := x509.NewCertPool()
	for _, entry := range archive.File {
		if file, err := entry.Open(); err == nil {
			text, _ := io.ReadAll(io.LimitReader(file, most))
			published.AppendCertsFromPEM(text)
			file.Close()
		}
	}
	chains, err := c.Certificate.Verify(x509.VerifyOptions{DNSName: c.target.Server, Roots: published, CurrentTime: time.Now()})
	if err != nil || len(chains[0]) < 2 { // a self-signed certificate is no CA that survives a renewal
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chains[0][len(chains[0])-1].Raw}))
}
