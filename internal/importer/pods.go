package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// chartDefaults returns the default values of both our charts. They are shared, and must not be changed.
var chartDefaults = sync.OnceValues(loadChartDefaults)

func loadChartDefaults() (*config.Config, error) {
	defaults := &config.Config{}

	for _, name := range []string{charts.CPI, charts.CSI} {
		chart, err := charts.Load(name)
		if err != nil {
			return nil, err
		}

		text, err := json.Marshal(chart.Values)

		err = errors.Join(err, json.Unmarshal(text, defaults))
		if err != nil {
			return nil, fmt.Errorf("reading the defaults of %s: %w", name, err)
		}
	}

	return defaults, nil
}

// trimPods removes from each workload's settings what our charts do anyway, and what would be harmful in them.
func (im *importer) trimPods(defaults *config.Config) {
	csi, ours := &im.Config.CSI, defaults.CSI

	im.trimPod("cpi", driver.RoleCPI, &im.Config.CPI.Pod, defaults.CPI.Pod)
	im.trimCSIPod("csi.controller", driver.RoleController, &csi.Controller.CSIPod, ours.Controller.CSIPod)
	im.trimCSIPod("csi.node", driver.RoleNode, &csi.Node.CSIPod, ours.Node.CSIPod)
	im.trimCSIPod("csi.windows", driver.RoleWindows, &csi.Windows.CSIPod, ours.Windows.CSIPod)

	sidecars := &csi.Controller.SidecarArgs
	for _, args := range []*[]string{
		&sidecars.Syncer, &sidecars.Provisioner, &sidecars.Attacher, &sidecars.Resizer, &sidecars.Snapshotter,
	} {
		*args = im.argsWithoutSecrets("csi.controller.sidecarArgs", *args)
	}
}

func (im *importer) trimCSIPod(key string, role driver.Role, pod *config.CSIPod, ours config.CSIPod) {
	pod.SidecarResources = ownResources(pod.SidecarResources, ours.SidecarResources)

	im.trimPod(key, role, &pod.Pod, ours.Pod)
}

// trimPod does so for one workload. key is its section in vsphere.yaml, and ours holds its defaults.
func (im *importer) trimPod(key string, role driver.Role, pod *config.Pod, ours config.Pod) {
	pod.Resources = ownResources(pod.Resources, ours.Resources)
	pod.PriorityClassName = unless(ours.PriorityClassName, pod.PriorityClassName)
	pod.DNSPolicy = im.ownDNSPolicy(key, role, unless(ours.DNSPolicy, pod.DNSPolicy))

	if reflect.DeepEqual(pod.LogLevel, ours.LogLevel) {
		pod.LogLevel = nil
	}

	im.trimPlacement(key, role, pod)

	pod.PodAnnotations = im.withoutSecrets(key+".podAnnotations", pod.PodAnnotations)
	pod.ExtraArgs = im.argsWithoutSecrets(key+".extraArgs", pod.ExtraArgs)
	pod.Env = withoutItems(pod.Env, func(v corev1.EnvVar) bool { return im.dropSecret(key+".env", v.Name, v.Value) })
}

func (im *importer) ownDNSPolicy(key string, role driver.Role, policy string) string {
	switch corev1.DNSPolicy(policy) {
	case corev1.DNSNone:
		im.drop(key, "dnsPolicy None and its dnsConfig; add them under patches")

		return ""
	case corev1.DNSClusterFirst:
		// This is Kubernetes' default. It has no effect on the host's network, which all but the controller use.
		if role != driver.RoleController {
			return ""
		}
	}

	return policy
}
