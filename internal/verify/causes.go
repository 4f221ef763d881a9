package verify

import (
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// diagnosis hands doctor's findings to the steps that have failed.
type diagnosis struct {
	findings []*doctor.Finding
	// nodeOf has the node of each VM, by name.
	nodeOf    map[string]string
	namespace string
}

func newDiagnosis(e *evidence.Evidence, namespace string) diagnosis {
	d := diagnosis{findings: doctor.Diagnose(e, nil).Checks, nodeOf: map[string]string{}, namespace: namespace}

	for _, m := range evidence.Machines(e.Cluster.Nodes.Value, e.Logins) {
		if m.VM != nil {
			d.nodeOf[m.VM.Name] = m.Node.Name
		}
	}

	return d
}

// explain calls a finding a cause only if its check is known to give the step's error.
func (d diagnosis) explain(step *Step) {
	for _, f := range d.findings {
		isFault := f.Status == doctor.Fail || f.Status == doctor.Warn

		switch {
		case !isFault || !d.mayConcern(f, step):
		case f.Causes(step.Error):
			step.Causes = append(step.Causes, f)
		case f.Status == doctor.Fail && !d.isOwn(f.Object):
			step.Findings = append(step.Findings, f)
		}
	}

	if len(step.Causes) > 0 {
		step.Findings = nil
	}
}

// mayConcern is false for a finding about another node, volume or StorageClass than the step's.
func (d diagnosis) mayConcern(f *doctor.Finding, step *Step) bool {
	if f.Object == nil {
		return true
	}

	switch name := f.Object.Name; f.Object.Kind {
	case "Node":
		return step.Node == "" || name == step.Node
	case evidence.TypeVM:
		return step.Node == "" || d.nodeOf[name] == step.Node
	case "StorageClass":
		return name == step.Class
	case kindPVC, "PersistentVolume":
		return d.isOwn(f.Object)
	default:
		return true
	}
}

// isOwn reports whether an object is the run's. What doctor says of that, the step has mostly said itself.
func (d diagnosis) isOwn(object *evidence.Object) bool {
	return object != nil && object.Namespace != "" && object.Namespace == d.namespace
}
