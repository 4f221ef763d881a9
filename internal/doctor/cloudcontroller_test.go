package doctor

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// findingsOf runs one check, and returns a line for each finding.
func findingsOf(run func(*Evidence, *report), e *Evidence) string {
	r := &report{check: &Check{}}
	run(e, r)

	var lines []string
	for _, f := range r.findings {
		lines = append(lines, fmt.Sprintf("%s %s: %s; %s", f.Status, f.Subject, f.Message, f.Remedy))
	}

	return strings.Join(lines, "\n")
}

// requireFindings expects text among the findings, or none at all if the text is empty.
func requireFindings(t *testing.T, got, want string) {
	t.Helper()

	if !strings.Contains(got, want) || (want == "") != (got == "") {
		t.Errorf("the findings are %q, want %q", got, want)
	}
}

// startedNode returns a Ready node that RKE2 or K3s runs with a command line.
func startedNode(name, program, line, env string) corev1.Node {
	args, _ := json.Marshal(strings.Fields(line))

	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	node.Annotations = map[string]string{program + ".io/node-args": string(args), program + ".io/node-env": env}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}

	return node
}

func TestBuiltInCloudController(t *testing.T) {
	const (
		off      = "server --disable-cloud-controller"
		external = "server --cloud-provider-name external"
		vsphere  = "server --cloud-provider-name rancher-vsphere"
		blocked  = "fail node n0"
	)

	for name, c := range map[string]struct {
		program, version string
		commands         []string
		env              string
		leaseHeld        bool
		want             string
	}{
		"K3s with ServiceLB":   {program: "k3s", commands: []string{off, "agent"}, leaseHeld: true},
		"K3s from config.yaml": {program: "k3s", commands: []string{off + " true"}, leaseHeld: true},
		"K3s, set twice":       {program: "k3s", commands: []string{off + " true --disable-cloud-controller"}},
		"K3s, a short flag":    {program: "k3s", commands: []string{off + " -d /data"}},
		"K3s with SQLite":      {program: "k3s", commands: []string{"server"}, want: blocked},
		"K3s, set to false":    {program: "k3s", commands: []string{off + " false"}, want: blocked},
		"K3s, one of two":      {program: "k3s", commands: []string{off, "server"}, want: "fail node n1"},
		"K3s, a variable that it does not read": {
			program: "k3s", commands: []string{"server"}, env: `{"K3S_DISABLE_CLOUD_CONTROLLER":"true"}`, want: blocked,
		},
		"K3s, servers without agents": {
			program: "k3s", commands: []string{"agent --node-name server"}, leaseHeld: true, want: "unknown",
		},

		"RKE2 as it comes":       {program: "rke2", version: "1.34", commands: []string{"server"}, want: blocked},
		"RKE2 1.35 and external": {program: "rke2", version: "1.35", commands: []string{external}},
		"RKE2 1.36 and external": {program: "rke2", version: "1.36", commands: []string{external}, want: blocked},
		"RKE2 with its charts":   {program: "rke2", version: "1.36", commands: []string{vsphere}},
		"RKE2 with a variable": {
			program: "rke2", version: "1.36", commands: []string{"server"},
			env: `{"RKE2_CLOUD_PROVIDER_NAME":"rancher-vsphere"}`,
		},
		"RKE2 with ServiceLB": {
			program: "rke2", version: "1.34", commands: []string{vsphere + " --enable-servicelb true"}, leaseHeld: true,
		},
		"RKE2, just turned off": {program: "rke2", version: "1.34", commands: []string{off}, leaseHeld: true},
		"RKE2 with a static pod left over": {
			program: "rke2", version: "1.34", commands: []string{external}, leaseHeld: true, want: "fail Lease",
		},

		"kubeadm": {program: "kubeadm", commands: []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			e := &Evidence{Now: time.Now(), Cluster: &kube.State{Distribution: c.program, Version: c.version}}
			for i, line := range c.commands {
				e.Cluster.Nodes = append(e.Cluster.Nodes, startedNode(fmt.Sprint("n", i), c.program, line, c.env))
			}

			if c.leaseHeld {
				e.Leases.Value = []coordinationv1.Lease{{
					ObjectMeta: metav1.ObjectMeta{Name: c.program + "-cloud-controller-manager"},
					Spec:       coordinationv1.LeaseSpec{RenewTime: &metav1.MicroTime{Time: e.Now}},
				}}
			}

			requireFindings(t, findingsOf(checkCloudController, e), c.want)
		})
	}
}
