package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// checkPods finds the labels and tolerations that the API server would refuse, which in Git shows only at the sync.
func (c *Config) checkPods() (problems problem.List) {
	pods := c.renderedPods()

	for _, key := range slices.Sorted(maps.Keys(pods)) {
		pod := pods[key]

		problems = append(problems, c.checkLabels(key+".nodeSelector", pod.NodeSelector)...)
		problems = append(problems, c.checkLabels(key+".podLabels", pod.PodLabels)...)

		for i, toleration := range pod.Tolerations {
			if err := checkToleration(toleration); err != nil {
				problems = append(problems, c.Locate(fmt.Sprintf("%s.tolerations[%d]", key, i), err))
			}
		}
	}

	return append(problems, c.checkLabels("csi.snapshots.class.labels", c.CSI.Snapshots.Class.Labels)...)
}

// renderedPods returns the settings of the workloads that are enabled, by key.
func (c *Config) renderedPods() map[string]Pod {
	pods := map[string]Pod{}

	if c.Installs(driver.CPI) {
		pods["cpi"] = c.CPI.Pod
	}

	if c.Installs(driver.CSI) {
		pods["csi.controller"] = c.CSI.Controller.Pod
		pods["csi.node"] = c.CSI.Node.Pod
	}

	if c.Installs(driver.CSI) && c.CSI.Windows.Enabled {
		pods["csi.windows"] = c.CSI.Windows.Pod
	}

	return pods
}

func (c *Config) checkLabels(key string, labels map[string]string) (problems problem.List) {
	const rule = "write at most 63 letters, digits, hyphens, underscores and dots, with a letter or digit at each end"

	for _, name := range slices.Sorted(maps.Keys(labels)) {
		switch {
		case len(validation.IsQualifiedName(name)) > 0:
			wrongKey := c.Problem(key, "%q is not a label's key", name).WithFix("after any domain and slash, " + rule)
			problems = append(problems, wrongKey)
		case len(validation.IsValidLabelValue(labels[name])) > 0:
			wrongValue := c.Problem(key, "%q is not a label's value", labels[name]).WithFix(rule)
			problems = append(problems, wrongValue)
		}
	}

	return problems
}

// checkToleration says why a toleration is not valid, or returns nil.
func checkToleration(t corev1.Toleration) error {
	operators := []string{"Equal", "Exists", "Gt", "Lt"}
	effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

	switch {
	case t.Operator != "" && !slices.Contains(operators, string(t.Operator)):
		return problem.New("there is no operator %q", t.Operator).WithFix("write Equal or Exists")
	case t.Effect != "" && !slices.Contains(effects, string(t.Effect)):
		return problem.New("there is no effect %q", t.Effect).WithFix("write one of %s", strings.Join(effects, ", "))
	case t.Operator == corev1.TolerationOpExists && t.Value != "":
		return problem.New("the operator Exists takes no value").WithFix("remove one of the two")
	case t.Key == "" && t.Operator != corev1.TolerationOpExists:
		return problem.New("it has no key").WithFix("add one, or the operator Exists to tolerate every taint")
	default:
		return nil
	}
}
