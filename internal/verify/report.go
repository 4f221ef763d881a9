package verify

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

// Status is how a step has ended.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Unknown means that the step could not be carried out, which says nothing about the storage.
	Unknown Status = "unknown"
	// Skipped means that this site cannot do the step, or that it was not to be done.
	Skipped Status = "skipped"
)

// StepID says what a step does. Scripts and --skip use it.
type StepID string

// The steps.
const (
	Provision StepID = "provision"
	Write     StepID = "write"
	// Move reads a block volume on a second node, and Share mounts a file volume on two at once.
	Move     StepID = "move"
	Share    StepID = "share"
	Expand   StepID = "expand"
	Snapshot StepID = "snapshot"
	Restore  StepID = "restore"
	// Node mounts a volume of its own on one node.
	Node    StepID = "node"
	VCenter StepID = "vcenter"
	Delete  StepID = "delete"
	Disks   StepID = "disks"
)

// Skippable lists the steps that a user may leave out.
func Skippable() []StepID { return []StepID{Move, Share, Expand, Snapshot, VCenter} }

// Step is one thing that was tried, or could not be.
type Step struct {
	ID     StepID `json:"id"`
	Status Status `json:"status"`
	// Class, Zone and Node say where, as far as they apply. Namespace is set for the leftovers of another run.
	Class     string  `json:"class,omitempty"`
	Zone      string  `json:"zone,omitempty"`
	Node      string  `json:"node,omitempty"`
	Namespace string  `json:"namespace,omitempty"`
	Seconds   float64 `json:"seconds"`
	// Message says what was seen, or why the step was skipped.
	Message string `json:"message"`
	// Error is in the words of the driver, of Kubernetes or of a test pod.
	Error string `json:"error,omitempty"`
	// Fix is set where the step itself knows one.
	Fix string `json:"fix,omitempty"`
	// Causes are doctor's findings that are known to give this error. Without any, Findings are its other failures
	// that may bear on the step.
	Causes   []*doctor.Finding `json:"causes,omitempty"`
	Findings []*doctor.Finding `json:"findings,omitempty"`
}

// Subject says in a few words what the step was done to. It may be empty.
func (s *Step) Subject() string {
	var parts []string

	add := func(prefix, value string) {
		if value != "" {
			parts = append(parts, prefix+value)
		}
	}

	add("", s.Class)
	add("in zone ", s.Zone)
	add("on ", s.Node)
	add("leftovers in ", s.Namespace)

	return strings.Join(parts, " ")
}

// Report is the result of a run.
type Report struct {
	Cluster doctor.Identity `json:"cluster"`
	// Namespace is the run's own. It is empty after Cleanup.
	Namespace string `json:"namespace,omitempty"`
	// Works is true if data was written to a volume, and every step that this site can do has passed.
	Works   bool    `json:"works"`
	Summary Summary `json:"summary"`
	Seconds float64 `json:"seconds"`
	Steps   []*Step `json:"steps"`
	// Leftovers are the steps by which the run has cleaned up after others. They do not count for its result.
	Leftovers []*Step `json:"leftovers,omitempty"`
}

// Summary counts the steps.
type Summary struct {
	Fail    int `json:"fail"`
	Unknown int `json:"unknown"`
	Pass    int `json:"pass"`
	Skipped int `json:"skipped"`
}

// hasPassed reports whether a step of some kind has.
func hasPassed(steps []*Step, id StepID) bool {
	return slices.ContainsFunc(steps, func(s *Step) bool { return s.ID == id && s.Status == Pass })
}

// add takes in steps that have ended.
func (r *Report) add(steps ...*Step) {
	r.Steps, r.Summary = append(r.Steps, steps...), Summary{}

	for _, step := range r.Steps {
		switch step.Status {
		case Fail:
			r.Summary.Fail++
		case Unknown:
			r.Summary.Unknown++
		case Skipped:
			r.Summary.Skipped++
		case Pass:
			r.Summary.Pass++
		}
	}

	r.Works = hasPassed(r.Steps, Write) && r.Summary.Fail+r.Summary.Unknown == 0
}
