package doctor

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func loginCheck() Check {
	return Check{
		ID:     LoginCheck,
		Title:  "vCenter accepts the drivers' login",
		Idle:   "no driver has a login",
		Errors: []string{"incorrect user name or password"},
		Cause: "The password is wrong or was rotated, or the account is locked or has no role. " +
			"One such error when the CPI starts is normal.",
		Fix: remedy("Correct the password, and wait until the account is unlocked. Then give it to the drivers:",
			install("--credentials-only")),
		Stage:       Blocks,
		provenByLog: true,
		run:         checkLogin,
	}
}

func checkLogin(v *view, r *recorder) {
	for _, login := range v.logins(r) {
		switch {
		case login.Rejection != nil:
			v.reportRejection(r, login)
		case r.sees(login.Session.Gap()):
			r.judged()

			for _, d := range v.driversOf(login) {
				v.compareLiveLogin(r, login, d)
			}
		}
	}

	v.requireLiveVCentersChecked(r)
}

func (v *view) reportRejection(r *recorder, login *evidence.Login) {
	vc, rejection := login.VCenter, login.Rejection

	message := "it rejected the login of %s: %s"
	if rejection.Untried {
		message = "the password of %s is stale: %s"
	}

	f := r.fail(vcenterSubject(vc.Server), message, vc.Username, rejection.Reason)
	f.pattern = rejection.Reason

	for _, d := range v.driversOf(login) {
		live, _ := d.MountedSettings().VCenter(vc.Server)
		hasSameLogin := login.Live[d.Name].SamePassword && strings.EqualFold(live.Username, vc.Username)

		f.stoppingIf(d.Name, hasSameLogin || hasOnlyCheckedSettings(d))
	}

	switch {
	case rejection.NoRole:
		f.use(firstRoleFix(vc))
	case rejection.PaddedPassword:
		f.advise("The password starts or ends with white space; remove that.")
	case v.Preflight:
		f.advise("Correct the user name or the password. The login was tried once; more failures may lock the account.")
	}
}

// compareLiveLogin judges a driver's own login by the one that has worked. Any other password for the same user is
// wrong, and trying it would count against the account.
func (v *view) compareLiveLogin(r *recorder, login *evidence.Login, d *evidence.Driver) {
	file := v.foundConfig(r, d)
	if file == nil {
		return
	}

	checked, outcome := login.VCenter, login.Live[d.Name]
	live, _ := file.Settings.VCenter(checked.Server)

	switch {
	case !outcome.HasPassword, !file.Parses(), len(file.Misread) > 0:
		r.cannotTell("the %s's own config has no readable login for %s", d.Name.Noun(), checked.Server).
			advise("See the checks config-syntax and cpi-secret.")
	case live.Username == "":
		r.cannotTell("the %s's own config has no user for %s", d.Name.Noun(), checked.Server).
			advise("See the check config-values.")
	case !strings.EqualFold(live.Username, checked.Username):
		r.warn(vcenterSubject(checked.Server),
			"the live %s logs in as %s, but vsphere.yaml has %s, as whom it was checked",
			d.Name.Noun(), live.Username, checked.Username).
			advise("To check the live user, run doctor where there is no vsphere.yaml.")
	case !outcome.SamePassword:
		about := subject{text: "the live " + d.Name.Title(), object: new(file.Source)}
		r.fail(about, "it has another password for %s than the one that %s accepts", live.Username, live.Server).
			stopping(d.Name).
			use(reapplySecrets())
	}
}

// requireLiveVCentersChecked records each vCenter that a live driver uses, and that nobody has asked.
func (v *view) requireLiveVCentersChecked(r *recorder) {
	for _, d := range v.drivers(r) {
		for _, live := range d.MountedSettings().VCenters {
			_, isChecked := d.Settings.Value.VCenter(live.Server)
			if !isChecked && d.Settings.Seen {
				r.cannotTell("the live %s uses the vCenter %q, which vsphere.yaml does not list",
					d.Name.Noun(), live.Server).
					advise("To check that one, run doctor where there is no vsphere.yaml.")
			}
		}
	}
}

func vsphereVersionCheck() Check {
	return Check{
		ID:     "vsphere-version",
		Title:  "the CSI driver can start on this vCenter",
		Idle:   "there is no vCenter",
		Errors: []string{"vSAN file service is not supported"},
		Cause: "CSI 3.2 and later exit on vSphere 6.7U3. Earlier vCenters, and vCenter on Windows, have no " +
			"Cloud Native Storage.",
		Fix: remedy("Upgrade vCenter. Or remove vsphereVersion and csi.version, and let the profile choose:",
			install("--allow-downgrade")),
		Stage: Blocks,
		needs: driver.CSI,
		run:   checkVSphereVersion,
	}
}

func checkVSphereVersion(v *view, r *recorder) {
	seen := v.VSphereVersion()
	if !r.sees(seen.Gap()) {
		return
	}

	r.judged()

	vsphere, csi := seen.Value, v.csi.Version
	about, newest := topic("vSphere "+vsphere.String()), profiles.NewestCSIOn(vsphere)
	configured, _ := profiles.ParseVSphereVersion(v.FromFile().VSphereVersion) // an empty one is the oldest of all
	isOnWindows := slices.ContainsFunc(v.Logins, func(l *evidence.Login) bool { return l.About.Value.Windows })

	switch oldest := profiles.VSphereVersions()[0]; {
	case !vsphere.AtLeast(oldest):
		r.fail(about, "vSphere %s is not supported: the drivers need Cloud Native Storage", vsphere).
			stopping(driver.CSI).
			advise("Upgrade vCenter and its hosts to %s or later.", oldest)
	case newest != "" && csi != "" && !version.AtLeast(newest, csi):
		r.fail(about, "CSI %s exits at start on vSphere %s", csi, vsphere).stopping(driver.CSI)
	case isOnWindows:
		r.fail(about, "this vCenter runs on Windows, and so has no Cloud Native Storage").
			stopping(driver.CSI).
			advise("Migrate it to the vCenter appliance.")
	case configured.Compare(vsphere) > 0:
		resize := profiles.FeatureMinimums().Resize
		resizerCrashes := configured.AtLeast(resize) && !vsphere.AtLeast(resize)

		r.add(failIf(resizerCrashes), about, "the settings say %s, which is newer than this vCenter", configured).
			advise("Remove vsphereVersion, or write %s.", vsphere)
	case newest != "" && csi == "":
		r.cannotTell("the CSI driver's version is not known, and vSphere %s takes at most %s", vsphere, newest)
	default:
		r.sees(v.File.Gap())
	}
}

func datacentersCheck() Check {
	return Check{
		ID:     "datacenters",
		Title:  "the datacenters exist",
		Idle:   "no config lists a datacenter",
		Errors: []string{"datacenter '"},
		Cause: "The drivers say datacenter 'NAME' not found if the name is wrong, or needs the path of its folder, " +
			"or the account may not read the datacenter.",
		Fix:   remedy("Write one of the existing names under datacenters."),
		Stage: Blocks,
		run:   checkDatacenters,
	}
}

func checkDatacenters(v *view, r *recorder) {
	for _, login := range v.logins(r) {
		vc := login.VCenter
		if !r.sees(login.Inventory.Gap()) || len(vc.Datacenters) == 0 {
			continue
		}

		r.judged()

		var existing []string
		for _, name := range login.Inventory.Value.DatacenterNames() {
			existing = append(existing, quoted(name))
		}

		for _, name := range login.MissingDatacenters() {
			about := subject{
				text:   "datacenter " + quoted(name),
				object: &evidence.Object{Kind: evidence.TypeDatacenter, Name: name},
			}
			f := r.fail(about, "%s has no single datacenter of this name; those that %s can see are: %s",
				vc.Server, vc.Username, strings.Join(existing, ", "))

			for _, d := range v.driversOf(login) {
				live, _ := d.MountedSettings().VCenter(vc.Server)
				f.stoppingIf(d.Name, slices.Contains(live.Datacenters, name) || hasOnlyCheckedSettings(d))
			}
		}
	}
}

func vmReadableCheck() Check {
	return Check{
		ID:    "vm-readable",
		Title: "the drivers' accounts may read the nodes' VMs",
		Idle:  "no node's VM was found",
		Cause: "vCenter finds a node's VM, but withholds its properties from the account. The VM has not been deleted.",
		Fix: remedy("Give the account a role on the VM: ReadOnly for the CPI, " +
			driver.VMRole().Name + " for the CSI driver."),
		Stage: Blocks,
		run:   checkVMsReadable,
	}
}

func checkVMsReadable(v *view, r *recorder) {
	for _, login := range v.logins(r) {
		for _, node := range login.UnreadableNodes {
			f := r.fail(nodeSubject(node), "its VM exists, but %s may not read it", login.VCenter.Username)
			for _, name := range login.Drivers {
				f.stopping(name)
			}
		}

		if len(login.UnreadableNodes) == 0 && r.sees(login.VMs.Gap()) && len(login.VMs.Value) > 0 {
			r.judged()
		}
	}
}
