package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func silentPort(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

const closedPort = "1"

func TestBadInputWritesNothing(t *testing.T) {
	port := func(e *env) string { return fmt.Sprint("port: ", e.vc.Port()) }
	for name, c := range map[string]struct {
		prepare func(*testing.T, *env) (flags string)
		want    []string
		logins  int64
	}{
		"missing file":   {func(*testing.T, *env) string { return "-f nowhere.yaml" }, []string{"cannot read nowhere.yaml"}, 0},
		"malformed file": {func(_ *testing.T, e *env) string { e.configure("csi: [\n"); return "" }, []string{"vsphere.yaml:9: not valid YAML"}, 0},
		"unknown key":    {func(_ *testing.T, e *env) string { e.configure("topolgy: {}\n"); return "" }, []string{"vsphere.yaml:9: topolgy", `did you mean "topology"`}, 0},
		"no password":    {func(_ *testing.T, e *env) string { clear(e.vars); return "" }, []string{"vsphere.yaml:7", "VSPHERE_PASSWORD is not set"}, 0},
		"user without a domain": {
			func(_ *testing.T, e *env) string { e.configure("", "@vsphere.local", ""); return "" },
			[]string{"vsphere.yaml:6", "CSI 3.7.3 would exit at start; write k8s@vsphere.local"}, 0,
		},
		"wrong password": {func(_ *testing.T, e *env) string { e.vars["VSPHERE_PASSWORD"] = "n0t-this"; return "" }, []string{"rejected the login of k8s@vsphere.local"}, 1},
		"untrusted certificate": {
			func(_ *testing.T, e *env) string { e.configure("", "    thumbprint:", "    #"); return "" }, []string{"is not trusted", `thumbprint: "`}, 0,
		},
		"wrong thumbprint": {func(_ *testing.T, e *env) string { e.vc.Renew(nextYear()); return "" }, []string{"does not match the configured thumbprint"}, 0},
		"unknown datacenter": {
			func(_ *testing.T, e *env) string { e.configure("", lab.Datacenter, "Lab"); return "" }, []string{"datacenter 'Lab'", "'Annex', 'Lab Datacenter'"}, 1,
		},
		"ESXi host": {func(_ *testing.T, e *env) string {
			e.vc.EditAbout(func(about *types.AboutInfo) { about.ApiType = "HostAgent" })
			return ""
		}, []string{"is an ESXi host"}, 0},
		"vCenter refuses": {func(_ *testing.T, e *env) string { e.configure("", port(e), "port: "+closedPort); return "" }, []string{"cannot reach vCenter", "refused"}, 0},
		"vCenter is silent": {
			func(t *testing.T, e *env) string {
				t.Helper()
				e.configure("", port(e), "port: "+silentPort(t))
				return "--timeout 1s"
			},
			[]string{"vCenter 127.0.0.1", "did not answer within 1s"}, 0,
		},
		"cluster refuses": {func(_ *testing.T, e *env) string {
			return "--kubeconfig " + get(e.WriteKubeconfig("https://127.0.0.1:"+closedPort, lab.AdminToken))(e)
		}, []string{"cannot reach the cluster", "refused"}, 0},
		"cluster is silent": {func(t *testing.T, e *env) string {
			t.Helper()
			return "--timeout 1s --kubeconfig " + get(e.WriteKubeconfig("https://127.0.0.1:"+silentPort(t), lab.AdminToken))(e)
		}, []string{"the cluster at", "did not answer within 1s"}, 0},
		"wrong token": {func(_ *testing.T, e *env) string { return "--kubeconfig " + get(e.WriteKubeconfig(e.Server(), "x"))(e) }, []string{"rejected the kubeconfig's credentials"}, 0},
		"old vSphere": {func(_ *testing.T, e *env) string { e.vc.SetVersion("6.7U2"); return "" }, []string{"vSphere 6.7U2 is not supported", "6.7U3 or later"}, 0},
		"old Kubernetes": {
			func(_ *testing.T, e *env) string { e.proxy.ReportVersion("v1.19.16"); return "" }, []string{"Kubernetes 1.19 is not supported", "1.20 or later"}, 0,
		},
		"foreign providerID": {func(_ *testing.T, e *env) string {
			e.patch("nodes.v1.//worker-1", `{"spec":{"providerID":"rke2://worker-1"}}`)
			return ""
		}, []string{"rke2://worker-1", "cpi.enabled: false"}, 1},
		"patch that the server refuses": {func(_ *testing.T, e *env) string {
			e.configure(`patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/replica", "value": 2}]'}]`)
			return ""
		}, []string{"would refuse Deployment", "replica"}, 1},
		"kind that the cluster lacks": {func(*testing.T, *env) string { return "--set csi.snapshots.enabled=true" }, []string{"external-snapshotter", "install its CRD first"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, setup{})
			r := e.refuses("install "+c.prepare(t, e), c.want...)
			if n := strings.Count("\n"+r.stderr, "\nerror:"); n != 1 || r.stdout != "" {
				t.Errorf("want one error and no data:\n%s", r)
			}
			if n := e.vc.Logins.Load(); n != c.logins {
				t.Errorf("%d logins, want %d", n, c.logins)
			}
		})
	}
}
