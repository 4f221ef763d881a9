package importer

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// takePod takes the settings of a workload, which most charts name as Kubernetes does.
func takePod(section *tree) config.Pod {
	return config.Pod{
		NodeSelector:      takeAs[map[string]string](section, "nodeSelector"),
		Affinity:          takeAs[*corev1.Affinity](section, "affinity"),
		Tolerations:       takeAs[[]corev1.Toleration](section, "tolerations"),
		PodLabels:         takeAs[map[string]string](section, "podLabels"),
		PodAnnotations:    takeAs[map[string]string](section, "podAnnotations"),
		PriorityClassName: section.takeText("priorityClassName"),
		Env:               takeAs[[]corev1.EnvVar](section, "env", "extraEnvVars"),
		DNSPolicy:         section.takeText("dnsPolicy"),
		HostAliases:       takeAs[[]corev1.HostAlias](section, "hostAliases"),
		Resources:         takeAs[config.Resources](section, "resources"),
	}
}

// takeControlPlanePod is takePod for a chart whose default affinity requires the control plane, also beside a selector.
func takeControlPlanePod(section *tree) config.Pod {
	pod := takePod(section)
	if section.written("affinity") != nil {
		return pod
	}

	required := &corev1.NodeSelector{}

	for _, label := range usualDistribution().ControlPlaneLabels {
		exists := []corev1.NodeSelectorRequirement{{Key: label, Operator: corev1.NodeSelectorOpExists}}
		term := corev1.NodeSelectorTerm{MatchExpressions: exists}

		required.NodeSelectorTerms = append(required.NodeSelectorTerms, term)
	}

	pod.Affinity = &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required},
	}

	return pod
}

// takePullSecrets takes lists of pull Secrets, whose items are names or, as in a pod, have one.
func takePullSecrets(values *tree, paths ...string) []string {
	var names []string

	for _, path := range paths {
		for _, item := range values.items(path) {
			names = appendNew(names, cmp.Or(item.takeText("name"), item.root.Value))
		}
	}

	values.take(paths...)

	return withoutItems(names, func(name string) bool { return name == "" })
}

// takeFlags takes a section of flags' names and values as a container's arguments.
func takeFlags(values *tree, path string) []string {
	var args []string

	for _, flag := range yamlfile.Pairs(values.take(path)) {
		arg := "--" + flag.Key.Value
		if !isEmpty(flag.Value) {
			arg += "=" + flag.Value.Value
		}

		args = append(args, arg)
	}

	return args
}
