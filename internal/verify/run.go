package verify

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// concurrentTrials is how many volumes are tried at once.
const concurrentTrials = 4

// Observer follows a run. Its methods are called from several goroutines.
type Observer interface {
	// Ended is called once for each step, before its causes are known.
	Ended(*Step)
	Say(format string, args ...any)
	Warn(format string, args ...any)
	Working(format string, args ...any)
}

// Verifier runs on one cluster.
type Verifier struct {
	Cluster  *collect.Cluster
	Disks    *collect.DiskFinder
	Observer Observer
	// CleanupCommand is the shell line that runs Cleanup on this cluster.
	CleanupCommand string
	// Examine collects fresh evidence, for the cause of a failure.
	Examine func(context.Context) (*evidence.Evidence, error)
}

// run is one call of Run or Cleanup.
type run struct {
	*Verifier

	timeout   time.Duration
	began     time.Time
	leaseNote sync.Once
}

// Run carries out a plan and cleans up, also after the context has ended. A step that fails is no error.
func (v *Verifier) Run(ctx context.Context, plan *Plan) (*Report, error) {
	r := &run{Verifier: v, timeout: plan.Timeout, began: time.Now()}

	leftovers, err := r.findLeftovers(ctx)
	if err != nil {
		return nil, err
	}

	box, err := r.openSandbox(ctx, plan)
	if err != nil {
		return nil, err
	}

	report := r.newReport()
	report.Namespace = box.name

	err = box.furnish(ctx)
	if err == nil {
		r.Observer.Say("Verifying in the namespace %s.", box.name)

		steps := box.runTrials(ctx)
		r.record(ctx, report, append(steps, box.probeVCenters(ctx, steps)...))
	}

	if ctx.Err() != nil && !plan.Keep {
		r.Observer.Say("Interrupted; cleaning up. Press Ctrl-C again to leave that to:\n  %s", r.CleanupCommand)
	}

	r.record(ctx, report, box.close(context.WithoutCancel(ctx)))

	if err != nil {
		return nil, err
	}

	report.Leftovers = r.sweep(ctx, slices.DeleteFunc(leftovers, func(l leftover) bool { return l.isKept }))

	return r.finish(ctx, report)
}

// Cleanup removes what the runs that have ended have left or kept.
func (v *Verifier) Cleanup(ctx context.Context, timeout time.Duration) (*Report, error) {
	r := &run{Verifier: v, timeout: timeout, began: time.Now()}

	leftovers, err := r.findLeftovers(ctx)
	if err != nil {
		return nil, err
	}

	report := r.newReport()
	r.record(ctx, report, r.sweep(ctx, leftovers))

	return r.finish(ctx, report)
}

func (r *run) newReport() *Report {
	return &Report{
		Steps: []*Step{},
		Cluster: doctor.Identity{
			Context:      r.Cluster.Context,
			Server:       r.Cluster.Server,
			KubeVersion:  r.Cluster.Version(),
			Distribution: r.Cluster.Distribution.Value,
			Time:         r.began.UTC().Truncate(time.Second),
		},
	}
}

func (r *run) finish(ctx context.Context, report *Report) (*Report, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	report.Seconds = secondsSince(r.began)

	return report, nil
}

// record adds steps to the report. It looks for the causes of their failures at once, while the objects are there.
func (r *run) record(ctx context.Context, report *Report, steps []*Step) {
	report.add(steps...)

	failed := slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.Status != Fail })
	if len(failed) == 0 || ctx.Err() != nil {
		return
	}

	r.Observer.Working("Looking for the cause")

	e, err := r.Examine(ctx)
	if err != nil {
		r.Observer.Warn("no diagnosis: %v", err)

		return
	}

	diagnosis := newDiagnosis(e, report.Namespace)
	for _, step := range failed {
		diagnosis.explain(step)
	}
}

// inParallel runs a few jobs at a time, and returns their steps in the order of the jobs.
func inParallel[T any](jobs []T, do func(i int, job T) []*Step) []*Step {
	steps := make([][]*Step, len(jobs))

	var group errgroup.Group

	group.SetLimit(concurrentTrials)

	for i, job := range jobs {
		group.Go(func() error {
			steps[i] = do(i, job)

			return nil
		})
	}

	_ = group.Wait() // No job returns an error.

	return slices.Concat(steps...)
}
