package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

const withAlerts = "csi: {prometheusRule: {enabled: true}}"

// ruleGroups returns the rules as Prometheus reads them from a file.
func (r rendered) ruleGroups() []byte {
	rules, _ := r.Split("PrometheusRule")
	if len(rules) != 1 {
		r.Fatalf("there are %d PrometheusRules", len(rules))
	}

	return must(yaml.Marshal(rules[0].Object["spec"]))
}

// testdata/alerts.yaml has series with the names and labels of the driver's pkg/common/prometheus/metrics.go.
func TestAlertsFireAndStayQuiet(t *testing.T) {
	if testing.Short() {
		t.Skip("this needs promtool")
	}

	dir := t.TempDir()
	files := map[string][]byte{
		"rules.yaml":  mustRender(t, newest, withAlerts).ruleGroups(),
		"alerts.yaml": []byte(testdata("alerts.yaml")),
	}

	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for _, args := range [][]string{{"check", "rules", "rules.yaml"}, {"test", "rules", "alerts.yaml"}} {
		command := exec.CommandContext(t.Context(), must(lab.Program("prometheus", "promtool")), args...)
		command.Dir = dir

		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, out)
		}
	}
}

func TestNoAlertIsOnAMetricThatTheVersionLacks(t *testing.T) {
	const fullSync = "vsphere_full_sync_ops_histogram"

	contains(t, string(mustRender(t, on("7.0", "1.20", "kubeadm"), withAlerts).ruleGroups()), "!"+fullSync)
	contains(t, string(mustRender(t, on("7.0", "1.21", "kubeadm"), withAlerts).ruleGroups()), fullSync)
}

func TestKubeContextIsNeitherRenderedNorRecorded(t *testing.T) {
	const named = "kubeContext: on-my-laptop"

	if mustRender(t, newest, named).text() != mustRender(t, newest).text() {
		t.Error("kubeContext changes the output")
	}

	if _, isValue := must(planOf(newest, named)).Config.Values()["kubeContext"]; isValue {
		t.Error("kubeContext is among the values of the release")
	}
}
