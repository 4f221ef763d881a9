package collect

import (
	"context"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// This file reads the logs of ready containers, for the failures that show no error anywhere else. Such a failure is a
// finding with or without the log, so what cannot be read is left out.

// pluginLog returns the end of the node plugin's log on a node.
func (c *collector) pluginLog(ctx context.Context, node string) []string {
	plugin := c.cluster.Driver(driver.CSI).Workload(driver.RoleNode)
	if plugin == nil {
		return nil
	}

	pods, _ := c.cluster.Client.SlimPods(ctx, plugin)

	i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })
	if i < 0 {
		return nil
	}

	lines, _ := c.cluster.Client.Log(ctx, &pods[i], plugin.Main.Name)

	return trimAll(lines, c.trim.logLine)
}

var klogError = regexp.MustCompile(`^[EF]\d{4} `)

// sidecarErrors returns what Evidence.SidecarErrors describes.
func (c *collector) sidecarErrors(ctx context.Context, failures []evidence.Failure) map[string]string {
	var sidecars []string

	controller := c.cluster.Driver(driver.CSI).Workload(driver.RoleController)

	for _, failure := range failures {
		if name := failure.Sidecar(); name != "" && controller.HasSidecar(name) && !slices.Contains(sidecars, name) {
			sidecars = append(sidecars, name)
		}
	}

	if len(sidecars) == 0 {
		return nil
	}

	var found map[string]string

	pods, _ := c.cluster.Client.Pods(ctx, controller)

	for _, name := range sidecars {
		container, _ := controller.Container(name)

		for _, pod := range tellingPods(controller, pods) {
			lines, _ := c.cluster.Client.RecentLog(ctx, pod, container.Name, evidence.OldLogAge)

			for _, line := range lines {
				if klogError.MatchString(line) {
					found = with(found, name, pod.Name+"/"+container.Name+": "+c.trim.logLine(line))
				}
			}
		}
	}

	return found
}
