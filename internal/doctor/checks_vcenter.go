package doctor

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// The checks that install treats specially.
const (
	LoginCheck      = "login"
	ProviderIDCheck = "provider-id"
	ClusterIDCheck  = "cluster-id-unique"
	PlacementCheck  = "placement"
)

const unknownAuthority = "x509: certificate signed by unknown authority"

func vcenterChecks() []Check {
	return []Check{{
		ID: "certificate", Title: "vCenter's certificate is trusted and current", Stage: Blocks, byLog: true, run: checkCertificate,
		Errors: []string{unknownAuthority, "thumbprint does not match", "certificate has expired"},
		Cause: "The CA or the thumbprint is missing, or vCenter's certificate was renewed or has expired. " +
			"The drivers' images have only public roots, so a CA that your own machine trusts must be set too.",
		Fix: "Set caFile, which survives a renewal, and run: vsphere-install install --credentials-only",
	}, {
		ID: LoginCheck, Title: "vCenter accepts the drivers' login", Stage: Blocks, byLog: true, run: checkLogin,
		Errors: []string{"incorrect user name or password"},
		Cause: "The password is wrong or was rotated, or the account is locked or has no role. " +
			"One such error when the CPI starts is normal.",
		Fix: "Correct the password, wait until the account is unlocked, " +
			"and run: vsphere-install install --credentials-only",
	}, {
		ID: "vsphere-version", Title: "the CSI driver can start on this vCenter", Stage: Blocks, needs: driver.CSI, run: checkVSphereVersion,
		Errors: []string{"vSAN file service is not supported"},
		Cause:  "CSI 3.2 and later exit on vSphere 6.7U3. Earlier vCenters, and vCenter on Windows, have no Cloud Native Storage.",
		Fix:    "Upgrade vCenter, or let the profile choose: remove vsphereVersion and csi.version, and run: vsphere-install install --allow-downgrade",
	}, {
		ID: "datacenters", Title: "the datacenters exist", Stage: Blocks, run: checkDatacenters,
		Errors: []string{"datacenter '"},
		Cause:  "The drivers say datacenter 'NAME' not found if the name is wrong, or needs the path of its folder, or the account may not read the datacenter.",
		Fix:    "Write one of the existing names under datacenters.",
	}, {
		ID: "vm-readable", Title: "the drivers' accounts may read the nodes' VMs", Stage: Blocks, run: checkVMsReadable,
		Cause: "vCenter finds a node's VM, but withholds its properties from the account. The VM has not been deleted.",
		Fix:   "Give the account a role on the VM: ReadOnly for the CPI, " + vmRole.Name + " for the CSI driver.",
	}, {
		ID: "privileges", Title: "the CSI account has its privileges", Stage: Advises, needs: driver.CSI, run: checkPrivileges,
		Errors: []string{"ServerFaultCode: NoPermission", "auth service: no shared datastore found"},
		Cause:  "A role is missing on vCenter's root, a node's VM or a datastore, or the account may not read the hosts. The driver passes over such a datastore silently.",
		Fix: "Run the govc commands that doctor prints, which keep the rights that the account has. " +
			"The roles are at the top of this page.",
	}, {
		ID: "topology-tags", Title: "every node has a tag of each topology category", Stage: Blocks, run: checkTopologyTags,
		Errors: []string{"does not match any tags", "does not have labels for the following categories"},
		Cause: "A node's host has no tag of a configured category, nor has its cluster or datacenter. " +
			"The CPI also looks upwards from the VM's pool and from the VM, " +
			"but needs region and zone in the same chain. " +
			"Upstream's CPI chart configures categories by default.",
		Fix: "Attach the tags, or remove topology.",
	}}
}

func (l *Login) subject() string { return "vCenter " + l.Target.Server }

func (l *Login) stopsItsDrivers(f *Finding) {
	f.stops = true
	if len(l.Drivers) == 1 { // otherwise both
		f.driver = l.Drivers[0]
	}
}

func (e *Evidence) logins(r *report) []*Login {
	if len(e.Logins) == 0 {
		r.sees(errNoVCenter)
	}
	return e.Logins
}

func checkCertificate(e *Evidence, r *report) {
	const soon = 30 * 24 * time.Hour
	for d := range e.drivers() {
		if in := d.Mounted.Value; in != nil {
			for _, server := range slices.Sorted(maps.Keys(in.CAFaults)) {
				r.fail("vCenter "+server, "%s", in.CAFaults[server]).stopping(d.Name)
			}
		}
	}
	for _, l := range e.logins(r) {
		if untrusted, ok := errors.AsType[*vcenter.CertificateError](l.Client.Err); ok {
			text := untrusted.Error()
			i := strings.LastIndex(text, "; ")
			l.stopsItsDrivers(r.fail(l.subject(), "%s", text[:i]).fix("%s", text[i+2:]))
		} else if r.sees(l.Client.Err) {
			e.checkPublicRoots(r, l)
			for d, live := range e.liveEntries(l) {
				if live.Thumbprint != "" && !vcenter.HasThumbprint(l.Client.Value.Certificate, live.Thumbprint) {
					r.fail(d.Mounted.Value.Source, "its thumbprint is not that of the certificate of %s", live.Server).stopping(d.Name).fix(reinstall)
				}
			}
			if end := l.Client.Value.Certificate.NotAfter; !l.Target.Insecure && end.Sub(e.Now) < soon {
				r.warn(l.subject(), "its certificate expires on %s, and the drivers will then stop", end.Format(time.DateOnly)).
					fix("Renew it. If you trust it by thumbprint, then update that and run: vsphere-install install --credentials-only")
			}
		}
	}
}

func checkLogin(e *Evidence, r *report) {
	for _, l := range e.logins(r) {
		rejected, ok := errors.AsType[*vcenter.LoginError](l.Err)
		if !ok {
			if r.sees(l.Err) {
				e.compareLiveLogins(r, l)
			}
			continue
		}

		f := r.fail(l.subject(), "it rejected the login of %s: "+rejected.Reason(), rejected.Username)
		l.stopsItsDrivers(f)

		switch password := l.Account.Password; {
		case rejected.NoRole:
			f.fix("%s", FirstRoleFix(l.Target.Server, rejected.Username))
		case strings.TrimSpace(password) != password:
			f.fix("The password starts or ends with white space; remove that.")
		case e.Preflight:
			f.fix("Correct the user name or the password. " +
				"The login was tried once; more failures may lock the account.")
		}
	}
}

// liveEntries yields what each of a login's drivers really reads about that vCenter.
func (e *Evidence) liveEntries(l *Login) iter.Seq2[*Driver, config.VCenter] {
	return func(yield func(*Driver, config.VCenter) bool) {
		for _, name := range l.Drivers {
			for _, vc := range e.Drivers[name].conf().VCenters {
				if vc.Server == l.Target.Server && !yield(e.Drivers[name], vc) {
					return
				}
			}
		}
	}
}

// The file's password works, so any other is wrong. Trying it would count against the account.
func (e *Evidence) compareLiveLogins(r *report, l *Login) {
	for d, live := range e.liveEntries(l) {
		switch conf := d.Mounted.Value.Conf; {
		case live.Password == "" || conf.Fault != nil || len(conf.Misread) > 0: // other checks report these
		case !strings.EqualFold(live.Username, l.Account.Username):
			r.warn(l.subject(), "the live %s logs in as %s, but vsphere.yaml has %s, as whom it was checked", d.Name.Title(), live.Username, l.Account.Username).
				fix("To check the live user, run doctor where there is no vsphere.yaml.")
		case live.Password != l.Account.Password:
			r.fail("the live "+d.Name.Title(), "it has another password for %s than the one that %s accepts", live.Username, live.Server).stopping(d.Name).fix(applySecrets)
		}
	}
}

func checkVSphereVersion(e *Evidence, r *report) {
	release, err := e.vsphere()
	if !r.sees(err) {
		return
	}
	csi, subject := e.csi(), "vSphere "+release.String()
	minors := profiles.KubernetesMinors()
	request := profiles.Request{VSphere: release, Kubernetes: minors[0]}
	if _, err = profiles.Choose(request); err == nil && !release.AtLeast(profiles.VSphereVersions()[1]) && csi.Version != "" {
		request.CSI.Set.Version = csi.Version
		if _, err = profiles.Choose(request); err != nil && !strings.Contains(err.Error(), "exits at start") {
			err = nil // older than any that we install, which is another check's business
		}
	}
	configured, _ := profiles.ParseVSphereVersion(csi.Config.VSphereVersion)
	switch {
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "; ")
		r.fail(subject, "%s", cause).stopping(driver.CSI)
	case slices.ContainsFunc(e.Logins, func(l *Login) bool { return l.Client.Value.Windows }):
		r.fail(subject, "this vCenter runs on Windows, and so has no Cloud Native Storage").stopping(driver.CSI).fix("Migrate it to the vCenter appliance.")
	case configured.Compare(release) > 0:
		crashes := configured.AtLeast(profiles.FeatureMinimums().Resize) && !release.AtLeast(profiles.FeatureMinimums().Resize)
		r.add(failIf(crashes), subject, "the settings say %s, which is newer than this vCenter", configured).fix("Remove vsphereVersion, or write %s.", release)
	}
}

func checkDatacenters(e *Evidence, r *report) {
	for _, l := range e.logins(r) {
		if !r.sees(l.Inventory.Err) {
			continue
		}
		inventory := l.Inventory.Value
		var existing []string
		for _, ref := range inventory.OfType("Datacenter") {
			existing = append(existing, quote(inventory.DatacenterName(ref)))
		}
		for _, name := range l.Target.Datacenters {
			if _, found := inventory.FindDatacenter(name); !found {
				l.stopsItsDrivers(r.fail("datacenter "+quote(name), "%s has no single datacenter of this name; those that %s can see are: %s",
					l.Target.Server, l.Account.Username, strings.Join(existing, ", ")))
			}
		}
	}
}
