package lab

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
)

// Proxy stands before an API server. It records writes, and can cut the connection at one, fail a read or report
// another version.
type Proxy struct {
	// Kubeconfig is the administrator's, through the proxy.
	Kubeconfig string
	Interceptor

	server  *httptest.Server
	mu      sync.Mutex
	writes  []string
	cutAt   int
	deliver bool
	version string
}

// StartProxy starts one on loopback.
func (c *Cluster) StartProxy() (_ *Proxy, err error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(c.ca.PEM))
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(c.Server())))
	forward.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, ForceAttemptHTTP2: true}
	forward.ErrorLog = log.New(io.Discard, "", 0)

	p := &Proxy{}
	var cert atomic.Pointer[tls.Certificate]
	cert.Store(c.ca.Issue(nextYear()))
	p.server = serveTLS(&cert, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch cut, deliver, version := p.judge(r); {
		case !changesState(r) && p.intercepts(w, r.Method+" "+r.URL.RequestURI()):
		case cut:
			if deliver {
				forward.ServeHTTP(httptest.NewRecorder(), r)
			}
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/version" && version != "":
			fmt.Fprintf(w, `{"gitVersion": %q}`, version)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	p.Kubeconfig, err = c.WriteKubeconfig(p.server.URL, AdminToken)
	return p, err
}

func changesState(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.HasSuffix(r.URL.Path, "accessreviews")
}

func (p *Proxy) judge(r *http.Request) (cut, deliver bool, version string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cutAt > 0 && len(p.writes) >= p.cutAt {
		return true, false, ""
	}
	// Renewing the lock and freeing a sidecar's Lease depend on time, and would make the writes of two runs differ.
	renewal := r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/")
	if changesState(r) && !renewal {
		p.writes = append(p.writes, r.Method+" "+r.URL.Path)
		return len(p.writes) == p.cutAt, p.deliver, ""
	}
	return false, false, p.version
}

// CutAt forgets the writes so far, and drops the nth from now and every request after it. With deliver,
// the server still gets that write. 0 restores the connection.
func (p *Proxy) CutAt(n int, deliver bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writes, p.cutAt, p.deliver = nil, n, deliver
}

// Writes returns the writes since the last call or CutAt, as method and path.
func (p *Proxy) Writes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	writes := p.writes
	p.writes, p.cutAt = nil, 0
	return writes
}

// ReportVersion makes the cluster seem to have another version.
func (p *Proxy) ReportVersion(version string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version = version
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
}
