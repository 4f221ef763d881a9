package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/knownerror"
)

// explanationOf does not name a cause that its own checks have ruled out.
func (v *view) explanationOf(known *knownerror.Error) knownerror.Explanation {
	isOpen := func(id string) bool { return !v.passes(id) }

	if known.Otherwise != nil && !slices.ContainsFunc(known.Checks, isOpen) {
		return *known.Otherwise
	}

	return known.Explanation
}

// passes reports whether a check has judged something, and found nothing.
func (v *view) passes(id string) bool {
	if _, isKnown := v.passed[id]; !isKnown {
		checks := Checks()
		r := v.runCheck(&checks[slices.IndexFunc(checks, func(c Check) bool { return c.ID == id })])
		v.passed[id] = r.hasJudged && len(r.findings) == 0
	}

	return v.passed[id]
}

// fixOf writes an entry's fix for the cluster at hand. The failure is zero for the start of a container.
func (v *view) fixOf(explanation knownerror.Explanation, failure evidence.Failure) Remedy {
	return Remedy{
		Advice:   explanation.Fix,
		commands: v.commandsFor(explanation.Run, failure),
		change:   explanation.Change,
	}
}

func (v *view) commandsFor(name knownerror.Command, failure evidence.Failure) []command {
	controller, plugin := v.workload(driver.RoleController), v.workload(driver.RoleNode)

	switch {
	case name == knownerror.RestartController && controller != nil:
		return []command{restart(controller)}
	case name == knownerror.ReadControllerLog && controller != nil:
		name := strings.ToLower(controller.Kind) + "/" + controller.Name

		logs := kubectlRead("-n", controller.Namespace, "logs", name, "--all-containers", "--prefix", "--tail=100")

		return []command{logs}
	case name == knownerror.ShowPluginPod && plugin != nil && failure.Node != "":
		return []command{podsOn(plugin.Namespace, failure.Node)}
	case name == knownerror.ListSnapshots && failure.PVC != nil:
		return []command{kubectlRead("-n", failure.PVC.Namespace, "get", "volumesnapshots")}
	case name == knownerror.ListSnapshots:
		return []command{kubectlRead("get", "volumesnapshots", "--all-namespaces")}
	default:
		return nil
	}
}

func podsOn(namespace, node string) command {
	return kubectlRead("-n", namespace, "get", "pods", "-o", "wide", "--field-selector", "spec.nodeName="+node)
}

// lookCloser is the fix for a failure that nothing explains.
func (v *view) lookCloser(failure evidence.Failure) Remedy {
	isOnNode := failure.Object.Kind == evidence.KindPod

	switch {
	case failure.Error != "":
		return remedy("This shows the whole error:", v.describe(failure))
	case isOnNode:
		return remedy("The kubelet's log and the node plugin's on that node say why. The plugin's pod is among these:",
			v.commandsFor(knownerror.ShowPluginPod, failure)...)
	default:
		return remedy("Look at vCenter's running tasks, and at the controller's log:",
			v.commandsFor(knownerror.ReadControllerLog, failure)...)
	}
}

// describe returns the command that prints a failure's error.
func (v *view) describe(failure evidence.Failure) command {
	object := failure.Object

	isOfAttachment := failure.Operation == driver.Attach || failure.Operation == driver.Detach

	for _, attachment := range v.attachmentsOf(failure.PV) {
		if isOfAttachment && attachment.Spec.NodeName == failure.Node && object.Kind != evidence.KindPod {
			object = evidence.ObjectOf(evidence.KindAttachment, &attachment)
		}
	}

	kind := cmp.Or(map[string]string{kindPV: "pv", kindPVC: "pvc"}[object.Kind], strings.ToLower(object.Kind))
	if object.Namespace == "" {
		return kubectlRead("describe", kind, object.Name)
	}

	return kubectlRead("-n", object.Namespace, "describe", kind, object.Name)
}
