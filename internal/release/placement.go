package release

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/render"
)

// succession is a live workload, and what a step leaves in its place.
type succession struct {
	// after is nil if the step leaves nothing. It is as the API server would store it, with the edits of any webhook.
	before, after *driver.Workload
}

// successions lists the live workloads that a step changes or removes.
func (r *Run) successions(s *Step) (all []succession, err error) {
	live := r.state.Drivers[s.Driver]
	if live == nil {
		return nil, nil
	}

	for _, before := range live.Workloads {
		o := refOfWorkload(before)
		if !s.has(o) || s.change(o).Action == None {
			continue
		}

		// An adoption may give the workload another name, and a patch may hide its role.
		if planned := s.Workload(before.Role); planned != nil {
			o = refOfWorkload(planned)
		}

		after, err := s.change(o).workloadAfter()
		if err != nil {
			return nil, err
		}

		all = append(all, succession{before, after})
	}

	return all, nil
}

// workloadAfter returns a workload as it will be after the change, or nil.
func (c Change) workloadAfter() (*driver.Workload, error) {
	after := c.result
	if c.Action == None {
		after = c.live
	}
	if !exists(after) {
		return nil, nil
	}

	workloads, err := driver.WorkloadsIn(render.Objects{after})
	if err != nil {
		return nil, err
	}

	return workloads[0], nil
}

// WorkloadAfter returns the workload that has a role as it will be after the step, or nil.
func (s *Step) WorkloadAfter(role driver.Role) (*driver.Workload, error) {
	planned := s.Workload(role)
	if planned == nil {
		return nil, nil
	}

	return s.change(refOfWorkload(planned)).workloadAfter()
}

// checkSuccessions refuses a step that would take a driver away, and notes what else its pods lose.
func (r *Run) checkSuccessions(ctx context.Context, s *Step) error {
	all, err := r.successions(s)
	if err != nil {
		return err
	}

	var vacated []string
	for _, change := range all {
		if why := change.leavesNoPod(r.state.Nodes); why != "" {
			return fmt.Errorf("nothing was changed: this would leave the cluster without the %s, since %s. "+
				"Check its nodeSelector, affinity and tolerations, and any patches. Only uninstall removes a driver",
				change.before.Role, why)
		}

		if err := r.tryNewPods(ctx, change); err != nil {
			return err
		}

		vacated = append(vacated, change.vacatedNodes(r.state.Nodes)...)
		for _, warning := range change.lostRoutes(s.Settings) {
			s.Warnings = appendNew(s.Warnings, warning)
		}
	}

	if len(vacated) == 0 {
		return nil
	}

	attachments, err := r.api.Attachments(ctx)
	for _, attachment := range attachments {
		if node := attachment.Spec.NodeName; slices.Contains(vacated, node) {
			s.Stranded = appendNew(s.Stranded, node)
		}
	}
	slices.Sort(s.Stranded)

	return err
}

// tryNewPods refuses a template whose pods admission would not let in, as with a PriorityClass that does not exist.
// The workload's own dry run does not show that. The live template tells whether it is only our trial that is refused.
func (r *Run) tryNewPods(ctx context.Context, change succession) error {
	if !change.renewsPods() {
		return nil
	}

	refusal := r.api.TryPod(ctx, change.after)
	if !kube.IsRefusal(refusal) {
		return r.api.Explain("try a pod of "+change.after.String(), refusal)
	}

	switch err := r.api.TryPod(ctx, change.before); {
	case kube.IsRefusal(err):
		return nil
	case err != nil:
		return r.api.Explain("try a pod of "+change.before.String(), err)
	}

	return fmt.Errorf("nothing was changed: the cluster accepts the live pods of the %s, but would refuse the new ones: %s; "+
		"check the settings and patches that shape them", change.before.Role, r.api.Filter.Line(refusal.Error()))
}

func (s succession) renewsPods() bool {
	return s.after != nil && !equality.Semantic.DeepEqual(s.before.Pod, s.after.Pod)
}

// leavesNoPod says why no pod could run afterwards where some can now, or returns "". Turning the plugin for Windows
// off is a setting of its own, and leaves the driver on the cluster.
func (s succession) leavesNoPod(nodes []corev1.Node) string {
	now, _ := s.before.Placement(nodes)

	// A DaemonSet's pods outlast a NoSchedule taint that came after them, but only until they are replaced.
	losesSurvivors := s.before.Kind == "DaemonSet" && s.before.Ready > 0 && s.renewsPods()
	if s.after == nil || (len(now) == 0 && !losesSurvivors) {
		return ""
	}

	then, whyNone := s.after.Placement(nodes)

	switch {
	case s.after.Kind == "Deployment" && s.after.Desired == 0 && s.before.Desired > 0:
		return s.after.String() + " would have 0 replicas"
	case len(then) == 0:
		return fmt.Sprintf("no node could run %s: %s", s.after, whyNone)
	case slices.ContainsFunc(now, kubeapi.IsNodeReady) && !slices.ContainsFunc(then, kubeapi.IsNodeReady):
		return fmt.Sprintf("only nodes that are not Ready could run %s, such as %s", s.after, then[0].Name)
	}

	return ""
}

// vacatedNodes names the nodes that lose their node plugin.
func (s succession) vacatedNodes(nodes []corev1.Node) (names []string) {
	if !s.before.Role.IsNodePlugin() {
		return nil
	}

	// A pod outlasts a NoSchedule taint that came after it, so the old ones are known by their labels alone.
	for i := range nodes {
		node := &nodes[i]
		if s.before.Selects(node) && (s.after == nil || !s.keeps(node)) {
			names = append(names, node.Name)
		}
	}

	return names
}

// keeps reports whether a node is no worse off afterwards.
func (s succession) keeps(node *corev1.Node) bool {
	return s.after.Targets(node) || (s.after.Selects(node) && !s.before.Targets(node))
}
