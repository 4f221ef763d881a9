package doctor

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Taintable splits the nodes that were never initialized into those that may be tainted and, with the reason, those
// that may not. A taint that no CPI removes would keep all new pods off the node.
func Taintable(e *evidence.Evidence) (nodes []string, refused map[string]string) {
	v, report := newView(e), Diagnose(e, nil)
	refused = map[string]string{}

	for _, m := range v.machinesOf[driver.CPI] {
		if !kubeapi.NeverInitialized(m.Node) {
			continue
		}

		if why := v.whyNotTaint(m, report); why != "" {
			refused[m.Node.Name] = why
		} else {
			nodes = append(nodes, m.Node.Name)
		}
	}

	return nodes, refused
}

// whyNotTaint returns "" if it has been seen that the live CPI can initialize a node.
func (v *view) whyNotTaint(m evidence.Machine, report Report) string {
	blind := report.Only((*Finding).mayHideCPIFault).Checks
	obstacles := report.Only(func(f *Finding) bool { return f.keepsCPIFrom(m.Node) }).Checks

	switch {
	case !v.cpiIsReady():
		return "no CPI is ready to remove the taint"
	case len(blind) > 0:
		return "the check " + blind[0].ID + " could not run, so the CPI may not initialize it"
	case !m.Listed:
		return "its VM was not found"
	case len(obstacles) > 0:
		return "the check " + obstacles[0].ID + " shows that the CPI could not initialize it"
	case !findsNodesAlike(v.cpi.Settings.Value, v.cpi.MountedSettings()):
		return "the live CPI has other settings than those that were checked; run this where there is no vsphere.yaml"
	default:
		return ""
	}
}

func (v *view) cpiIsReady() bool {
	cpi := v.workload(driver.RoleCPI)
	if cpi == nil || cpi.Running == nil {
		return false
	}

	return slices.ContainsFunc(cpi.Running.Pods.Value, func(pod corev1.Pod) bool { return kubeapi.IsPodReady(&pod) })
}

// keepsCPIFrom reports whether a finding shows that the CPI could not initialize a node.
func (f *Finding) keepsCPIFrom(node *corev1.Node) bool {
	if f.Object != nil && f.Object.Kind == kindNode {
		return f.Object.Name == node.Name && slices.Contains(f.concerns, driver.CPI)
	}

	return slices.Contains(f.stops, driver.CPI)
}

// mayHideCPIFault reports whether a check that could have found such a fault has not looked.
func (f *Finding) mayHideCPIFault() bool { return f.couldNotLook() && f.check.needs != driver.CSI }

// findsNodesAlike reports whether the settings that were checked find nodes as the live CPI does. Those of a
// vsphere.yaml may not have been installed yet.
func findsNodesAlike(checked, live evidence.Settings) bool {
	if len(live.VCenters) == 0 { // its config is in no Secret or ConfigMap
		return true
	}

	sameTags := slices.Equal(checked.CategoriesOf(driver.CPI), live.CategoriesOf(driver.CPI))

	return sameTags && slices.Equal(searched(checked), searched(live)) && reflect.DeepEqual(checked.Nodes, live.Nodes)
}

// searched lists each datacenter with its vCenter, sorted.
func searched(settings evidence.Settings) []string {
	var all []string

	for _, vc := range settings.VCenters {
		for _, datacenter := range vc.Datacenters {
			all = append(all, strings.ToLower(vc.Server)+" "+datacenter)
		}
	}

	slices.Sort(all)

	return all
}
