package release

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// workloadChange is a live workload, and what a step leaves in its place.
type workloadChange struct {
	before *driver.Workload
	// after is nil if the step leaves nothing. It is as the API server would store it, with the edits of any webhook.
	after *driver.Workload
}

// checkWorkloadChanges refuses a step that would take a driver away, and notes what else its pods lose.
func (r *Run) checkWorkloadChanges(ctx context.Context, s *Step) error {
	changes, err := workloadChangesOf(s, r.liveWorkloads(s.Driver))
	if err != nil {
		return err
	}

	var vacated []string

	for _, change := range changes {
		if err := refuseLeavingNoPod(change, r.cluster.Nodes.Value); err != nil {
			return err
		}

		if err := r.api.checkPodAdmission(ctx, change); err != nil {
			return err
		}

		vacated = append(vacated, change.vacatedNodes(r.cluster.Nodes.Value)...)
		s.Warnings = appendMissing(s.Warnings, change.lostRouteWarnings(s.Settings.VCenters)...)
	}

	if len(vacated) == 0 {
		return nil
	}

	attachments, err := r.api.Attachments(ctx)
	if err != nil {
		return err
	}

	s.Stranded = nodesWithVolumes(vacated, attachments)

	return nil
}

// workloadChangesOf lists the live workloads that a step changes or removes.
func workloadChangesOf(s *Step, live []*driver.Workload) ([]workloadChange, error) {
	var all []workloadChange

	for _, before := range live {
		change := s.change(refOfWorkload(before))
		if change == nil || change.Action == None {
			continue
		}

		// An adoption may give the workload another name, and a patch may hide its role.
		planned := s.Workload(before.Role)
		if planned != nil {
			change = s.change(refOfWorkload(planned))
		}

		after, err := change.workloadAfter()
		if err != nil {
			return nil, err
		}

		all = append(all, workloadChange{before: before, after: after})
	}

	return all, nil
}

// refuseLeavingNoPod stops a change after which no pod could run, where some can before it.
func refuseLeavingNoPod(change workloadChange, nodes []corev1.Node) error {
	why := change.whyNoPodCouldRun(nodes)
	if why == "" {
		return nil
	}

	return problem.New("nothing was changed: this would leave the cluster without the %s, since %s",
		change.before.Role, why).
		WithFix("check its nodeSelector, affinity and tolerations, and any patches. Only uninstall removes a driver")
}

// whyNoPodCouldRun returns "" if the change takes no driver away.
func (c workloadChange) whyNoPodCouldRun(nodes []corev1.Node) string {
	// Turning the plugin for Windows off is a setting of its own, and leaves the driver on the cluster.
	if c.after == nil {
		return ""
	}

	nodesBefore, _ := c.before.Placement(nodes)
	nodesAfter, whyNone := c.after.Placement(nodes)

	// A DaemonSet's pods outlast a NoSchedule taint that came after them, but only until they are replaced.
	replacesRunningPods := c.before.Kind == "DaemonSet" && c.before.Ready > 0 && c.changesPods()
	if len(nodesBefore) == 0 && !replacesRunningPods {
		return ""
	}

	hadReadyNode := slices.ContainsFunc(nodesBefore, kubeapi.IsNodeReady)
	hasReadyNode := slices.ContainsFunc(nodesAfter, kubeapi.IsNodeReady)

	switch {
	case c.after.Kind == "Deployment" && c.after.Desired == 0 && c.before.Desired > 0:
		return c.after.String() + " would have 0 replicas"
	case len(nodesAfter) == 0:
		return fmt.Sprintf("no node could run %s: %s", c.after, whyNone)
	case hadReadyNode && !hasReadyNode:
		return fmt.Sprintf("only nodes that are not Ready could run %s, such as %s", c.after, nodesAfter[0].Name)
	default:
		return ""
	}
}

func (c workloadChange) changesPods() bool {
	return c.after != nil && !equality.Semantic.DeepEqual(c.before.Pod, c.after.Pod)
}

// checkPodAdmission refuses a template whose pods admission would not let in, as with a PriorityClass that does not
// exist. The workload's own dry run does not show that.
func (a *api) checkPodAdmission(ctx context.Context, change workloadChange) error {
	if !change.changesPods() {
		return nil
	}

	newPodErr := a.TryPod(ctx, change.after)
	if !kube.IsRefusal(newPodErr) {
		return a.Explain("try a pod of "+change.after.String(), newPodErr)
	}

	// If the live template is refused too, then it is only our trial that admission objects to.
	livePodErr := a.TryPod(ctx, change.before)
	if kube.IsRefusal(livePodErr) {
		return nil
	}

	if livePodErr != nil {
		return a.Explain("try a pod of "+change.before.String(), livePodErr)
	}

	return problem.New("nothing was changed: the cluster accepts the live pods of the %s, "+
		"but would refuse the new ones: %s", change.before.Role, a.Filter.Line(newPodErr.Error())).
		WithFix("check the settings and patches that shape them")
}

// vacatedNodes names the nodes that lose their node plugin.
func (c workloadChange) vacatedNodes(nodes []corev1.Node) []string {
	if !c.before.Role.IsNodePlugin() {
		return nil
	}

	var names []string

	// A pod outlasts a NoSchedule taint that came after it, so the old ones are known by their labels alone.
	for i := range nodes {
		node := &nodes[i]
		if c.before.Selects(node) && !c.keepsNode(node) {
			names = append(names, node.Name)
		}
	}

	return names
}

// keepsNode reports whether a node is no worse off afterwards.
func (c workloadChange) keepsNode(node *corev1.Node) bool {
	if c.after == nil {
		return false
	}

	wasKeptOffByTaint := c.after.Selects(node) && !c.before.Targets(node)

	return c.after.Targets(node) || wasKeptOffByTaint
}

// nodesWithVolumes returns, sorted, those of some nodes that have a volume attached.
func nodesWithVolumes(nodes []string, attachments []storagev1.VolumeAttachment) []string {
	var attached []string

	for _, attachment := range attachments {
		if slices.Contains(nodes, attachment.Spec.NodeName) {
			attached = appendMissing(attached, attachment.Spec.NodeName)
		}
	}

	slices.Sort(attached)

	return attached
}
