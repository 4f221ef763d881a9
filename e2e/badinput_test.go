package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// silentPort returns a port of loopback that accepts connections and never answers.
func silentPort(tb testing.TB) string {
	tb.Helper()

	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	return port
}

// closedPort refuses connections on loopback.
const closedPort = "1"

// badInput is one thing that install must refuse.
type badInput struct {
	name string
	// prepare, if set, changes the lab. flags, if set, returns more flags for install.
	prepare func(*env)
	flags   func(*env) string
	// want holds parts of the error.
	want []string
	// logins is how often install may log in to vCenter before it refuses.
	logins int64
}

func badConfigs() []badInput {
	return []badInput{
		{
			name:  "missing file",
			flags: func(*env) string { return "-f nowhere.yaml" },
			want:  []string{"cannot read nowhere.yaml"},
		},
		{
			name:    "malformed file",
			prepare: func(e *env) { e.configure("csi: [\n") },
			want:    []string{"vsphere.yaml:9: not valid YAML"},
		},
		{
			name:    "unknown key",
			prepare: func(e *env) { e.configure("topolgy: {}\n") },
			want:    []string{"vsphere.yaml:9: topolgy", `did you mean "topology"`},
		},
		{
			name:    "no password",
			prepare: func(e *env) { clear(e.vars) },
			want:    []string{"vsphere.yaml:7", "VSPHERE_PASSWORD is not set"},
		},
		{
			name:    "user without a domain",
			prepare: func(e *env) { e.configure("", "@vsphere.local", "") },
			want:    []string{"vsphere.yaml:6", "CSI 3.7.3 would exit at start; write k8s@vsphere.local"},
		},
	}
}

func badVCenters() []badInput {
	usePort := func(e *env, port string) { e.configure("", fmt.Sprint("port: ", e.vc.Port()), "port: "+port) }

	return []badInput{
		{
			name:    "wrong password",
			prepare: func(e *env) { e.vars["VSPHERE_PASSWORD"] = "n0t-this" },
			want:    []string{"rejected the login of k8s@vsphere.local"},
			logins:  1,
		},
		{
			name:    "untrusted certificate",
			prepare: func(e *env) { e.configure("", "    thumbprint:", "    #") },
			want:    []string{"is not trusted", `thumbprint: "`},
		},
		{
			name:    "wrong thumbprint",
			prepare: func(e *env) { e.vc.Renew(nextYear()) },
			want:    []string{"does not match the configured thumbprint"},
		},
		{
			name:    "unknown datacenter",
			prepare: func(e *env) { e.configure("", lab.Datacenter, "Lab") },
			want:    []string{"datacenter 'Lab'", "'Annex', 'Lab Datacenter'"},
			logins:  1,
		},
		{
			name:    "ESXi host",
			prepare: func(e *env) { e.vc.EditAbout(func(about *types.AboutInfo) { about.ApiType = "HostAgent" }) },
			want:    []string{"is an ESXi host"},
		},
		{
			name:    "vCenter refuses",
			prepare: func(e *env) { usePort(e, closedPort) },
			want:    []string{"cannot reach vCenter", "refused"},
		},
		{
			name:    "vCenter is silent",
			prepare: func(e *env) { usePort(e, silentPort(e)) },
			flags:   func(*env) string { return "--timeout 1s" },
			want:    []string{"vCenter 127.0.0.1", "did not answer within 1s"},
		},
		{
			name:    "old vSphere",
			prepare: func(e *env) { e.vc.SetVersion("6.7U2") },
			want:    []string{"vSphere 6.7U2 is not supported", "6.7U3 or later"},
		},
	}
}

func badClusters() []badInput {
	atPort := func(e *env, port string) string {
		return "--kubeconfig " + get(e.WriteKubeconfig("https://127.0.0.1:"+port, lab.AdminToken))(e)
	}

	return []badInput{
		{
			name:  "cluster refuses",
			flags: func(e *env) string { return atPort(e, closedPort) },
			want:  []string{"cannot reach the cluster", "refused"},
		},
		{
			name:  "cluster is silent",
			flags: func(e *env) string { return "--timeout 1s " + atPort(e, silentPort(e)) },
			want:  []string{"the cluster at", "did not answer within 1s"},
		},
		{
			name:  "wrong token",
			flags: func(e *env) string { return "--kubeconfig " + get(e.WriteKubeconfig(e.Server(), "x"))(e) },
			want:  []string{"rejected the kubeconfig's credentials"},
		},
		{
			name:    "old Kubernetes",
			prepare: func(e *env) { e.proxy.ReportVersion("v1.19.16") },
			want:    []string{"Kubernetes 1.19 is not supported", "1.20 or later"},
		},
		{
			name:    "foreign providerID",
			prepare: func(e *env) { e.patch("nodes.v1.//worker-1", `{"spec":{"providerID":"rke2://worker-1"}}`) },
			want:    []string{"rke2://worker-1", "cpi.enabled: false"},
			logins:  1,
		},
		{
			name: "patch that the server refuses",
			prepare: func(e *env) {
				const patch = `[{"op": "add", "path": "/spec/replica", "value": 2}]`
				e.configure(`patches: [{target: {kind: Deployment}, patch: '` + patch + `'}]`)
			},
			want:   []string{"would refuse Deployment", "replica"},
			logins: 1,
		},
		{
			name:   "kind that the cluster lacks",
			flags:  func(*env) string { return "--set csi.serviceMonitor.enabled=true" },
			want:   []string{"ServiceMonitor", "install its CRD first"},
			logins: 1,
		},
	}
}

func TestBadInputWritesNothing(t *testing.T) {
	for _, c := range slices.Concat(badConfigs(), badVCenters(), badClusters()) {
		t.Run(c.name, func(t *testing.T) {
			e := newEnv(t, setup{})
			if c.prepare != nil {
				c.prepare(e)
			}

			line := "install"
			if c.flags != nil {
				line += " " + c.flags(e)
			}

			r := e.refuses(line, c.want...)
			if n := strings.Count("\n"+r.stderr, "\nerror:"); n != 1 || r.stdout != "" {
				t.Errorf("want one error and no data:\n%s", r)
			}

			if n := e.vc.Logins.Load(); n != c.logins {
				t.Errorf("%d logins, want %d", n, c.logins)
			}
		})
	}
}
