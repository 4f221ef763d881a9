package doctor

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// view is the evidence as the checks read it, with the joins that many of them need.
type view struct {
	*evidence.Evidence

	// cpi and csi are nil for a driver that neither runs nor is planned.
	cpi, csi *evidence.Driver
	// machinesOf pairs the nodes with their VMs, as each driver's accounts see them.
	machinesOf map[driver.Name][]evidence.Machine
	// hasNodePlugin tells by node name where the CSI driver is to run.
	hasNodePlugin map[string]bool
	// volumes are the CSI driver's, and failures what goes wrong with them.
	volumes  evidence.Volumes
	failures []evidence.Failure
	// The joins that explain a failure are made when one first needs them.
	disks func() diskLocations
	index func() volumeIndex
	// passed remembers the answers of passes.
	passed map[string]bool
}

func newView(e *evidence.Evidence) *view {
	v := &view{
		Evidence:      e,
		cpi:           e.Driver(driver.CPI),
		csi:           e.Driver(driver.CSI),
		machinesOf:    map[driver.Name][]evidence.Machine{},
		hasNodePlugin: map[string]bool{},
		volumes:       e.Volumes(),
		failures:      e.Failures(),
		disks:         sync.OnceValue(func() diskLocations { return locateDisks(e.LoginsOf(driver.CSI)) }),
		passed:        map[string]bool{},
	}

	v.index = sync.OnceValue(v.indexVolumes)

	for _, name := range driver.All() {
		v.machinesOf[name] = evidence.Machines(v.nodes(), e.LoginsOf(name))
	}

	plugins := slices.DeleteFunc(v.knownWorkloads(), func(w *evidence.Workload) bool { return !w.Role.IsNodePlugin() })

	for i := range v.nodes() {
		node := &v.nodes()[i]
		targets := func(w *evidence.Workload) bool { return w.Targets(node) }

		v.hasNodePlugin[node.Name] = len(plugins) == 0 || slices.ContainsFunc(plugins, targets)
	}

	return v
}

func (v *view) nodes() []corev1.Node { return v.Cluster.Nodes.Value }

// isLive reports whether a driver's workloads and config are those that run.
func (v *view) isLive(d *evidence.Driver) bool { return d != nil && d.Runs && !v.Preflight }

// drivers returns those that run or are planned. If more may run, it records that.
func (v *view) drivers(r *recorder) []*evidence.Driver {
	r.sees(v.Cluster.Installed.Gap())

	return v.Drivers
}

// knownWorkloads returns the workloads that were seen, for code that does not depend on having them all.
func (v *view) knownWorkloads() []*evidence.Workload {
	var all []*evidence.Workload
	for _, d := range v.Drivers {
		all = append(all, d.Workloads.Value...)
	}

	return all
}

// workloads returns the live and planned workloads, and records what is missing.
func (v *view) workloads(r *recorder) []*evidence.Workload {
	for _, d := range v.drivers(r) {
		r.sees(d.Workloads.Gap())
	}

	return v.knownWorkloads()
}

// liveWorkloads returns the workloads that run, and records what is missing.
func (v *view) liveWorkloads(r *recorder) []*evidence.Workload {
	for _, d := range v.drivers(r) {
		if v.isLive(d) {
			r.sees(d.Workloads.Gap())
		}
	}

	return slices.DeleteFunc(v.knownWorkloads(), func(w *evidence.Workload) bool { return w.Running == nil })
}

// workload returns the first that has a role, or nil.
func (v *view) workload(role driver.Role) *evidence.Workload {
	for _, w := range v.knownWorkloads() {
		if w.Role == role {
			return w
		}
	}

	return nil
}

// sidecar returns a container of the CSI controller, such as "resizer".
func (v *view) sidecar(name string) (corev1.Container, bool) {
	controller := v.workload(driver.RoleController)
	if controller == nil {
		return corev1.Container{}, false
	}

	return controller.Container(name)
}

// mountedConfig is a driver and the config that it reads.
type mountedConfig struct {
	*evidence.ConfigFile

	driver *evidence.Driver
}

func (m mountedConfig) subject() subject { return objectSubject(m.Source) }

// mountedConfigs returns the configs that can be judged, and records what is missing.
func (v *view) mountedConfigs(r *recorder) []mountedConfig {
	var all []mountedConfig

	for _, d := range v.drivers(r) {
		if r.sees(d.Mounted.Gap()) && d.Mounted.Value != nil {
			all = append(all, mountedConfig{ConfigFile: d.Mounted.Value, driver: d})
		}
	}

	return all
}

// foundConfig returns a driver's own config if the file exists, and otherwise records why it cannot be judged. It is
// nil without a record for a config that has yet to be rendered.
func (v *view) foundConfig(r *recorder, d *evidence.Driver) *evidence.ConfigFile {
	file := d.Mounted.Value
	if !r.sees(d.Mounted.Gap()) || file == nil {
		return nil
	}

	if !file.Found {
		r.cannotTell("the config of the %s was not found", d.Name.Noun()).advise("See the check config-present.")

		return nil
	}

	return file
}

// parsedConfig is foundConfig for a check that needs all of the file's settings.
func (v *view) parsedConfig(r *recorder, d *evidence.Driver) *evidence.ConfigFile {
	file := v.foundConfig(r, d)
	if file != nil && !file.Parses() {
		r.unknown(configUnparsable(d.Name))

		return nil
	}

	return file
}

func configUnparsable(name driver.Name) *evidence.Gap {
	return evidence.NewGap(evidence.CannotTell, "the %s cannot parse its config", name.Noun()).
		WithFix("See the check config-syntax.")
}

// hasOnlyCheckedSettings reports whether a driver shows no config of its own. It is then taken to have the checked
// settings, and so their faults.
func hasOnlyCheckedSettings(d *evidence.Driver) bool { return len(d.MountedSettings().VCenters) == 0 }

// logins returns the logins of all drivers, and records what is missing.
func (v *view) logins(r *recorder) []*evidence.Login {
	for _, d := range v.Drivers {
		r.sees(d.Settings.Gap())
	}

	if len(v.Logins) == 0 && !r.has(Unknown) {
		r.sees(v.Cluster.Installed.Gap(), evidence.NoVCenter())
	}

	return v.Logins
}

// loginsOf returns one driver's logins. If it has none, it records why.
func (v *view) loginsOf(r *recorder, d *evidence.Driver) []*evidence.Login {
	logins := v.LoginsOf(d.Name)
	if len(logins) == 0 {
		r.sees(d.Settings.Gap(), evidence.NoVCenter())
	}

	return logins
}

// driversOf returns the drivers that use a login.
func (v *view) driversOf(login *evidence.Login) []*evidence.Driver {
	return slices.DeleteFunc(slices.Clone(v.Drivers), func(d *evidence.Driver) bool {
		return !slices.Contains(login.Drivers, d.Name)
	})
}

// machines pairs every node with its VM, as one driver's accounts see it, and records what is missing.
func (v *view) machines(r *recorder, d *evidence.Driver) []evidence.Machine {
	if !r.sees(v.Cluster.Nodes.Gap()) {
		return nil
	}

	logins := v.loginsOf(r, d)
	isBlind := func(login *evidence.Login) bool { return !r.sees(login.Inventory.Gap(), login.VMs.Gap()) }

	if len(logins) == 0 || slices.ContainsFunc(logins, isBlind) {
		return nil
	}

	var available []evidence.Machine

	for _, m := range v.machinesOf[d.Name] {
		if m.VM == nil || !m.VM.Unavailable {
			available = append(available, m)

			continue
		}

		gap := evidence.NewGap(evidence.VMUnavailable, "vCenter has the VM of node %s, but not its settings",
			m.Node.Name)
		r.unknown(gap.WithFix("see whether it is orphaned, or its host disconnected"))
	}

	return available
}

// servedMachines returns the VMs that a driver works with. If it should find a VM for a node and does not, nothing can
// be said of that VM, and this records it.
func (v *view) servedMachines(r *recorder, d *evidence.Driver) []evidence.Machine {
	// Which nodes have the CSI node plugin depends on its DaemonSet.
	if d.Name == driver.CSI && v.isLive(d) && !r.sees(d.Workloads.Gap()) {
		return nil
	}

	var served []evidence.Machine

	for _, m := range v.machines(r, d) {
		isLeftOut := d.Name == driver.CSI && !v.hasNodePlugin[m.Node.Name]
		mayBeNoVM := d.Name == driver.CPI && !kubeapi.IsUninitialized(m.Node) && evidence.ProviderUUID(m.Node) == ""

		switch {
		case isLeftOut:
		case m.Listed:
			served = append(served, m)
		case !mayBeNoVM:
			r.unknown(vmNotFound())
		}
	}

	return served
}

func vmNotFound() *evidence.Gap {
	return evidence.NewGap(evidence.CannotTell, "the VM of some node was not found").
		WithFix("See the checks provider-id and node-vm.")
}

// storageMachines returns the VMs that the CSI driver attaches disks to.
func (v *view) storageMachines(r *recorder) []evidence.Machine { return v.servedMachines(r, v.csi) }

// storageClasses returns the CSI driver's, and records what is missing.
func (v *view) storageClasses(r *recorder) []storagev1.StorageClass {
	if !v.Preflight {
		r.sees(v.Cluster.StorageClasses.Gap())
	}

	if v.csi != nil && !v.isLive(v.csi) { // the planned ones were rendered together with the workloads
		r.sees(v.File.Gap(), v.csi.Workloads.Gap())
	}

	return v.StorageClasses()
}
