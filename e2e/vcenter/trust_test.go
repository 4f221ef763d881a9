package vcenter_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// companySite has a certificate that this machine trusts, and settings that say nothing about trust.
func companySite(t *testing.T, issuer *lab.Authority) *site {
	t.Helper()
	s := newSite(t)
	s.vc.CA = issuer
	s.vc.Renew(nextYear())
	s.settings, _, _ = strings.Cut(s.settings, "    thumbprint:")

	return s
}

func TestInitWritesTheCAThatOnlyThisMachineTrusts(t *testing.T) {
	for name, issuer := range map[string]*lab.Authority{
		"a root": companyCA,
		"an intermediate that vCenter does not present": companyIntermediateCA,
	} {
		t.Run(name, func(t *testing.T) {
			s := companySite(t, issuer)

			written, messages := s.runInit()
			if written == nil || written.Trust != (config.Trust{CA: issuer.PEM}) {
				t.Fatalf("it wrote %+v:\n%s", written, messages)
			}
			s.contains(messages, "only public roots")

			s.vc.Renew(nextYear())
			s.expect(s.check("certificate"), doctor.Pass)
		})
	}
}

func TestInitPinsACertificateThatIsTrustedWithoutItsCA(t *testing.T) {
	s := newSite(t)
	front := s.serve(loneCertificate, s.forwarder())

	written, messages := s.runInit("--server", front.Host)
	if written == nil || written.Trust != (config.Trust{Thumbprint: vcenter.Thumbprint(loneCertificate.Leaf)}) {
		t.Fatalf("it wrote %+v:\n%s", written, messages)
	}
}

// makeLive makes the settings' drivers run, with a config that has some trust, and returns their workloads.
func (s *site) makeLive(trust evidence.Trust) []*driver.Workload {
	s.Helper()

	var all []*driver.Workload
	for _, release := range s.plan().Rendered {
		workloads, err := driver.WorkloadsIn(release.Objects)
		s.must(err)

		for _, w := range workloads {
			w.Desired, w.Ready = 1, 1
		}

		d := workloads[0].Role.Driver()
		vc := evidence.VCenter{Server: "127.0.0.1", Trust: trust}
		file := evidence.ConfigFile{Found: true, Settings: evidence.Settings{VCenters: []evidence.VCenter{vc}}}

		live := &evidence.Installed{Driver: d, Workloads: workloads, Config: evidence.Saw(file)}
		s.cluster.Installed.Value = append(s.cluster.Installed.Value, live)
		all = append(all, workloads...)
	}

	return all
}

const (
	onlyCPI = "csi: {enabled: false}\n"
	onlyCSI = "cpi: {enabled: false}\n"

	certFile           = "[{name: SSL_CERT_FILE, value: /ca/ca.pem}]"
	controllerVariable = "csi: {controller: {env: " + certFile + "}}"

	mountingRoots = `patches:
  - target: {kind: DaemonSet}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: ca, configMap: {name: ca}}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: ca, mountPath: /etc/ssl/certs}}
`
	patchingConfig = `patches:
  - target: {kind: ConfigMap}
    patch: |
      - {op: replace, path: /data/vsphere.conf, value: "global: {caFile: /ca/ca.pem}"}
`
	patchingAllButTheSyncer = `patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: vsphere-csi-controller, namespace: vmware-system-csi}
      spec: {template: {spec: {containers: [{name: vsphere-csi-controller, env: ` + certFile + `}]}}}
`
)

func TestInstallWithoutTrust(t *testing.T) {
	editLive := func(edit func(*driver.Workload)) func(*site) {
		return func(s *site) {
			for _, w := range s.makeLive(evidence.Trust{}) {
				edit(w)
			}
		}
	}

	for name, test := range map[string]struct {
		settings string
		live     func(*site)
		want     doctor.Status
	}{
		"a first install":             {want: doctor.Fail},
		"with SSL_CERT_FILE":          {settings: onlyCSI + controllerVariable, want: doctor.Unknown},
		"with it for one driver only": {settings: "cpi: {env: " + certFile + "}", want: doctor.Fail},
		"with it not for the syncer":  {settings: onlyCSI + patchingAllButTheSyncer, want: doctor.Fail},
		"with roots from a patch":     {settings: onlyCPI + mountingRoots, want: doctor.Unknown},
		"with a patched config":       {settings: onlyCPI + patchingConfig, want: doctor.Unknown},

		"over drivers that run without": {live: editLive(func(*driver.Workload) {}), want: doctor.Warn},
		"over drivers that are down":    {live: editLive(func(w *driver.Workload) { w.Ready = 0 }), want: doctor.Fail},
		"over drivers that have a CA": {
			live: func(s *site) { s.makeLive(evidence.Trust{HasCA: true}) },
			want: doctor.Fail,
		},
		"over the site's own image": {
			live: editLive(func(w *driver.Workload) { w.Main.Image = "registry.example.com:5000/with-ca:1" }),
			want: doctor.Fail,
		},
		"over a mount that would be dropped": {
			settings: onlyCPI,
			live: editLive(func(w *driver.Workload) {
				w.Main.VolumeMounts = []corev1.VolumeMount{{MountPath: "/etc/pki/"}}
			}),
			want: doctor.Fail,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := companySite(t, companyCA)

			s.settings, s.preflight = s.settings+test.settings, true
			if test.live != nil {
				test.live(s)
			}

			found := s.check("certificate")
			s.expect(found, test.want)

			if blocks := slices.ContainsFunc(found, (*doctor.Finding).Blocks); blocks != (test.want == doctor.Fail) {
				t.Errorf("blocks is %t for:\n%s", blocks, found)
			}
		})
	}
}

func TestInsecureIsNeverCalledTrusted(t *testing.T) {
	s := companySite(t, companyCA)
	s.settings += "    insecure: true\n"
	s.expect(s.check("certificate"), doctor.Warn, "is not verified", s.vc.Thumbprint())

	s.preflight = true
	if found := s.check("certificate"); len(found) != 1 || !found[0].IsIdle() {
		t.Errorf("before an install, which has its own warning, it says:\n%s", found)
	}
}

func TestDoctorOnLiveDriversWithoutTrust(t *testing.T) {
	s := companySite(t, companyCA)
	s.settings = s.vc.Config() + onlyCPI
	s.makeLive(evidence.Trust{})

	seen := s.gather()
	s.expect(judge(seen, "certificate"), doctor.Warn, "no public CA has issued its certificate")

	lines := []string{"Cannot connect to vCenter: x509: certificate signed by unknown authority"}
	logs := []evidence.Log{{PodReady: true, Lines: evidence.Saw(lines)}}
	seen.Driver(driver.CPI).Workloads.Value[0].Running = &evidence.Running{Logs: evidence.Saw(logs)}
	s.expect(judge(seen, "certificate"), doctor.Fail, "no public CA has issued its certificate")
}

// zipOf takes pairs of a name and a text.
func (s *site) zipOf(files ...string) []byte {
	s.Helper()

	var data bytes.Buffer

	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(files, 2) {
		file, err := archive.Create(pair[0])
		s.must(err)

		_, err = io.WriteString(file, pair[1])
		s.must(err)
	}

	s.must(archive.Close())

	return data.Bytes()
}

func TestInitReadsVCentersZip(t *testing.T) {
	const revocationList = "-----BEGIN X509 CRL-----\nAAAA\n-----END X509 CRL-----\n"

	s := newSite(t)
	ca := s.vc.CA.PEM
	download := s.zipOf("certs/lin/a.0", ca, "certs/lin/a.r0", revocationList, "certs/win/a.0.crt", ca)

	written, messages := s.runInit("--ca-file", s.write("download.zip", download))
	if written == nil || written.CA != ca {
		t.Fatalf("it wrote %+v:\n%s", written, messages)
	}

	for want, archive := range map[string][]byte{
		"holds no PEM certificate":   s.zipOf("certs/lin/a.r0", revocationList),
		"not a readable zip archive": download[:len(download)/2],
		"unpacks to more than 4 MiB": s.zipOf("a", strings.Repeat("a", 3<<20), "b", strings.Repeat("b", 3<<20)),
	} {
		_, messages = s.runInit("--ca-file", s.write("download.zip", archive))
		s.contains(messages, want, "download it again")
	}
}

func TestInitKeepsAThumbprintIfVCenterPublishesNoCA(t *testing.T) {
	s := newSite(t)
	cert, forwarder := s.vc.CA.Issue(nextYear()), s.forwarder()
	front := s.serve(cert, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/certs/") {
			http.NotFound(w, r)
		} else {
			forwarder.ServeHTTP(w, r)
		}
	}))

	pin := vcenter.Thumbprint(cert.Leaf)

	written, messages := s.runInit("--server", front.Host, "--thumbprint", pin)
	if written == nil || written.Trust != (config.Trust{Thumbprint: pin}) {
		t.Fatalf("it wrote %+v:\n%s", written, messages)
	}
}
