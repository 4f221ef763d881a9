package verify

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const initialSize, expandedSize = "1Gi", "2Gi"

// attempt is a trial that is under way.
type attempt struct {
	trial
	*sandbox

	// id tells this trial's objects from the others'.
	id string
	// step is the current one, in which an action notes its node.
	step *Step

	className string
	volume    *volume
	// writer is the pod that writes the data, once it has been created.
	writer  string
	written contents
	// snapshotSize is that of a volume into which the snapshot can be restored.
	snapshotSize resource.Quantity
}

func (b *sandbox) runTrials(ctx context.Context) []*Step {
	steps := inParallel(b.plan.trials, func(i int, t trial) []*Step {
		a := &attempt{trial: t, sandbox: b, id: strconv.Itoa(i + 1)}

		return a.runSteps(ctx)
	})

	for _, class := range classesFitForNoZone(steps) {
		nowhere := failure("the driver finds no datastore for it in any zone")
		steps = append(steps, b.conclude(ctx, &Step{ID: Provision, Class: class}, nowhere)...)
	}

	return steps
}

// runSteps tries nothing after a step that has not passed, since what follows would only fail with it.
func (a *attempt) runSteps(ctx context.Context) []*Step {
	var (
		steps   []*Step
		stopped StepID
	)

	for _, planned := range a.steps {
		a.step = &Step{ID: planned.id, Class: a.class.Name, Zone: a.zone.name()}
		if planned.id == Node {
			a.step.Node = a.nodes[0]
		}

		steps = append(steps, a.perform(ctx, a.step, func() (string, error) {
			switch {
			case planned.status != "":
				return "", &outcome{status: planned.status, message: planned.message}
			case stopped != "":
				return "", skip("the step %s did not pass", stopped)
			default:
				return a.actions()[planned.id](ctx)
			}
		})...)

		if a.step.Status != Pass && planned.status == "" && stopped == "" {
			stopped = planned.id
		}
	}

	return steps
}

func (a *attempt) actions() map[StepID]func(context.Context) (string, error) {
	return map[StepID]func(context.Context) (string, error){
		Provision: a.provision,
		Write:     a.write,
		Move:      a.move,
		Share:     a.share,
		Expand:    a.expand,
		Snapshot:  a.snapshot,
		Restore:   a.restore,
		Node:      a.tryNode,
	}
}

func (a *attempt) claim(size resource.Quantity) corev1.PersistentVolumeClaimSpec {
	mode := corev1.ReadWriteOnce
	if a.isFile {
		mode = corev1.ReadWriteMany
	}

	return corev1.PersistentVolumeClaimSpec{
		StorageClassName: &a.className,
		AccessModes:      []corev1.PersistentVolumeAccessMode{mode},
		Resources:        requestFor(size),
	}
}

// bind waits until a new PVC has its volume, and returns the first pod, which runs an action on the first node.
func (a *attempt) bind(ctx context.Context, v *volume, action string) (pod string, err error) {
	if bindsAtOnce(a.class) {
		if err := v.awaitBound(ctx, ""); err != nil {
			return "", err
		}

		return v.start(ctx, a.nodes[0], action)
	}

	pod, err = v.start(ctx, a.nodes[0], action)
	if err != nil {
		return "", err
	}

	return pod, v.awaitBound(ctx, pod)
}

func (a *attempt) provision(ctx context.Context) (seen string, err error) {
	a.className, err = a.copyClass(ctx, a.id, a.trial)
	if err != nil {
		return "", err
	}

	a.volume, err = a.createVolume(ctx, "data-"+a.id, a.claim(resource.MustParse(initialSize)))
	if err != nil {
		return "", err
	}

	a.writer, err = a.bind(ctx, a.volume, "write")

	return "a PVC of " + initialSize + " is bound", a.excuseZone(err)
}

func (a *attempt) write(ctx context.Context) (string, error) {
	const seen = "mounted it, and wrote 4 MiB of random data"

	node := a.nodes[0]
	a.step.Node = node

	ended, err := a.volume.finish(ctx, a.writer, node)
	if err != nil {
		return "", err
	}

	if ended.exitCode != exitNotWritable {
		a.written, err = contentsOf(ended)

		return seen, err
	}

	a.volume.asRoot = true
	a.written, err = a.volume.read(ctx, node, "write")

	return seen + " as root, since the pod's fsGroup did not let another user write", err
}

// compare fails unless a pod has found the data that was written.
func (a *attempt) compare(found contents) error {
	if found.checksum == a.written.checksum {
		return nil
	}

	return failure("the data has changed: its SHA-256 was %.12s…, and is %.12s…", a.written.checksum, found.checksum)
}

func (a *attempt) move(ctx context.Context) (string, error) {
	a.step.Node = a.nodes[1]

	found, err := a.volume.read(ctx, a.nodes[1], "read")
	if err != nil {
		return "", err
	}

	return "mounted it, and read the same data", a.compare(found)
}

// share has a pod on the second node copy the data, while one on the first waits for that copy.
func (a *attempt) share(ctx context.Context) (string, error) {
	v, first, second := a.volume, a.nodes[0], a.nodes[1]
	a.step.Node = second

	waiter, err := v.start(ctx, first, "await-reply")
	if err != nil {
		return "", err
	}

	if err := v.awaitStart(ctx, waiter, first); err != nil {
		return "", err
	}

	found, err := v.read(ctx, second, "reply")
	if err != nil {
		return "", err
	}

	if err := a.compare(found); err != nil {
		return "", err
	}

	copied, err := a.collect(ctx, v, waiter)
	if err != nil {
		return "", err
	}

	return fmt.Sprintf("mounted it here and on %s at once, and each read the other's data", first), a.compare(copied)
}

// collect returns what a pod that was started on the first node has found.
func (a *attempt) collect(ctx context.Context, v *volume, pod string) (contents, error) {
	ended, err := v.finish(ctx, pod, a.nodes[0])
	if err != nil {
		return contents{}, err
	}

	return contentsOf(ended)
}

// tryNode deletes its volume as soon as that has passed, so that only a few exist at a time.
func (a *attempt) tryNode(ctx context.Context) (string, error) {
	if _, err := a.provision(ctx); err != nil {
		return "", err
	}

	seen, err := a.write(ctx)
	if err != nil || a.plan.Keep {
		return seen, err
	}

	return seen, a.discard(ctx, a.volume)
}
