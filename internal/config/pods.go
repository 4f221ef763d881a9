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
		problems = slices.Concat(problems,
			c.checkLabels(key+".nodeSelector", pod.NodeSelector), c.checkLabels(key+".podLabels", pod.PodLabels))

		for i, toleration := range pod.Tolerations {
			if fault := faultOf(toleration); fault != "" {
				problems = append(problems, c.Problem(fmt.Sprintf("%s.tolerations[%d]", key, i), "%s", fault))
			}
		}
	}

	return problems
}

// renderedPods returns the settings of the workloads that are enabled, by key.
func (c *Config) renderedPods() map[string]Pod {
	pods := map[string]Pod{}

	if c.Installs(driver.CPI) {
		pods["cpi"] = c.CPI.Pod
	}
	if c.Installs(driver.CSI) {
		pods["csi.controller"], pods["csi.node"] = c.CSI.Controller.Pod, c.CSI.Node.Pod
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
			problems = append(problems, c.Problem(key, "%q is not a label's key; after any domain and slash, %s", name, rule))
		case len(validation.IsValidLabelValue(labels[name])) > 0:
			problems = append(problems, c.Problem(key, "%q is not a label's value; %s", labels[name], rule))
		}
	}

	return problems
}

// faultOf says why a toleration is not valid, or returns "".
func faultOf(t corev1.Toleration) string {
	operators := []string{"Equal", "Exists", "Gt", "Lt"}
	effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

	switch {
	case t.Operator != "" && !slices.Contains(operators, string(t.Operator)):
		return fmt.Sprintf("there is no operator %q; write Equal or Exists", t.Operator)
	case t.Effect != "" && !slices.Contains(effects, string(t.Effect)):
		return fmt.Sprintf("there is no effect %q; write one of %s", t.Effect, strings.Join(effects, ", "))
	case t.Operator == corev1.TolerationOpExists && t.Value != "":
		return "the operator Exists takes no value; remove one of the two"
	case t.Key == "" && t.Operator != corev1.TolerationOpExists:
		return "it has no key; add one, or the operator Exists to tolerate every taint"
	}

	return ""
}
