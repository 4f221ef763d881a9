package doctor

import (
	"context"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Fixable splits the nodes that were never initialized into those that may be tainted and, with the
// reason, those that may not: a taint that no CPI removes would keep all new pods off the node.
func (e *Evidence) Fixable() (nodes []string, refused map[string]string) {
	refused = map[string]string{}
	all := Diagnose(e, nil)
	for i := range e.Cluster.Nodes {
		node := &e.Cluster.Nodes[i]
		if !neverInitialized(node) {
			continue
		}
		obstacle := slices.IndexFunc(all.Checks, func(f *Finding) bool { return f.keepsCPIFrom(node) })
		blind := slices.IndexFunc(all.Checks, (*Finding).mayHideCPIFault)

		switch {
		case !e.cpiIsReady():
			refused[node.Name] = "no CPI is ready to remove the taint"
		case blind >= 0:
			refused[node.Name] = "the check " + all.Checks[blind].ID + " could not run, so the CPI may not initialize it"
		case !e.cpiSees(node):
			refused[node.Name] = "its VM was not found"
		case obstacle >= 0:
			refused[node.Name] = "the check " + all.Checks[obstacle].ID + " shows that the CPI could not initialize it"
		case !e.checkedLiveCPI():
			refused[node.Name] = "the live CPI has other settings than those that were checked; run this where there is no vsphere.yaml"
		default:
			nodes = append(nodes, node.Name)
		}
	}
	return nodes, refused
}

// keepsCPIFrom reports whether a finding shows that the CPI could not initialize a node.
func (f *Finding) keepsCPIFrom(node *corev1.Node) bool {
	if strings.HasPrefix(f.Subject, "node ") {
		ofCPI := f.driver == driver.CPI || f.ofBoth

		return ofCPI && f.Subject == "node "+node.Name
	}

	return f.stops && f.driver != driver.CSI
}

// mayHideCPIFault reports whether a check that could have found such a fault has not.
func (f *Finding) mayHideCPIFault() bool {
	aboutStorage := slices.ContainsFunc(Checks(), func(c Check) bool { return c.ID == f.ID && c.needs == driver.CSI })

	return f.couldNotLook() && !aboutStorage
}

// checkedLiveCPI reports whether the settings that were checked find nodes as the live CPI does. Those of a
// vsphere.yaml may not have been installed yet.
func (e *Evidence) checkedLiveCPI() bool {
	checked, live := e.cpi(), &Driver{Name: driver.CPI, Config: e.cpi().conf()}
	if len(live.Config.VCenters) == 0 { // its config is in no Secret or ConfigMap
		return true
	}

	searches := func(d *Driver) (all []string) {
		for _, vc := range d.Config.VCenters {
			for _, datacenter := range vc.Datacenters {
				all = append(all, strings.ToLower(vc.Server)+" "+datacenter)
			}
		}

		return slices.Sorted(slices.Values(all))
	}

	return slices.Equal(checked.categories(), live.categories()) && slices.Equal(searches(checked), searches(live)) &&
		reflect.DeepEqual(checked.Config.CPI.Nodes, live.Config.CPI.Nodes)
}

func (e *Evidence) cpiIsReady() bool {
	running := e.Running[e.workload(driver.RoleCPI)]
	return running != nil && slices.ContainsFunc(running.Pods.Value, func(pod corev1.Pod) bool { return kubeapi.IsPodReady(&pod) })
}

// Taint gives a node the taint that makes the CPI initialize it. It evicts nothing.
func Taint(ctx context.Context, c *kube.Client, name string) error {
	return c.Explain("taint the node "+name, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := c.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil || !neverInitialized(node) {
			return err
		}
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: kubeapi.UninitializedTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule})
		_, err = c.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
		return err
	}))
}

// Tainted brings the evidence up to date after Taint, which spares a second login.
func (e *Evidence) Tainted(names []string) {
	for i := range e.Cluster.Nodes {
		if node := &e.Cluster.Nodes[i]; slices.Contains(names, node.Name) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: kubeapi.UninitializedTaint, Effect: corev1.TaintEffectNoSchedule})
		}
	}
}
