package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Authority is a CA that issues certificates for loopback.
type Authority struct {
	// PEM is its own certificate.
	PEM  string
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// NewAuthority makes a CA with a fresh key.
func NewAuthority() *Authority {
	a := &Authority{key: newKey()}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Lab CA"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
		NotBefore:             time.Now().AddDate(-1, 0, 0),
		NotAfter:              time.Now().AddDate(10, 0, 0),
	}

	der := must(x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key))
	a.cert = must(x509.ParseCertificate(der))
	a.PEM = encodePEM("CERTIFICATE", der)

	return a
}

// Intermediate makes a CA below this one. Its server certificates do not include it.
func (a *Authority) Intermediate() *Authority {
	below := &Authority{key: newKey()}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Lab intermediate CA"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
		NotBefore:             a.cert.NotBefore,
		NotAfter:              a.cert.NotAfter,
	}

	der := must(x509.CreateCertificate(rand.Reader, template, a.cert, below.key.Public(), a.key))
	below.cert = must(x509.ParseCertificate(der))
	below.PEM = encodePEM("CERTIFICATE", der)

	return below
}

// Issue returns a server certificate that is valid until the given time.
func (a *Authority) Issue(until time.Time) *tls.Certificate {
	key := newKey()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		NotBefore:   time.Now().AddDate(-1, 0, 0),
		NotAfter:    until,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}

	der := must(x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key))

	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func nextYear() time.Time { return time.Now().AddDate(1, 0, 0) }

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encodePEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// must is for calls on in-memory data, which fail only through a bug in the lab.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}
