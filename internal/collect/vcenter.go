package collect

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// readVCenter reads all that one account sees, in one session.
func (c *collector) readVCenter(ctx context.Context, source *loginSource, volumesRead <-chan struct{}) {
	login := source.Login

	session := c.logIn(ctx, source)
	if session == nil {
		missVCenter(login, login.Session.Gap())
		c.disksRead.Done()

		return
	}
	defer session.Close(ctx)

	var locating, others sync.WaitGroup
	defer others.Wait()

	locating.Go(func() { login.Inventory = evidence.Read(session.Inventory(ctx)) })
	locating.Go(func() { c.findVMs(ctx, session, login) })
	others.Go(func() { c.readTags(ctx, session, login) })

	isForStorage := slices.Contains(login.Drivers, driver.CSI)
	if isForStorage {
		others.Go(func() { c.readPolicies(ctx, session, login) })
	}

	others.Go(func() {
		if isForStorage {
			c.readDisks(ctx, session, login)
		}

		c.disksRead.Done()
	})

	if isForStorage && !c.Preflight {
		others.Go(func() {
			<-volumesRead
			c.disksRead.Wait()
			c.investigate(ctx, session, login)
		})
	}

	locating.Wait()

	if c.AllPermissions && login.Inventory.Seen {
		login.AllPermissions = evidence.Read(session.Permissions(ctx, grantableObjects(login), nil))
	}

	if isForStorage {
		readPrivileges(ctx, session, login)

		<-volumesRead
		c.readFileService(ctx, session, login)
	}
}

func missVCenter(login *evidence.Login, why *evidence.Gap) {
	login.Inventory.Failure, login.VMs.Failure, login.Tags.Failure = why, why, why
	login.Privileges.Failure, login.Permissions.Failure = why, why
	login.Policies.Failure, login.FileService.Failure, login.Disks.Failure = why, why, why
	login.Datastores.Failure, login.Holders.Failure, login.Search.Failure = why, why, why
}

func (c *collector) findVMs(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	nodes := c.result.Cluster.Nodes
	if !nodes.Seen {
		login.VMs.Failure = nodes.Gap()

		return
	}

	vms, err := session.FindVMs(ctx, nodes.Value)
	if unreadable, ok := errors.AsType[*vcenter.UnreadableError](err); ok {
		login.UnreadableNodes = unreadable.Hostnames
	}

	login.VMs = evidence.Read(vms, err)
}

func (c *collector) readTags(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	var categories []string
	for _, name := range login.Drivers {
		categories = append(categories, c.result.Driver(name).Categories()...)
	}

	if len(categories) > 0 {
		login.Tags = evidence.Read(session.Tags(ctx, categories))
	}
}

func (c *collector) readPolicies(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	if names := c.result.Parameters(evidence.StoragePolicyParameter); len(names) > 0 {
		login.Policies = evidence.Read(session.Policies(ctx, names))
	}
}

func (c *collector) readDisks(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	if id := c.result.ClusterID().Value; id != "" {
		login.Disks = evidence.Read(disksOf(ctx, session, id, c.result.Cluster.PVsByDisk()))
	}
}

// disksOf returns the disks under a cluster ID, and those of the PVs that are under another.
func disksOf(
	ctx context.Context, session *vcenter.Session, clusterID string, pvs map[string]*corev1.PersistentVolume,
) ([]evidence.Disk, error) {
	const perRequest = 500

	disks, err := session.DisksOf(ctx, clusterID)
	if err != nil {
		return nil, err
	}

	for _, disk := range disks {
		delete(pvs, disk.ID)
	}

	for ids := range slices.Chunk(slices.Sorted(maps.Keys(pvs)), perRequest) {
		elsewhere, err := session.Disks(ctx, ids)
		if err != nil {
			return nil, err
		}

		disks = append(disks, elsewhere...)
	}

	return disks, nil
}

// readFileService asks only if a PVC waits for a file volume.
func (c *collector) readFileService(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	switch {
	case len(c.result.PendingFilePVCs()) == 0:
	case !login.Privileges.Seen:
		login.FileService.Failure = login.Privileges.Gap()
	default:
		// The driver asks only these clusters, and the others may refuse.
		clusters := slices.DeleteFunc(login.Inventory.Value.OfType(evidence.TypeCluster), func(ref evidence.Ref) bool {
			return !login.HasRole(ref, driver.FileServiceRole())
		})

		login.FileService = evidence.Read(session.FileService(ctx, clusters))
	}
}
