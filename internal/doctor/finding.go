package doctor

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/knownerror"
)

// Status is a finding's verdict.
type Status string

// The statuses.
const (
	Fail    Status = "fail"
	Warn    Status = "warn"
	Unknown Status = "unknown"
	Pass    Status = "pass"
)

// compare puts the worse status first.
func (s Status) compare(other Status) int {
	worstFirst := []Status{Fail, Warn, Unknown, Pass}

	return cmp.Compare(slices.Index(worstFirst, s), slices.Index(worstFirst, other))
}

func failIf(condition bool) Status {
	if condition {
		return Fail
	}

	return Warn
}

// Finding is a check's verdict on one subject.
type Finding struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Applies is false, with the status Pass, for a check that had nothing to judge. It is nil otherwise.
	Applies *bool  `json:"applies,omitempty"`
	Subject string `json:"subject"`
	// Object is nil if the subject is no single object.
	Object  *evidence.Object `json:"object,omitempty"`
	Message string           `json:"message"`
	// Evidence says how to confirm a cause that only an error's text suggests.
	Evidence string `json:"evidence,omitempty"`
	// Remedy is the advice, and then each of Commands on a line of its own.
	Remedy string `json:"remedy"`
	// Commands are shell lines that run as they stand.
	Commands []string `json:"commands,omitempty"`
	// Symptoms are what this cause looks like in pods, logs and events.
	Symptoms []string `json:"symptoms,omitempty"`
	// Cluster is set only in the report that Merge makes of a fleet's.
	Cluster string `json:"-"`

	check *Check
	// pattern is the same for findings that differ only in their subject and its details.
	pattern string
	// fix becomes Remedy and Commands once all checks have run.
	fix Remedy
	// advice and steps are the same fix, for a script.
	advice string
	steps  []step
	// gap is why the status is Unknown.
	gap *evidence.Gap
	// isPartial is true for an unknown finding of a check that could judge something else.
	isPartial bool
	// failure is set if the finding is that of a volume's operation.
	failure *explainedFailure
	// crash is the known error, if any, with which a pod's container ends.
	crash *knownerror.Error
	// harmed are those of Symptoms that are such failures.
	harmed []string
	// harmless keeps a failure from blocking an install.
	harmless bool

	// concerns are the drivers that have the fault. It is empty for a fault of no driver in particular.
	concerns []driver.Name
	// stops are the drivers that the fault keeps from working now, so that it explains all their symptoms.
	stops []driver.Name
	// explains are the objects whose symptoms it explains, where it stops no driver.
	explains []evidence.Object
	// isRisk is true for a fault that may do no harm yet. Beyond stops and explains, nothing is blamed on it.
	isRisk bool
}

// IsIdle reports whether the finding says that its check had nothing to judge.
func (f *Finding) IsIdle() bool { return !ptr.Deref(f.Applies, true) }

// IsPartial reports whether the finding is unknown, although its check has judged a part of what it looks at.
func (f *Finding) IsPartial() bool { return f.isPartial }

// Blocks reports whether the finding stops an install.
func (f *Finding) Blocks() bool { return f.Status == Fail && f.wouldBlock() }

func (f *Finding) wouldBlock() bool { return !f.harmless && f.check.Stage == Blocks }

// Causes reports whether an error is one that the finding's fault is known to give.
func (f *Finding) Causes(message string) bool {
	if f.failure != nil {
		return f.failure.isUnderstood() && f.failure.showsIn(message)
	}

	return !f.check.findsSymptoms && hasAny(message, f.check.Errors)
}

// Label is the subject in the field's words. Subject itself keeps older ones, since scripts match it.
func (f *Finding) Label() string {
	switch object := ptr.Deref(f.Object, evidence.Object{}); object.Kind {
	case kindPVC:
		return "PVC " + object.Namespace + "/" + object.Name
	case kindPV:
		return "PV " + object.Name
	default:
		return f.Subject
	}
}

// advise replaces the check's fix. Commands that follow the advice are added with run.
func (f *Finding) advise(format string, args ...any) *Finding {
	return f.use(Remedy{Advice: fmt.Sprintf(format, args...)})
}

func (f *Finding) run(commands ...command) *Finding {
	f.fix.commands = slices.Concat(f.fix.commands, commands)

	return f
}

// forOthers is as Remedy.forOthers. It comes after advise.
func (f *Finding) forOthers(upstream, rancher string) { f.use(f.fix.forOthers(upstream, rancher)) }

func (f *Finding) use(fix Remedy) *Finding {
	f.fix = fix

	return f
}

// of adds a driver to those that a finding concerns.
func (f *Finding) of(name driver.Name) *Finding {
	if !slices.Contains(f.concerns, name) {
		f.concerns = append(f.concerns, name)
	}

	return f
}

// stopping says that the fault keeps a driver from working.
func (f *Finding) stopping(name driver.Name) *Finding {
	f.stops = append(f.stops, name)

	return f.of(name)
}

// asRiskTo says that the fault has done a driver no harm so far.
func (f *Finding) asRiskTo(name driver.Name) *Finding {
	f.isRisk = true

	return f.of(name)
}

// stoppingIf is for a fault of the checked settings, which does harm now only if the live driver has them too.
func (f *Finding) stoppingIf(name driver.Name, driverHasIt bool) *Finding {
	if driverHasIt {
		f.stopping(name)
	}

	return f.asRiskTo(name)
}

// hurting is for a fault that may hit only new pods of a workload, and has hit these. It stops the driver only if no
// pod of its main workload is spared.
func (f *Finding) hurting(w *evidence.Workload, hit []corev1.Pod) *Finding {
	name := w.Role.Driver()

	if w.Running == nil || !w.Running.Pods.Seen {
		return f.asRiskTo(name)
	}

	for _, pod := range hit {
		f.explain(*podSubject(&pod).object)

		if w.Role.IsNodePlugin() { // any other pod does the same for all nodes
			f.explain(*nodeSubject(pod.Spec.NodeName).object)
		}
	}

	noneSpared := len(hit) == len(w.Running.Pods.Value)
	isMain := name != "" && w.Role == name.MainRole() // a damaged file may have lost the role

	return f.stoppingIf(name, noneSpared && isMain)
}

// explain adds an object to those whose symptoms a risk explains.
func (f *Finding) explain(object evidence.Object) { f.explains = append(f.explains, object) }

func (f *Finding) isAbout(name driver.Name) bool {
	return len(f.concerns) == 0 || slices.Contains(f.concerns, name)
}

// isDormant reports whether the finding is a risk that has done no harm so far.
func (f *Finding) isDormant() bool { return f.isRisk && len(f.stops)+len(f.explains) == 0 }
