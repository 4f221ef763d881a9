package lab

import (
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// sidecar imitates any other container.
type sidecar struct{ *imitation }

func (s *sidecar) start(_ context.Context, p *process) string {
	if p.container.Name == "csi-attacher" && !s.hasDriver(p.pod) {
		return klogLine("W", "connection.go:183", "Still connecting to unix:///csi/csi.sock")
	}

	for _, v := range s.vcenters {
		if p.container.Name == "csi-resizer" && v != nil && v.Version() == "6.7U3" {
			return klogLine("F", "main.go:72", "failed to check if plugin supports node resize: "+
				"rpc error: code = Unimplemented desc = unknown service csi.v1.Node")
		}
	}

	p.say(klogLine("I", "main.go:108", "started"))

	return ""
}

func (s *sidecar) work(ctx context.Context, p *process) string {
	const driver = "csi-vsphere-vmware-com"

	// Each takes its Lease, but has work only in a cluster with volumes.
	works := func(lease, identity string) bool {
		return s.elect(ctx, p, lease, identity) && s.cluster.options.Volumes
	}

	switch name := p.container.Name; {
	case name == "csi-provisioner" && works(driver, fmt.Sprintf("%d-8081-%s", p.started.UnixMilli(), driver)):
		s.provision(ctx, p)
		s.reclaim(ctx, p)
	case name == "csi-attacher" && works("external-attacher-leader-"+driver, p.pod.Name):
		s.attach(ctx, p)
	case name == "csi-resizer" && works("external-resizer-"+driver, p.pod.Name):
		s.expand(ctx, p)
	case name == "csi-snapshotter" && works("external-snapshotter-leader-"+driver, p.pod.Name):
		s.takeSnapshots(ctx, p)
	case name == "snapshot-controller" && works("snapshot-controller-leader", p.pod.Name):
		s.bindSnapshots(ctx)
	}

	return ""
}

// A sidecar holds a Lease for this long unless a flag says otherwise, and renews it at this interval.
const (
	defaultLeaseDuration = 15 * time.Second
	renewalInterval      = 5 * time.Second
)

// elect takes or renews a Lease if it can, and reports whether the process leads. None of these programs gives its
// Lease back when it ends.
func (m *imitation) elect(ctx context.Context, p *process, name, identity string) bool {
	if !slices.Contains(p.container.Args, "--leader-election") {
		return true
	}

	duration, err := time.ParseDuration(p.flag("leader-election-lease-duration"))
	if err != nil {
		duration = defaultLeaseDuration
	}

	now := metav1.NowMicro()
	held := coordinationv1.LeaseSpec{
		HolderIdentity:       &identity,
		LeaseDurationSeconds: new(int32(duration.Seconds())),
		AcquireTime:          &now,
		RenewTime:            &now,
	}

	api := m.cluster.CoordinationV1().Leases(p.pod.Namespace)

	lease, err := m.cached.Coordination().V1().Leases().Lister().Leases(p.pod.Namespace).Get(name)
	if err != nil {
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: held}
		_, err = api.Create(ctx, lease, metav1.CreateOptions{})

		return err == nil
	}

	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	age := now.Sub(lease.Spec.RenewTime.Time)

	// client-go does not trust the holder's clock, so it counts only the time that it has watched.
	expired := min(age, now.Sub(p.started)) > time.Duration(*lease.Spec.LeaseDurationSeconds)*time.Second
	switch {
	case holder == identity && age < renewalInterval:
		return true
	case holder == identity:
		held.AcquireTime = lease.Spec.AcquireTime
	case holder != "" && !expired:
		return false
	}

	lease = lease.DeepCopy()
	lease.Spec = held
	_, err = api.Update(ctx, lease, metav1.UpdateOptions{})

	return err == nil
}
