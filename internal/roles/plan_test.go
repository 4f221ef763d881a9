package roles

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

const (
	root      evidence.Ref = "Folder:root"
	topFolder evidence.Ref = "Folder:vm"
	firstVM   evidence.Ref = "VirtualMachine:a"
	firstHost evidence.Ref = "HostSystem:a"
	otherHost evidence.Ref = "HostSystem:b"
	fast      evidence.Ref = "Datastore:fast"
	slow      evidence.Ref = "Datastore:slow"
	local     evidence.Ref = "Datastore:local"
)

// input is what New takes.
type input struct {
	*evidence.Evidence

	cfg     config.Config
	options Options
}

func (in *input) login() *evidence.Login { return in.Logins[0] }

func inventory() evidence.Inventory {
	const datacenter, cluster, datastores = "Datacenter:dc", "ClusterComputeResource:c", "Folder:datastore"

	return evidence.Inventory{Root: root, Entities: map[evidence.Ref]evidence.Entity{
		"Folder:eu":    {Name: "EU", Parent: root},
		datacenter:     {Name: "DC", Parent: "Folder:eu"},
		topFolder:      {Name: "vm", Parent: datacenter},
		"Folder:nodes": {Name: "nodes", Parent: topFolder},
		"Folder:host":  {Name: "host", Parent: datacenter},
		cluster:        {Name: "c", Parent: "Folder:host", Datastores: []evidence.Ref{fast}},
		firstHost:      {Name: "a", Parent: cluster, Datastores: []evidence.Ref{fast, slow, local}},
		otherHost:      {Name: "b", Parent: cluster, Datastores: []evidence.Ref{fast, slow}},
		datastores:     {Name: "datastore", Parent: datacenter},
		fast:           {Name: "fast", Parent: datastores, URL: "ds:///fast/", VSAN: true},
		slow:           {Name: "slow", Parent: datastores, URL: "ds:///slow/"},
		local:          {Name: "local", Parent: datastores, URL: "ds:///local/"},
	}}
}

// twoNodes is a cluster with one node on each host, whose one account may read everything.
func twoNodes() *input {
	login := &evidence.Login{
		VCenter:   evidence.VCenter{Server: "vc", Datacenters: []string{"DC"}, Username: "k8s@vsphere.local"},
		Drivers:   driver.All(),
		Inventory: evidence.Saw(inventory()),
		VMs: evidence.Saw([]evidence.VM{
			{Ref: firstVM, Name: "a", Hostname: "a", Host: firstHost, Folder: "Folder:nodes"},
			{Ref: "VirtualMachine:b", Name: "b", Hostname: "b", Host: otherHost, Folder: "Folder:nodes"},
		}),
	}

	nodes := make([]corev1.Node, 2)
	nodes[0].Name, nodes[1].Name = "a", "b"

	return &input{Evidence: &evidence.Evidence{
		Cluster: evidence.Cluster{Nodes: evidence.Saw(nodes)},
		Drivers: []*evidence.Driver{{Name: driver.CPI}, {Name: driver.CSI}},
		Logins:  []*evidence.Login{login},
	}}
}

func (in *input) plan(t *testing.T) Plan {
	t.Helper()

	plan, err := New(&in.cfg, in.Evidence, in.options)
	if err != nil {
		t.Fatal(err)
	}

	return plan
}

// objectsOf lists where a plan grants a role, as paths and variables.
func objectsOf(plan Plan, role driver.VCenterRole) string {
	var objects []string

	for _, vc := range plan.VCenters {
		for _, account := range vc.Accounts {
			for _, grant := range account.Grants {
				if grant.Role == role.Name {
					objects = append(objects, cmp.Or(grant.Path, "$"+grant.Variable))
				}
			}
		}
	}

	return strings.ReplaceAll(strings.Join(objects, " "), "/EU/DC/", "")
}

type change func(*input)

func noCluster(in *input) { in.Cluster.Nodes = evidence.Part[[]corev1.Node]{} }

func noLogin(in *input) {
	in.Logins[0] = &evidence.Login{VCenter: in.login().VCenter, Drivers: in.login().Drivers}
}

func onlyCPI(in *input) { in.login().Drivers = []driver.Name{driver.CPI} }

func zones(in *input) {
	for _, d := range in.Drivers {
		d.Settings = evidence.Saw(evidence.Settings{Topology: config.Topology{Region: "region", Zone: "zone"}})
	}

	in.login().Tags = evidence.Saw(map[string]map[evidence.Ref]string{
		"region": {root: "eu"},
		"zone":   {firstHost: "a", otherHost: "b"},
	})
}

func class(c config.StorageClass) change {
	return func(in *input) { in.cfg.StorageClasses = append(in.cfg.StorageClasses, c) }
}

func holds(on evidence.Ref, privileges ...string) change {
	return func(in *input) { in.login().Privileges = evidence.Saw(map[evidence.Ref][]string{on: privileges}) }
}

func secondVCenter(in *input) {
	vc := in.login().VCenter
	vc.Server = "other"

	in.Logins = append(in.Logins, &evidence.Login{VCenter: vc, Drivers: driver.All()})
}

func TestWhereEachRoleIsGranted(t *testing.T) {
	read, vm, datastore, files := driver.InventoryRole(), driver.VMRole(), driver.DatastoreRole(),
		driver.FileServiceRole()

	byURL, byPolicy := class(config.StorageClass{DatastoreURL: "ds:///slow/"}),
		class(config.StorageClass{StoragePolicy: "Gold"})

	goldIsFast := func(in *input) { in.login().Policies = evidence.Saw(map[string][]evidence.Ref{"Gold": {fast}}) }
	slowIsUsable := holds(slow, datastore.Privileges...)
	slowHasDisk := func(in *input) { in.login().Disks.Value = []evidence.Disk{{DatastoreURL: "ds:///slow/"}} }
	slowIsHidden := func(in *input) { delete(in.login().Inventory.Value.Entities, slow) }
	inTopFolder := func(in *input) { in.login().VMs.Value[0].Folder = topFolder }
	vmIsHidden := func(in *input) { in.login().VMs.Value = in.login().VMs.Value[1:] }
	wantsFiles := func(in *input) { in.options.FileVolumes = true }
	vmHasPermission := func(in *input) {
		in.login().AllPermissions.Value.On = map[evidence.Ref]evidence.Access{firstVM: {HasPermissions: true}}
	}

	for _, c := range []struct {
		name    string
		changes []change
		role    driver.VCenterRole
		want    string
	}{
		{"a datacenter in a folder", nil, read, "/EU/DC"},
		{"a datacenter that was not seen", []change{noLogin}, read, "DC"},
		{"zones", []change{zones}, read, "/EU/DC /EU"},
		{"zones for the CPI alone", []change{zones, onlyCPI}, read, "/EU/DC /EU /"},
		{"the root", nil, driver.RootRole(), "/"},
		{"the root for the CPI alone", []change{onlyCPI}, driver.RootRole(), ""},

		{"VMs in a folder", nil, vm, "vm/nodes"},
		{"a VM in no folder", []change{inTopFolder}, vm, "vm/nodes vm/a"},
		{"a VM with a permission", []change{vmHasPermission}, vm, "vm/nodes vm/nodes/a"},
		{"a hidden VM", []change{vmIsHidden}, vm, "vm/nodes $K8S_VM_FOLDERS"},
		{"no cluster", []change{noCluster}, vm, "$K8S_VM_FOLDERS"},
		{"a second vCenter", []change{secondVCenter}, vm, "vm/nodes $K8S_VM_FOLDERS_2"},

		{"any datastore", nil, datastore, "datastore/fast datastore/slow"},
		{"any datastore of a zone", []change{zones}, datastore, "datastore/fast datastore/slow datastore/local"},
		{"a datastore that has been chosen", []change{slowIsUsable}, datastore, "datastore/slow"},
		{"a datastore with a disk", []change{slowHasDisk}, datastore, "datastore/slow"},
		{"a hidden datastore", []change{slowIsHidden}, datastore, "datastore/fast $K8S_DATASTORES"},
		{"a URL", []change{byURL}, datastore, "datastore/slow"},
		{"a URL and no cluster", []change{byURL, noCluster}, datastore, "datastore/slow"},
		{"a URL and no login", []change{byURL, noLogin}, datastore, "$K8S_DATASTORES"},
		{"a policy", []change{byPolicy, goldIsFast}, datastore, "datastore/fast"},
		{"a policy for another", []change{byPolicy, goldIsFast, slowIsUsable}, datastore,
			"datastore/slow datastore/fast"},
		{"a policy that was not seen", []change{byPolicy}, datastore, "$K8S_DATASTORES"},

		{"no file volumes", nil, files, ""},
		{"a StorageClass for files", []change{class(config.StorageClass{FSType: "nfs4"})}, files, "host/c"},
		{"file volumes and no login", []change{wantsFiles, noLogin}, files, "$K8S_VSAN_CLUSTERS"},
	} {
		in := twoNodes()
		for _, apply := range c.changes {
			apply(in)
		}

		if got := objectsOf(in.plan(t), c.role); got != c.want {
			t.Errorf("%s: %s is granted on %q, want %q", c.name, c.role.Name, got, c.want)
		}
	}
}

func TestAccounts(t *testing.T) {
	for _, c := range []struct{ cpi, csi, want string }{
		{"k8s@vsphere.local", `VSPHERE.LOCAL\K8s`, "k8s@vsphere.local [cpi csi] K8S_GROUPS"},
		{"a@x", "b@x", "a@x [cpi] K8S_CPI_GROUPS, b@x [csi] K8S_CSI_GROUPS"},
		{"", "", "K8S_CPI_ACCOUNT [cpi] K8S_CPI_GROUPS, K8S_CSI_ACCOUNT [csi] K8S_CSI_GROUPS"},
	} {
		in := twoNodes()
		cpi, csi := *in.login(), *in.login()
		cpi.Drivers, cpi.VCenter.Username = []driver.Name{driver.CPI}, c.cpi
		csi.Drivers, csi.VCenter.Username = []driver.Name{driver.CSI}, c.csi
		in.Logins = []*evidence.Login{&cpi, &csi}

		var accounts []string

		vc := in.plan(t).VCenters[0]
		for _, a := range vc.Accounts {
			accounts = append(accounts, fmt.Sprint(cmp.Or(a.Username, a.Variable), " ", a.Drivers, " ",
				vc.GroupsVariable(a)))

			// A CPI that can log in before it sees the VMs would delete nodes.
			if first := a.Grants[0]; first.Type != evidence.TypeDatacenter || !first.Propagate {
				t.Errorf("the first grant of %v is %+v", a.Drivers, first)
			}
		}

		if got := strings.Join(accounts, ", "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestTerraformLeavesOutWhatWouldTakeRightsAway(t *testing.T) {
	const (
		datacenter evidence.Ref = "Datacenter:dc"
		nodes      evidence.Ref = "Folder:nodes"
	)

	type rights = map[evidence.Ref]evidence.Access

	holding := func(privileges ...string) evidence.Access { return evidence.Access{Privileges: privileges} }
	other, files := "Alarm.Edit", driver.DatastoreRole().Privileges[0]
	policies := driver.RootRole().Privileges

	for name, c := range map[string]struct {
		rights rights
		change change
		// want has the objects of the grants that are needless, and then with a ! those that are harmful.
		want string
	}{
		"nothing":           {},
		"exactly the roles": {rights: rights{datacenter: holding(driver.ReadPrivilege), fast: holding(files)}},
		"that and more":     {rights: rights{fast: holding(files, other)}, want: "datastore/fast"},
		"something else":    {rights: rights{nodes: holding(other)}, want: "!vm/nodes"},
		"a role that stops at the datacenter": {
			rights: rights{datacenter: {HasPermissions: true}, local: holding(other)},
			want:   "!/EU/DC",
		},
		"a role that stops at the datacenter, and the driver's inherited below": {
			rights: rights{datacenter: {HasPermissions: true}, fast: holding(files, policies[0])},
			want:   "!/EU/DC datastore/fast",
		},
		"the role on the root alone, and something below": {
			rights: rights{root: {Privileges: policies, HasPermissions: true}, local: holding(other)},
			want:   "/",
		},
		"something on a datastore that may be chosen": {
			rights: rights{local: holding(other)},
			change: noCluster,
			want:   "!K8S_DATASTORES",
		},
	} {
		in := twoNodes()
		in.login().AllPermissions = evidence.Saw(evidence.Permissions{On: c.rights})

		if c.change != nil {
			c.change(in)
		}

		plan := in.plan(t)

		var leftOut []string

		for _, grant := range plan.VCenters[0].Accounts[0].Grants {
			object := strings.TrimPrefix(grant.Path, "/EU/DC/") + grant.Variable

			switch grant.replacement {
			case isNeedless:
				leftOut = append(leftOut, object)
			case isHarmful:
				leftOut = append(leftOut, "!"+object)
			case takesNothingAway:
			}
		}

		got := strings.Join(leftOut, " ")
		if got != c.want || len(plan.MissingFromTerraform()) != strings.Count(c.want, "!") {
			t.Errorf("%s: it leaves out %q, want %q", name, got, c.want)
		}
	}
}
