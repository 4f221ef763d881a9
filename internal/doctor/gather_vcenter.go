package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

func (e *Evidence) gatherVCenter(ctx context.Context, from Sources, l *Login, claims <-chan struct{}) {
	l.Client = seen(from.Dial(ctx, l.Target))
	var session *vcenter.Session
	if l.Err = cmp.Or(l.Client.Err, l.Err, from.NoLogin); l.Err == nil {
		l.tried = true
		session, l.Err = l.Client.Value.Login(ctx, l.Account)
	}
	if err := l.Err; err != nil {
		l.Inventory.Err, l.VMs.Err, l.Tags.Err, l.Policies.Err, l.Volumes.Err = err, err, err, err, err
		l.Privileges.Err, l.Permissions.Err, l.FileService.Err = err, err, err
		return
	}
	defer session.Close(ctx)

	var categories []string
	for _, d := range l.Drivers {
		categories = append(categories, e.Drivers[d].categories()...)
	}
	storage := slices.Contains(l.Drivers, driver.CSI)

	var located, rest sync.WaitGroup
	located.Go(func() { l.Inventory = seen(session.Inventory(ctx)) })
	located.Go(func() { l.VMs = seen(session.FindVMs(ctx, wanted(e.Cluster.Nodes))) })
	if len(categories) > 0 {
		rest.Go(func() { l.Tags = seen(session.Tags(ctx, categories)) })
	}
	if policies := e.policies(); storage && len(policies) > 0 {
		rest.Go(func() { l.Policies = seen(session.Policies(ctx, policies)) })
	}
	if storage && e.clusterID() != "" {
		rest.Go(func() { l.Volumes = seen(e.registeredVolumes(ctx, session)) })
	}
	defer rest.Wait()

	located.Wait()
	if err := cmp.Or(l.Inventory.Err, l.VMs.Err); err != nil {
		l.Privileges.Err, l.Permissions.Err, l.FileService.Err = err, err, err
		return
	}

	l.index()
	if storage {
		l.Privileges = seen(session.Privileges(ctx, l.securedObjects(), neededPrivileges()))
		<-claims
		l.gatherByPrivileges(ctx, session, len(e.fileClaims()) > 0)
	}
}

// gatherByPrivileges reads what depends on the privileges that the account has and lacks.
func (l *Login) gatherByPrivileges(ctx context.Context, session *vcenter.Session, fileVolumes bool) {
	if err := l.Privileges.Err; err != nil {
		l.Permissions.Err, l.FileService.Err = err, err
		return
	}

	if fileVolumes {
		// The driver asks only these clusters, and the others may refuse.
		clusters := slices.DeleteFunc(l.Inventory.Value.OfType("ClusterComputeResource"), func(ref vcenter.Ref) bool {
			return !l.hasRole(ref, fileRole)
		})
		l.FileService = seen(session.FileService(ctx, clusters))
	}

	visible, hidden := l.underprivileged()
	if len(visible)+len(hidden) > 0 {
		l.Permissions = seen(session.Permissions(ctx, visible, hidden))
	}
}

// underprivileged lists the objects on which a fix may have to set a permission.
func (l *Login) underprivileged() (visible, hidden []vcenter.Ref) {
	inventory := l.Inventory.Value
	lacking := map[vcenter.Ref]bool{inventory.Root: !l.hasRole(inventory.Root, rootRole)}
	for _, ref := range l.vsanClusters() {
		lacking[ref] = !l.hasRole(ref, fileRole)
	}
	for _, vm := range l.VMs.Value {
		lacking[vm.Ref] = !l.hasRole(vm.Ref, vmRole)
		lacking[vm.Host] = vm.Host != vcenter.Ref{} && !inventory.Readable(vm.Host)
		for _, ref := range inventory.Entities[vm.Host].Datastores {
			lacking[ref] = !l.hasRole(ref, datastoreRole)
		}
	}

	for ref, lacks := range lacking {
		_, listed := inventory.Entities[ref]
		switch {
		case !lacks:
		case listed || ref == inventory.Root || ref.Type == "VirtualMachine":
			visible = append(visible, ref)
		default:
			hidden = append(hidden, ref)
		}
	}
	return visible, hidden
}

// vsanClusters lists the clusters that have a vSAN datastore.
func (l *Login) vsanClusters() []vcenter.Ref {
	inventory := l.Inventory.Value
	isVSAN := func(datastore vcenter.Ref) bool { return inventory.Entities[datastore].VSAN }

	return slices.DeleteFunc(inventory.OfType("ClusterComputeResource"), func(ref vcenter.Ref) bool {
		return !slices.ContainsFunc(inventory.Entities[ref].Datastores, isVSAN)
	})
}

func wanted(nodes []corev1.Node) (all []vcenter.Wanted) {
	for i := range nodes {
		all = append(all, vcenter.Wanted{UUIDs: uuids(&nodes[i]), Hostname: nodes[i].Name})
	}
	return all
}

// DatacentersOf names the datacenters that hold the nodes' VMs.
func DatacentersOf(ctx context.Context, session *vcenter.Session, inventory *vcenter.Inventory, nodes []corev1.Node) (names []string, err error) {
	l := &Login{Inventory: seen(inventory, nil), VMs: seen(session.FindVMs(ctx, wanted(nodes)))}
	l.index()
	for i := range nodes {
		if vm := findMachine(&nodes[i], []*Login{l}).vm; vm != nil && inventory.DatacenterOf(vm) != (vcenter.Ref{}) {
			names = append(names, inventory.DatacenterName(inventory.DatacenterOf(vm)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), l.VMs.Err
}

func (l *Login) index() {
	l.byUUID, l.byHostname, l.listed = map[string]*vcenter.VM{}, map[string][]*vcenter.VM{}, map[vcenter.Ref]bool{}
	for _, name := range l.Target.Datacenters {
		if ref, ok := l.Inventory.Value.FindDatacenter(name); ok {
			l.listed[ref] = true
		}
	}
	for _, vm := range l.VMs.Value {
		// A replica in another datacenter has the same UUID.
		if l.byUUID[vm.UUID] == nil || l.lists(vm) && !l.lists(l.byUUID[vm.UUID]) {
			l.byUUID[vm.UUID] = vm
		}
		if name := strings.ToLower(vm.Hostname); name != "" {
			l.byHostname[name] = append(l.byHostname[name], vm)
		}
	}
}

// securedObjects lists what the CSI driver needs privileges on.
func (l *Login) securedObjects() []vcenter.Ref {
	inventory := l.Inventory.Value
	objects := append([]vcenter.Ref{inventory.Root}, inventory.OfType("ClusterComputeResource")...)
	listed := map[vcenter.Ref]bool{}
	for _, vm := range l.VMs.Value {
		for _, ref := range append([]vcenter.Ref{vm.Ref}, inventory.Entities[vm.Host].Datastores...) {
			if _, visible := inventory.Entities[ref]; !listed[ref] && (visible || ref == vm.Ref) {
				listed[ref], objects = true, append(objects, ref)
			}
		}
	}
	return objects
}

func (e *Evidence) registeredVolumes(ctx context.Context, session *vcenter.Session) ([]vcenter.Volume, error) {
	volumes, err := session.VolumesOf(ctx, e.clusterID())
	if err != nil {
		return nil, err
	}
	elsewhere := e.volumesByHandle()
	for _, volume := range volumes {
		delete(elsewhere, volume.ID)
	}
	var handles []string
	for handle := range elsewhere {
		handles = append(handles, handle)
	}
	for chunk := range slices.Chunk(handles, 500) {
		more, err := session.Volumes(ctx, chunk)
		if err != nil {
			return nil, err
		}
		volumes = append(volumes, more...)
	}
	return volumes, nil
}

func (e *Evidence) volumesByHandle() map[string]*corev1.PersistentVolume {
	volumes := map[string]*corev1.PersistentVolume{}
	for i := range e.Cluster.Volumes {
		if pv := &e.Cluster.Volumes[i]; driver.IsCSIVolume(pv) {
			volumes[pv.Spec.CSI.VolumeHandle] = pv
		}
	}
	return volumes
}

func (e *Evidence) clusterID() string {
	if id := e.Cluster.GeneratedID; id != nil {
		return cmp.Or(e.csi().Config.ClusterID, id.Data["clusterID"])
	}
	return e.csi().Config.ClusterID
}

// categories lists the tag categories that every node of the driver needs.
func (d *Driver) categories() []string {
	t := d.Config.Topology
	if d.Name == driver.CSI {
		return t.AllCategories()
	}
	if t.Region == "" || t.Zone == "" {
		return nil
	}
	return []string{t.Region, t.Zone}
}

func (e *Evidence) policies() (names []string) {
	for _, class := range e.Classes {
		if name := parameter(class, "storagepolicyname"); name != "" {
			names = append(names, name)
		}
	}
	return names
}
