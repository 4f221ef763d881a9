package rollout

import (
	"context"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// election is the Lease without which one container of the CSI controller does nothing.
type election struct {
	container, lease string
	// holderIsPodName is false where the holder has a random name.
	holderIsPodName bool
}

func elections() []election {
	return []election{
		{container: "provisioner", lease: "csi-vsphere-vmware-com"},
		{container: "attacher", lease: "external-attacher-leader-csi-vsphere-vmware-com", holderIsPodName: true},
		{container: "resizer", lease: "external-resizer-csi-vsphere-vmware-com", holderIsPodName: true},
		{container: "snapshotter", lease: "external-snapshotter-leader-csi-vsphere-vmware-com", holderIsPodName: true},
		{container: "syncer", lease: "vsphere-syncer", holderIsPodName: true},
	}
}

// electionLeases holds the Lease of each election that has one.
type electionLeases map[election]*coordinationv1.Lease

// readLeases returns the Leases that a controller's containers compete for.
func readLeases(ctx context.Context, c *kube.Client, controller *driver.Workload) (electionLeases, error) {
	client := c.CoordinationV1().Leases(controller.Namespace)
	leases := electionLeases{}

	for _, e := range elections() {
		container, _ := controller.Container(e.container)
		if !slices.Contains(container.Args, "--leader-election") {
			continue
		}

		lease, err := kube.Optional(client.Get(ctx, e.lease, metav1.GetOptions{}))
		if err != nil {
			return nil, c.Explain("read the Lease "+controller.Namespace+"/"+e.lease, err)
		}

		if lease != nil {
			leases[e] = lease
		}
	}

	return leases, nil
}

// mayBeHeldBy reports whether one of the pods may be the holder of a Lease. Where the name does not show that, any pod
// may be that is older than the holder's term.
func (e election) mayBeHeldBy(lease *coordinationv1.Lease, pods []corev1.Pod) bool {
	holder, acquired := kubeapi.LeaseHolder(lease), lease.Spec.AcquireTime
	if holder == "" {
		return false
	}

	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		if e.holderIsPodName && !pod.Spec.HostNetwork {
			return holder == pod.Name
		}

		return acquired == nil || acquired.After(pod.CreationTimestamp.Time)
	})
}
