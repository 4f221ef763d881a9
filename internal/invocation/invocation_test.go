package invocation

import (
	"os/exec"
	"testing"
)

func TestLinesRepeatTheFlags(t *testing.T) {
	all := Flags{
		Files: []string{"a.yaml", "b.yaml"}, Facts: "facts.yaml", Namespace: "ns", Kubeconfig: "kc", Context: "prod",
	}

	for got, want := range map[string]string{
		Flags{}.Tool("install"):             "vsphere-install install",
		Flags{Plugin: true}.Tool("install"): "helm vsphere install",
		all.Kubectl("get", "nodes"):         "kubectl get nodes --kubeconfig kc --context prod",
		all.OnlyCluster().Tool("import"):    "vsphere-install import --kubeconfig kc --kube-context prod",

		all.Tool("doctor", "--fix"): "vsphere-install doctor --fix -f a.yaml -f b.yaml -n ns " +
			"--kubeconfig kc --kube-context prod",
		Flags{Facts: "f", Context: "c"}.ApplySecrets("a=b"): "vsphere-install render --secrets only --set a=b " +
			"--facts f --kube-context c | kubectl apply --server-side -f - --context c",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAShellReadsEachValueAsOneWord(t *testing.T) {
	for _, name := range []string{"two words", `it's "quoted"`, "$(exit 1) `exit 1`", "a;b|c&d", "*", `back\slash`} {
		script := `kubectl() { printf '%s\n' "$@"; }; ` + Flags{Context: name}.Kubectl(name)

		got, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		if want := name + "\n--context\n" + name + "\n"; string(got) != want || err != nil {
			t.Errorf("%s printed %q, %v", script, got, err)
		}
	}
}
