package lab

import (
	"archive/zip"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	pbmsim "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	vapisim "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

// The lab's account and inventory.
const (
	Username   = "k8s@vsphere.local"
	Password   = `lab "pass\word#1` // awkward on purpose
	Datacenter = "Lab Datacenter"
	// OtherDatacenter is empty until a VM is put there.
	OtherDatacenter = "Annex"
	// DatastoreURL is that of the datastore which both hosts mount, and Policy a storage policy that it satisfies.
	DatastoreURL = "ds:///vmfs/volumes/shared/"
	Policy       = "Gold"
)

// Release is what a vCenter says of itself.
type Release struct{ Version, APIVersion, Build string }

// ReleaseNamed returns what a release such as "6.7U3" reports.
func ReleaseNamed(name string) (Release, bool) {
	r, ok := map[string]Release{
		"6.5":   {"6.5.0", "6.5", "4602587"},
		"6.7U2": {"6.7.0", "6.7.2", "13007421"},
		"6.7U3": {"6.7.0", "6.7.3", "16046713"},
		"7.0":   {"7.0.0", "7.0.0.0", "15952599"},
		"7.0U2": {"7.0.2", "7.0.2.0", "17694817"},
		"7.0U3": {"7.0.3", "7.0.3.0", "18700403"},
		"8.0U3": {"8.0.3", "8.0.3.0", "24022515"},
		"9.0":   {"9.0.0", "9.0.0.0", "24755230"},
	}[name]
	return r, ok
}

// VCenter is govmomi's simulator behind a TLS front that counts requests.
type VCenter struct {
	// CA has issued its certificate.
	CA *Authority
	// Requests, Logins and Logouts count since the start. Logins includes the failed ones.
	Requests, Logins, Logouts atomic.Int64
	// Latency delays each request.
	Latency atomic.Int64
	Interceptor

	model   *simulator.Model
	backend *simulator.Server
	front   *httptest.Server
	cert    atomic.Pointer[tls.Certificate]

	extendedMasterSecret atomic.Bool
	// disconnected is the VM whose config vCenter does not have, if any.
	disconnected atomic.Pointer[types.ManagedObjectReference]

	closing sync.Once

	mu      sync.Mutex
	release string
	accounts
	storage
}

// StartVCenter starts a vCenter of a release that ReleaseNamed knows, with two hosts and no VM.
func StartVCenter(release string) (*VCenter, error) {
	if _, ok := ReleaseNamed(release); !ok {
		return nil, fmt.Errorf("the lab has no vSphere %s; use 6.7U3, 7.0, 7.0U2, 7.0U3, 8.0U3 or 9.0", release)
	}
	model := simulator.VPX()
	model.Datacenter, model.Cluster, model.ClusterHost, model.Host, model.Machine, model.Portgroup = 2, 1, 2, 0, 0, 0
	if err := model.Create(); err != nil {
		return nil, fmt.Errorf("starting the simulator: %w", err)
	}
	v := &VCenter{CA: NewAuthority(), model: model}
	v.cert.Store(v.CA.Issue(nextYear()))
	v.nameInventory()
	v.SetVersion(release)
	v.addAccounts()
	model.Map().Handler = v.intercept

	service := model.Service
	v.backend = service.NewServer()
	service.Listen.User = url.User(Username) // with its default user, the simulator accepts any login
	policies := pbmsim.New()
	v.addStorage(policies)
	service.RegisterSDK(policies)
	patterns, tagging := vapisim.New(service.Listen, model.Map())
	for _, pattern := range patterns {
		service.Handle(pattern, tagging)
	}
	service.ServeMux.HandleFunc("/certs/download.zip", v.serveCA)
	v.front = v.serveFront(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.Requests.Add(1)
		time.Sleep(time.Duration(v.Latency.Load()))

		if !v.intercepts(w, nameOfCall(r)) {
			service.ServeMux.ServeHTTP(w, r)
		}
	}))
	return v, nil
}

func (v *VCenter) serveCA(w http.ResponseWriter, _ *http.Request) {
	archive := zip.NewWriter(w)
	fmt.Fprint(must(archive.Create("certs/lin/lab.0")), v.CA.PEM)
	_ = archive.Close() // the client may be gone
}

func serveTLS(cert *atomic.Pointer[tls.Certificate], handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // refused handshakes are what many tests are about
	server.TLS = &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{*cert.Load()}}, nil
	}}
	server.StartTLS()
	return server
}

// Close stops the vCenter, whose port then refuses connections.
func (v *VCenter) Close() {
	v.closing.Do(func() {
		// The front's own Close would wait for a real driver's request for updates, which the simulator never ends.
		_ = v.front.Config.Close()
		v.backend.Close()
		v.model.Remove()
	})
}

// Port returns its port on 127.0.0.1.
func (v *VCenter) Port() int { return portOf(v.front.Listener) }

func portOf(l net.Listener) int {
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return must(strconv.Atoi(port))
}

// Thumbprint returns the SHA-1 thumbprint of its certificate.
func (v *VCenter) Thumbprint() string { return soap.ThumbprintSHA1(v.cert.Load().Leaf) }

// Renew gives it a new certificate from the same CA.
func (v *VCenter) Renew(until time.Time) { v.cert.Store(v.CA.Issue(until)) }

// Version returns the name of its release.
func (v *VCenter) Version() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.release
}

// SetVersion upgrades vCenter and its hosts, and gives vCenter the TLS of that release.
func (v *VCenter) SetVersion(name string) {
	release, _ := ReleaseNamed(name)
	v.mu.Lock()
	v.release = name
	v.mu.Unlock()
	v.EditAbout(func(about *types.AboutInfo) {
		about.Version, about.ApiVersion, about.Build, about.OsType = release.Version, release.APIVersion, release.Build, "linux-x64"
	})
	for i := range 2 {
		v.SetHostVersion(i, name)
	}

	v.SetExtendedMasterSecret(version.AtLeast(release.Version, "8.0"))
}

// EditAbout changes what vCenter says of itself.
func (v *VCenter) EditAbout(edit func(*types.AboutInfo)) {
	editObject(v, all[*simulator.ServiceInstance](v, types.ManagedObjectReference{Type: "ServiceInstance", Value: "ServiceInstance"})[0],
		func(instance *simulator.ServiceInstance) { edit(&instance.Content.About) })
}

// Config returns a vsphere.yaml for this vCenter, with the password in VSPHERE_PASSWORD.
func (v *VCenter) Config() string {
	return fmt.Sprintf(`clusterID: lab
vcenters:
  - server: 127.0.0.1
    port: %d
    datacenters: [%s]
    username: %s
    passwordEnv: VSPHERE_PASSWORD
    thumbprint: "%s"
`, v.Port(), Datacenter, Username, v.Thumbprint())
}
