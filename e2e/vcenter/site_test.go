package vcenter_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/cli"
	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// site is a vCenter, a vsphere.yaml for it, and what a cluster on it would show.
type site struct {
	*testing.T
	vc       *lab.VCenter
	settings string
	cluster  collect.Cluster
	// preflight makes the checks those of install.
	preflight bool
}

func nextYear() time.Time { return time.Now().AddDate(1, 0, 0) }

func newSite(t *testing.T) *site {
	t.Helper()

	if testing.Short() {
		t.Skip("each of these tests starts a simulated vCenter, and many run govc")
	}

	vc, err := lab.StartVCenter("8.0U3")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(vc.Close)

	s := &site{T: t, vc: vc, settings: vc.Config()}
	s.cluster.Configs = map[driver.Name]*driverconf.Conf{}
	s.cluster.Cluster = evidence.Cluster{
		API:            evidence.Saw(evidence.API{Version: "v1.34.0"}),
		Distribution:   evidence.Saw("kubeadm"),
		Nodes:          evidence.Saw[[]corev1.Node](nil),
		StorageClasses: evidence.Saw[[]storagev1.StorageClass](nil),
		PVs:            evidence.Saw[[]corev1.PersistentVolume](nil),
		Installed:      evidence.Saw[[]*evidence.Installed](nil),
		Revisions:      evidence.Saw[[]evidence.Revision](nil),
		KeptIDs:        evidence.Saw(evidence.KeptIDs{}),
	}

	return s
}

func (s *site) must(err error) {
	s.Helper()

	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) address() string { return fmt.Sprintf("127.0.0.1:%d", s.vc.Port()) }

// addNode adds an initialized node, and its VM on a host.
func (s *site) addNode(name string, host int) lab.Places {
	node := lab.Node(name, "kubeadm", lab.Worker)
	node.Spec.ProviderID, node.Spec.Taints = "vsphere://"+lab.UUID(name), nil
	s.cluster.Nodes.Value = append(s.cluster.Nodes.Value, *node)

	s.vc.AddVM(name, host)

	return s.vc.PlacesOf(name)
}

func (s *site) config() *config.Config {
	s.Helper()

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: []byte(s.settings)}}, nil)
	s.must(err)

	return cfg
}

// plan renders the settings.
func (s *site) plan() collect.Request {
	s.Helper()

	withPasswords, err := s.config().ReadPasswords(func(string) string { return lab.Password })
	s.must(err)

	versions := facts.Facts{VSphereVersion: s.vc.Version(), KubeVersion: "1.34"}

	p, err := plan.New(withPasswords, versions, plan.Options{})
	s.must(err)

	out, err := p.Render(p.Config)
	s.must(err)

	request := collect.Request{Rendered: out.Releases, Settings: map[driver.Name]*config.Config{}}
	for _, d := range p.Config.Enabled() {
		request.Settings[d] = p.Config
	}

	return request
}

// gather returns the evidence as it comes back from a file, and requires that to give the same report.
func (s *site) gather() *evidence.Evidence {
	s.Helper()

	request := s.plan()
	request.Preflight = s.preflight
	request.AllPermissions = true
	systems := &collect.Systems{Access: kube.Access{Timeout: time.Minute}}

	live, err := systems.Evidence(s.Context(), &s.cluster, request)
	s.must(err)

	file, err := live.Encode("test")
	s.must(err)

	if lab.Reveals(string(file), lab.Password) {
		s.Errorf("the evidence has the password:\n%s", file)
	}

	saved, err := evidence.Decode("evidence.json", file)
	s.must(err)

	got, want := findings(doctor.Diagnose(saved, nil).Checks), findings(doctor.Diagnose(live, nil).Checks)
	if got.String() != want.String() {
		s.Errorf("the saved evidence gives:\n%s\nwant:\n%s", got, want)
	}

	return saved
}

// findings are those of one check, the worst first.
type findings []*doctor.Finding

// judge returns the findings of one check.
func judge(seen *evidence.Evidence, id string) findings {
	return doctor.Diagnose(seen, nil).Of(id).Checks
}

func (s *site) check(id string) findings {
	s.Helper()
	return judge(s.gather(), id)
}

func (all findings) String() string {
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintf(&text, "%s [%s] %s: %s\n%s\n", f.Status, f.ID, f.Subject, f.Message, f.Remedy)
	}

	return text.String()
}

// expect requires the worst finding to have a status, and all of them together to have the parts.
func (s *site) expect(found findings, status doctor.Status, parts ...string) {
	s.Helper()

	if len(found) == 0 || found[0].Status != status || found[0].IsIdle() {
		s.Fatalf("want %s, got:\n%s", status, found)
	}
	s.contains(found.String(), parts...)
}

func (s *site) contains(text string, parts ...string) {
	s.Helper()

	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// runInit runs init with no cluster. It returns the vCenter that was written, or nil, and the messages.
func (s *site) runInit(flags ...string) (*config.VCenter, string) {
	s.Helper()
	args := append([]string{
		"init", "-f", "-", "--kubeconfig", filepath.Join(s.TempDir(), "none"),
		"--server", s.address(), "--username", lab.Username, "--datacenter", lab.Datacenter,
	}, flags...)

	var stdout, stderr bytes.Buffer
	variables := map[string]string{"VSPHERE_PASSWORD": lab.Password}

	code := cli.Run(s.Context(), args, cli.Env{
		Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return variables[name] },
	})
	if code != 0 {
		return nil, stderr.String()
	}

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: stdout.Bytes()}}, nil)
	s.must(err)
	s.settings = stdout.String()

	return &cfg.VCenters[0], stderr.String()
}

func (s *site) write(name string, data []byte) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), name)
	s.must(os.WriteFile(path, data, 0o600))

	return path
}

// serve starts a server on loopback, with TLS if there is a certificate.
func (s *site) serve(cert *tls.Certificate, handler http.Handler) *url.URL {
	s.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Cleanup(server.Close)

	if cert == nil {
		server.Start()
	} else {
		server.TLS = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{*cert}}
		server.StartTLS()
	}

	location, err := url.Parse(server.URL)
	s.must(err)

	return location
}

// forwarder passes requests on to the vCenter.
func (s *site) forwarder() http.Handler {
	forwarder := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: s.address()})
	forwarder.Transport = s.transport()

	return forwarder
}

// transport trusts the vCenter.
func (s *site) transport() *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(s.vc.CA.PEM))

	return &http.Transport{TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}}
}

// intercept puts a server in front of the vCenter. A request goes on unless handled returns true.
func (s *site) intercept(handled func(w http.ResponseWriter, r *http.Request, body string) bool) {
	s.Helper()
	cert, forwarder := s.vc.CA.Issue(nextYear()), s.forwarder()
	front := s.serve(cert, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)

		r.Body = io.NopCloser(bytes.NewReader(body))
		if !handled(w, r, string(body)) {
			forwarder.ServeHTTP(w, r)
		}
	}))

	s.settings = strings.NewReplacer(
		fmt.Sprintf("port: %d", s.vc.Port()), "port: "+front.Port(),
		s.vc.Thumbprint(), vcenter.Thumbprint(cert.Leaf),
	).Replace(s.settings)
}
