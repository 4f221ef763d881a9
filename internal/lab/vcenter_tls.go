package lab

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"

	legacytls "github.com/zmap/zcrypto/tls"
)

// OffersExtendedMasterSecret reports whether a FIPS-only TLS client, such as the syncer of a CSI driver after
// 3.6.0, can connect. By default that holds from vSphere 8.
func (v *VCenter) OffersExtendedMasterSecret() bool { return v.extendedMasterSecret.Load() }

// SetExtendedMasterSecret overrides the version's default until the next SetVersion. Without the extension,
// vCenter speaks only TLS 1.2. A change drops the open connections, as a restart of vCenter's proxy does.
func (v *VCenter) SetExtendedMasterSecret(offered bool) {
	before := v.extendedMasterSecret.Swap(offered)
	if before != offered && v.front != nil {
		v.front.CloseClientConnections()
	}
}

// serveFront starts the server that clients of vCenter connect to.
func (v *VCenter) serveFront(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Many tests are about refused handshakes.
	server.Listener = frontListener{Listener: server.Listener, vcenter: v}
	server.Start()

	return server
}

// frontListener gives each connection the certificate and the kind of TLS that vCenter has at that moment.
type frontListener struct {
	net.Listener
	vcenter *VCenter
}

// Accept implements net.Listener.
func (l frontListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}

	cert := l.vcenter.cert.Load()
	if l.vcenter.OffersExtendedMasterSecret() {
		return tls.Server(conn, &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{*cert}}), nil
	}

	// Go's own server cannot turn the extension off. The server of zcrypto, a fork of it, does not have it.
	return legacytls.Server(conn, &legacytls.Config{
		MinVersion:   legacytls.VersionTLS12,
		MaxVersion:   legacytls.VersionTLS12,
		Certificates: []legacytls.Certificate{{Certificate: cert.Certificate, PrivateKey: cert.PrivateKey}},
	}), nil
}
