package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// observer reports a run's writes, and waits for their outcomes.
type observer struct {
	*Job
	// handover is set while the CSI controller's old pods have yet to make way.
	handover *rollout.Handover
	// results has an entry for each step that has been verified.
	results []ReleaseResult
}

func (o *observer) Wrote(c release.Change) {
	o.UI.Say("%s %s", pastTense(c.Action), c.Object())
}

func pastTense(action release.Action) string { return strings.TrimSuffix(string(action), "e") + "ed" }

func (o *observer) Begin(ctx context.Context, step *release.Step) (err error) {
	if step.Driver == driver.CSI && step.Renews(driver.RoleController) {
		o.handover, err = rollout.BeginHandover(ctx, o.cluster.Client, o.cluster.Driver(driver.CSI))
	}

	return err
}

func (o *observer) AwaitController(ctx context.Context, step *release.Step) error {
	handover, controller := o.handover, step.Workload(driver.RoleController)
	if handover == nil || controller == nil {
		return nil
	}

	o.handover = nil

	// The pods settle in Verify, by when they lead. Some faults show only then.
	_, err := o.wait(ctx, step, []*driver.Workload{controller}, rollout.Options{Timeout: o.Timeout})
	if err != nil {
		return err
	}

	o.UI.Working("Waiting for the new CSI controller to take over")

	return handover.Finish(ctx, controller)
}

func (o *observer) Verify(ctx context.Context, step *release.Step) error {
	if err := o.AwaitController(ctx, step); err != nil {
		return err
	}

	options := rollout.Options{Timeout: o.Timeout, Settle: o.Settle, Unchanged: !step.Changed()}

	status, err := o.wait(ctx, step, step.Workloads, options)
	if err != nil {
		return err
	}

	noun := step.Driver.Noun()
	o.warnOfUnverified(noun, status)

	result := ReleaseResult{
		Name:      step.Rendered.Name,
		Namespace: step.Rendered.Namespace,
		Version:   step.Settings.Section(step.Driver).Version,
	}

	if len(status.Unverified)+len(status.HeldUp) == 0 {
		result.Faults, err = o.findFaults(ctx, step)
		if err != nil {
			return err
		}

		result.Verified = len(result.Faults)+len(status.Standing) == 0
	}

	if len(status.Standing) > 0 {
		result.Faults = append(result.Faults, fmt.Sprintf("the %s was already failing here before this run: %s; "+
			"for the cause, run: vsphere-install doctor", noun, problem.FirstFew(status.Standing)))
	}

	for _, fault := range result.Faults {
		o.UI.Warn("%s", fault)
	}

	if result.Verified {
		o.UI.Say("%s %s is running.", step.Driver.Title(), result.Version)
	}

	o.results = append(o.results, result)

	return nil
}

// warnOfUnverified names what the wait has left out.
func (o *observer) warnOfUnverified(noun string, status *rollout.Status) {
	if len(status.NotReady) > 0 {
		o.UI.Warn("did not wait for the %s on nodes that are not Ready: %s", noun, strings.Join(status.NotReady, ", "))
	}

	if len(status.Joining) > 0 {
		o.UI.Warn("did not wait for the %s on nodes that have joined meanwhile: %s; "+
			"check them with: vsphere-install doctor", noun, problem.FirstFew(status.Joining))
	}

	for _, held := range status.HeldUp {
		o.UI.Warn("%s", held)
	}

	for _, workload := range status.Unverified {
		o.UI.Warn("%s is applied, not verified: no Ready node can run it", workload)
	}
}

// wait returns a *release.Failure if the workloads do not come up.
func (o *observer) wait(
	ctx context.Context, step *release.Step, workloads []*driver.Workload, options rollout.Options,
) (*rollout.Status, error) {
	noun := step.Driver.Noun()
	options.Baseline = o.baselines[step.Driver]
	options.Progress = func(s *rollout.Status) {
		if len(s.Waiting) == 0 {
			o.UI.Working("Watching that the %s stays up", noun)
		} else {
			o.UI.Working("Waiting for the %s (%d of %d): %s", noun, s.Done, s.Done+len(s.Waiting), s.Waiting[0])
		}
	}

	status, err := rollout.Wait(ctx, o.cluster.Client, workloads, options)
	if _, timedOut := errors.AsType[*rollout.TimeoutError](err); timedOut {
		return nil, o.fail(ctx, err)
	}

	return status, err
}

// fail prints the diagnosis, while the failing pods are still there.
func (o *observer) fail(ctx context.Context, cause error) error {
	o.UI.Working("Looking for the cause")

	report, err := o.diagnose(ctx)
	if err != nil {
		o.UI.Warn("no diagnosis: %v", err)
	} else {
		o.UI.Findings(report.Only(func(f *doctor.Finding) bool { return f.Status == doctor.Fail }))
	}

	return &release.Failure{Err: cause}
}

func (o *observer) diagnose(ctx context.Context) (doctor.Report, error) {
	request := o.evidenceRequest()
	request.NoLogin = o.liveRequest().NoLogin

	e, err := o.examineAgain(ctx, o.cluster, request)
	if err != nil {
		return doctor.Report{}, err
	}

	return doctor.Diagnose(e, o.SkipChecks), nil
}
