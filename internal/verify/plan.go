package verify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Options are what the user has asked for.
type Options struct {
	// Classes is empty for the driver's default StorageClass.
	Classes []string
	// AllIfNoDefault takes all of the driver's StorageClasses if none is the default.
	AllIfNoDefault bool
	AllNodes, Keep bool
	Skip           []StepID
	// Image is empty for the node plugin's.
	Image string
	// Timeout is how long one wait may last.
	Timeout time.Duration
}

// Plan is what a run is to try.
type Plan struct {
	Options

	trials []trial
	// snapshotClass is nil unless a trial takes a snapshot.
	snapshotClass *snapshotv1.VolumeSnapshotClass
}

// trial is what is done with one volume.
type trial struct {
	class storagev1.StorageClass
	zone  zone
	// nodes has the one that writes and, if there is one, a second that reads.
	nodes []string
	steps []plannedStep
	// isFile is true for a file volume.
	isFile bool
	// expandsOnline is true if the volume is to be expanded while it is mounted.
	expandsOnline bool
}

// plannedStep is to be carried out, unless its status is known already.
type plannedStep struct {
	id      StepID
	status  Status
	message string
}

const skippedByFlag = "--skip leaves it out"

// skipIf plans a step, or skips it if there is a reason.
func skipIf(id StepID, reason string) plannedStep {
	if reason == "" {
		return plannedStep{id: id}
	}

	return plannedStep{id: id, status: Skipped, message: reason}
}

// NewPlan decides what to try, and what this site cannot do.
func NewPlan(site *Site, options Options) (*Plan, error) {
	classes, err := site.chooseClasses(options)
	if err != nil {
		return nil, err
	}

	p := &Plan{Options: options}
	if p.Image == "" {
		p.Image = site.NodePlugin.Main.Image
	}

	for _, class := range classes {
		p.addClass(site, class)
	}

	takesSnapshot := func(t trial) bool { return slices.Contains(t.steps, plannedStep{id: Snapshot}) }
	if slices.ContainsFunc(p.trials, takesSnapshot) {
		p.snapshotClass = site.snapshotClass()
	}

	return p, nil
}

func (p *Plan) addClass(site *Site, class storagev1.StorageClass) {
	if fsTypeOf(class) == "ntfs" {
		p.addOutcome(class, zone{}, skipIf(Provision, "its volumes are for Windows, and the test pods run on Linux"))

		return
	}

	zones := site.zonesOf(class)
	if !slices.ContainsFunc(zones, func(z zone) bool { return len(z.nodes) > 0 }) {
		p.addOutcome(class, zone{}, plannedStep{id: Provision, status: Fail, message: whyNoNode(site, zones)})

		return
	}

	for _, z := range zones {
		if len(z.nodes) == 0 {
			p.addOutcome(class, z, skipIf(Provision, "no Linux node there is Ready and uncordoned"))
		} else {
			p.trials = append(p.trials, p.wholeTrial(site, class, z))
		}
	}

	if p.AllNodes {
		for i := range site.Nodes {
			p.trials = append(p.trials, nodeTrial(site, class, &site.Nodes[i]))
		}
	}
}

func (p *Plan) addOutcome(class storagev1.StorageClass, z zone, outcome plannedStep) {
	p.trials = append(p.trials, trial{class: class, zone: z, steps: []plannedStep{outcome}})
}

func whyNoNode(site *Site, zones []zone) string {
	switch {
	case len(site.Registered) == 0:
		return "the CSI driver is registered on no node"
	case len(zones) == 0:
		return "its allowedTopologies match no node that has the CSI driver"
	default:
		return "no Linux node that has the CSI driver is Ready and uncordoned"
	}
}

func (p *Plan) wholeTrial(site *Site, class storagev1.StorageClass, z zone) trial {
	t := trial{class: class, zone: z, nodes: z.nodes[:min(len(z.nodes), 2)], isFile: site.isFileClass(class)}
	t.expandsOnline = site.expandsOnline(t.nodes[0])

	second := Move
	if t.isFile {
		second = Share
	}

	plan := func(id StepID, whyNot string) plannedStep {
		if whyNot == "" && slices.Contains(p.Skip, id) {
			whyNot = skippedByFlag
		}

		return skipIf(id, whyNot)
	}

	snapshot := plan(Snapshot, site.whyNoSnapshot(class))
	t.steps = []plannedStep{
		{id: Provision},
		{id: Write},
		plan(second, whyNoSecondNode(z)),
		plan(Expand, site.whyNoExpansion(class)),
		snapshot,
	}

	if snapshot.status == "" {
		t.steps = append(t.steps, plannedStep{id: Restore})
	}

	return t
}

// nodeTrial gives a node a volume of its own, so that a node which is stuck holds up no other.
func nodeTrial(site *Site, class storagev1.StorageClass, node *corev1.Node) trial {
	step := skipIf(Node, whyUnusable(node))
	_, isRegistered := site.Registered[node.Name]

	switch {
	case step.status != "":
	case !isRegistered && site.NodePlugin.Selects(node):
		step = plannedStep{id: Node, status: Fail, message: "the CSI driver is not registered there"}
	case !isRegistered:
		step = skipIf(Node, "the node plugin is not meant to run there")
	case !allows(class, node):
		step = skipIf(Node, "it is outside the allowedTopologies")
	}

	return trial{
		class:  class,
		zone:   site.zoneOf(node),
		nodes:  []string{node.Name},
		steps:  []plannedStep{step},
		isFile: site.isFileClass(class),
	}
}

func whyNoSecondNode(z zone) string {
	switch {
	case len(z.nodes) > 1:
		return ""
	case len(z.labels) > 0:
		return "this zone has no second node"
	default:
		return "there is no second node"
	}
}

func (s *Site) whyNoExpansion(class storagev1.StorageClass) string {
	switch since := profiles.FeatureMinimums().Resize; {
	case s.isFileClass(class):
		return "the driver cannot expand file volumes"
	case s.VSphere.Seen && !s.VSphere.Value.AtLeast(since):
		return fmt.Sprintf("expansion needs vSphere %s, and this is %s", since, s.VSphere.Value)
	case !ptr.Deref(class.AllowVolumeExpansion, false):
		return "the StorageClass does not allow expansion"
	case !s.Controller.HasSidecar("resizer"):
		return "the CSI controller has no csi-resizer"
	default:
		return ""
	}
}

// expandsOnline is false where it is not known, since a detached volume can be expanded wherever a mounted one can.
func (s *Site) expandsOnline(node string) bool {
	since := profiles.FeatureMinimums().OnlineResize
	if s.Controller == nil || !s.VSphere.Value.AtLeast(since) {
		return false
	}

	esxi, isKnown := s.ESXi[node]
	hostLags := isKnown && !esxi.AtLeast(since)

	return !hostLags && evidence.FeatureIsOn(driver.OnlineExpansionFeature, s.Controller.Version(), s.FeatureStates)
}

// whyNoSnapshot is "" where a part is there but down. That is a failure, and no reason to skip.
func (s *Site) whyNoSnapshot(class storagev1.StorageClass) string {
	switch {
	case s.isFileClass(class):
		return "the driver takes no snapshots of file volumes"
	case s.Snapshots.LacksPart:
		return strings.Join(s.Snapshots.Reasons, "; ")
	default:
		return ""
	}
}
