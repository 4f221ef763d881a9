package doctor

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func configValuesCheck() Check {
	return Check{
		ID:    "config-values",
		Title: "the drivers' configs have every value that they need",
		Idle:  noOwnConfig,
		Errors: []string{
			"username is missing", "Username is missing", "password is missing", "Password is missing",
			"invalid value for Permissions", "requires topology-categories to be specified",
			"zone and region parameters should be skipped", "does not have the VirtualCenter IP address",
		},
		Cause: `A value is empty, missing or not allowed. A chart that is upgraded without its earlier values ` +
			`renders user = "" and password = "".`,
		Fix:         reinstall(),
		Stage:       Blocks,
		provenByLog: true,
		run:         checkConfigValues,
	}
}

func checkConfigValues(v *view, r *recorder) {
	for _, d := range v.drivers(r) {
		file := v.parsedConfig(r, d)
		if file == nil || !r.sees(file.Flaws.Gap()) {
			continue
		}

		r.judged()

		for _, flaw := range file.Flaws.Value {
			if d.Name == driver.CSI && v.mayBeMadeUpFor(r, flaw) {
				continue
			}

			f := r.fail(objectSubject(file.Source), "%s, so the %s exits at start", flaw.Cause, d.Name.Noun())
			f.stopping(d.Name).use(configFix(d))
		}

		needsClusterID := d.Name == driver.CSI && driver.Predates(d.Version, driver.CSIGeneratesClusterID)
		if needsClusterID && file.Settings.ClusterID == "" {
			r.warn(objectSubject(file.Source), "cluster-id is empty or missing, and CSI %s does not generate one",
				d.Version).
				advise("Write the ID that this cluster's volumes show in vCenter, or a new one if it has none.")
		}
	}
}

// mayBeMadeUpFor reports whether the CSI controller has, or may have, a variable for a value that its config lacks.
func (v *view) mayBeMadeUpFor(r *recorder, flaw evidence.Flaw) bool {
	if flaw.Variable == "" {
		return false
	}

	if !r.sees(v.csi.Workloads.Gap()) {
		return true
	}

	controller := v.workload(driver.RoleController)
	if controller == nil {
		return false
	}

	// VSPHERE_VCENTER_1 and the like replace a whole section.
	setsIt := func(variable corev1.EnvVar) bool {
		return variable.Name == flaw.Variable || strings.HasPrefix(variable.Name, "VSPHERE_VCENTER_")
	}

	switch {
	case slices.ContainsFunc(controller.Main.Env, setsIt):
		return true
	case len(controller.Main.EnvFrom) > 0:
		r.cannotTell("in the CSI driver's config, %s, but its envFrom may set %s", flaw.Cause, flaw.Variable).
			advise("See whether it does.")

		return true
	default:
		return false
	}
}

// configFix goes by who has written a driver's config. Taking over another installer's would carry the fault along.
func configFix(d *evidence.Driver) Remedy {
	isRenderedByUs := d.Secret.Value != nil
	if isRenderedByUs {
		return reinstall()
	}

	return remedy("Correct that key in the config. If a chart renders it, correct the chart's values and upgrade; " +
		"Rancher's are under vCenter.")
}

func netPermissionsCheck() Check {
	return Check{
		ID:     "net-permissions",
		Title:  "no two NetPermissions give an address different access",
		Idle:   "the CSI driver's config has no NetPermissions",
		Errors: []string{"access denied by server while mounting"},
		Cause: "vSAN applies the first rule that matches a client, and the driver orders the rules at random for " +
			"each new file volume. So some volumes mount, and others do not.",
		Fix: remedy("Narrow or remove one of the two, so that no address has both: [NetPermissions] in " +
			"csi-vsphere.conf (in vsphere.yaml, csi.fileVolumes.netPermissions). An existing volume keeps its " +
			"rules, so correct those on its file share in vCenter."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkNetPermissions,
	}
}

func checkNetPermissions(v *view, r *recorder) {
	file := v.parsedConfig(r, v.csi)
	if file == nil || !r.sees(file.NetPermissions.Gap()) || len(file.NetPermissions.Value) == 0 {
		return
	}

	r.judged()

	for _, conflict := range evidence.AccessConflicts(file.NetPermissions.Value) {
		a, b, nodes := conflict.A, conflict.B, v.nodesUnder(conflict)

		where := "overlap"
		if len(nodes) > 0 {
			where = "both cover the nodes " + problem.FirstFew(nodes)
		}

		r.add(failIf(len(nodes) > 0), objectSubject(file.Source),
			"its NetPermissions for %s (%s) and %s (%s) %s, and each file volume gets them in random order",
			a.IPs, evidence.AccessOf(a), b.IPs, evidence.AccessOf(b), where).
			of(driver.CSI)
	}
}

// nodesUnder names the nodes that have an address to which both rules apply.
func (v *view) nodesUnder(conflict evidence.AccessConflict) []string {
	isCovered := func(address corev1.NodeAddress) bool {
		ip, err := netip.ParseAddr(address.Address)

		return err == nil && conflict.Covers(ip)
	}

	var names []string

	for _, node := range v.nodes() {
		if slices.ContainsFunc(node.Status.Addresses, isCovered) {
			names = append(names, node.Name)
		}
	}

	return names
}
