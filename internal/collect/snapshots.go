package collect

import (
	"context"
	"slices"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// noteSnapshotControllers picks them from among the cluster's own workloads.
func (c *Cluster) noteSnapshotControllers(workloads []*driver.Workload) {
	for _, w := range workloads {
		switch {
		case w.Role != driver.RoleSnapshots:
		case w.Foreign():
			c.otherSnapshotControllers = append(c.otherSnapshotControllers, evidence.SnapshotControllerOf(w))
		default:
			c.OurSnapshotController = w
		}
	}
}

// readSnapshotSupport adds the controllers that the workloads have not shown.
func (c *Cluster) readSnapshotSupport(ctx context.Context) (evidence.SnapshotSupport, error) {
	support := evidence.SnapshotSupport{Others: c.otherSnapshotControllers}

	// Without the CRDs none can run, but RKE2 may be about to install both.
	looks := []func(context.Context) ([]evidence.SnapshotController, error){c.findBundledController}

	if c.Serves(driver.SnapshotAPI) || c.Serves(driver.BetaSnapshotAPI) {
		looks = append(looks, c.findControllersByLease)

		var err error

		support.OurCRDs, err = c.Client.OurCRDVersion(ctx)
		if err != nil {
			return support, err
		}
	}

	for _, look := range looks {
		if slices.ContainsFunc(support.Others, func(s evidence.SnapshotController) bool { return s.Ready }) {
			break
		}

		found, err := look(ctx)
		if err != nil {
			return support, err
		}

		support.Others = append(support.Others, found...)
	}

	return support, nil
}

// findBundledController looks for RKE2's HelmChart. Its job cannot run until the CPI has initialized a node.
func (c *Cluster) findBundledController(ctx context.Context) ([]evidence.SnapshotController, error) {
	if !c.Serves("helm.cattle.io/v1") {
		return nil, nil
	}

	exists, err := c.Client.HasHelmChart(ctx, driver.RKE2SnapshotController)
	if !exists {
		return nil, err
	}

	chart := evidence.Object{Kind: "HelmChart", Namespace: metav1.NamespaceSystem, Name: driver.RKE2SnapshotController}

	return []evidence.SnapshotController{{Object: chart}}, nil
}

// findControllersByLease finds a controller whose image has another name, or that runs in a hosted control plane.
func (c *Cluster) findControllersByLease(ctx context.Context) ([]evidence.SnapshotController, error) {
	leases, err := c.Client.SnapshotLeases(ctx)

	var found []evidence.SnapshotController

	for _, lease := range leases {
		if isHeldByOther(lease.Spec, time.Now()) {
			object := evidence.Object{Kind: "Lease", Namespace: lease.Namespace, Name: lease.Name}
			found = append(found, evidence.SnapshotController{Object: object, Ready: true})
		}
	}

	return found, err
}

// isHeldByOther reports whether a snapshot controller that is not ours has just renewed a Lease.
func isHeldByOther(lease coordinationv1.LeaseSpec, now time.Time) bool {
	// It renews every five seconds. The rest allows for this machine's clock.
	const longestAge = time.Minute

	holder := ptr.Deref(lease.HolderIdentity, "")
	isFresh := lease.RenewTime != nil && now.Sub(lease.RenewTime.Time) < longestAge

	return isFresh && holder != "" && !strings.HasPrefix(holder, driver.OurSnapshotController+"-")
}

// SnapshotClasses lists the CSI driver's VolumeSnapshotClasses.
func (c *Cluster) SnapshotClasses(ctx context.Context) ([]snapshotv1.VolumeSnapshotClass, error) {
	if !c.Serves(driver.SnapshotAPI) {
		return nil, nil
	}

	return c.Client.SnapshotClasses(ctx)
}

// AskSnapshotReadiness says whether a snapshot could be taken now.
func (c *Cluster) AskSnapshotReadiness(
	ctx context.Context, vsphere evidence.Part[profiles.VSphereVersion],
) evidence.SnapshotReadiness {
	classes, err := c.SnapshotClasses(ctx)

	return c.SnapshotReadiness(evidence.SnapshotParts{
		VSphere:       vsphere,
		HasClass:      evidence.Read(len(classes) > 0, err),
		FeatureStates: c.readFeatureStates(ctx),
	})
}
