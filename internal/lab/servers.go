package lab

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
)

// serveTLS starts a server on loopback with a certificate from a CA.
func serveTLS(ca *Authority, handler http.Handler) *httptest.Server {
	config := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{*ca.Issue(nextYear())}}

	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Many tests are about refused handshakes.
	server.TLS = config
	server.StartTLS()

	return server
}

func portOf(l net.Listener) int {
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return must(strconv.Atoi(port))
}

// reservePorts returns ports of loopback that are free. It holds each until it has all, so that they differ.
func reservePorts(ctx context.Context, n int) ([]string, error) {
	var ports []string
	for range n {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()

		ports = append(ports, strconv.Itoa(portOf(listener)))
	}

	return ports, nil
}
