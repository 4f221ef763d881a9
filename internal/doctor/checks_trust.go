package doctor

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const unknownAuthority = "x509: certificate signed by unknown authority"

func certificateCheck() Check {
	return Check{
		ID:     "certificate",
		Title:  "vCenter's certificate is trusted and current",
		Idle:   "the certificate is not verified (insecure: true)",
		Errors: []string{unknownAuthority, "thumbprint does not match", "certificate has expired"},
		Cause: "The CA or the thumbprint is missing, or vCenter's certificate was renewed or has expired. " +
			"The drivers' images have only public roots, so a CA that your own machine trusts must be set too.",
		Fix: remedy("Set caFile, which survives a renewal. Then give it to the drivers:",
			install("--credentials-only")),
		Stage:       Blocks,
		provenByLog: true,
		run:         checkCertificate,
	}
}

func checkCertificate(v *view, r *recorder) {
	for _, config := range v.mountedConfigs(r) {
		for _, server := range slices.Sorted(maps.Keys(config.CAFaults)) {
			r.fail(vcenterSubject(server), "%s", config.CAFaults[server]).stopping(config.driver.Name)
		}
	}

	for _, login := range v.logins(r) {
		switch {
		case login.Untrusted != nil && !login.About.Seen:
			v.reportUntrusted(r, login)
		case r.sees(login.About.Gap()):
			v.checkVerification(r, login)

			for _, d := range v.driversOf(login) {
				v.checkPublicRoots(r, login, d)
				v.checkLiveTrust(r, login, d)
			}
		}
	}

	v.requireLiveVCentersChecked(r)
}

func (v *view) reportUntrusted(r *recorder, login *evidence.Login) {
	why := login.About.Gap()
	f := r.fail(vcenterSubject(login.VCenter.Server), "%s", why.Cause).advise("%s", why.Fix)

	for _, d := range v.driversOf(login) {
		live, usesIt := d.MountedSettings().VCenter(login.VCenter.Server)
		refusesExpired := usesIt && login.Untrusted.Expired && !live.Trust.Insecure

		f.stoppingIf(d.Name, login.Live[d.Name].SameTrust || refusesExpired || hasOnlyCheckedSettings(d))
	}
}

// checkVerification judges the certificate that this machine has accepted, unless it was told to accept any.
func (v *view) checkVerification(r *recorder, login *evidence.Login) {
	const soon = 30 * 24 * time.Hour

	about, expires := vcenterSubject(login.VCenter.Server), login.About.Value.Expires

	switch {
	case login.VCenter.Trust.Insecure && v.Preflight: // the profile has a warning for it
	case login.VCenter.Trust.Insecure:
		f := r.warn(about, "its certificate is not verified (insecure: true), "+
			"so whoever is in between gets the password")
		f.advise("Set caFile to vCenter's CA or, once you have compared it with vCenter's own, thumbprint: %q.",
			login.About.Value.Thumbprint).
			forOthers("Turn the config's insecure flag off, and give it vCenter's CA or its thumbprint, "+
				login.About.Value.Thumbprint, "")
		f.isRisk = true
	case expires.Sub(v.Time) < soon:
		f := r.warn(about, "its certificate expires on %s, and the drivers will then stop",
			expires.Format(time.DateOnly))
		f.advise("Renew it. If you trust it by thumbprint, then update that, and give it to the drivers:").
			run(install("--credentials-only")).
			forOthers("Renew it. If the drivers' configs have its thumbprint, then update that", "")
		f.isRisk = true
	default:
		r.judged()
	}
}

// checkLiveTrust judges what a driver's own config has for a vCenter, where that is not what was checked.
func (v *view) checkLiveTrust(r *recorder, login *evidence.Login, d *evidence.Driver) {
	file := v.foundConfig(r, d)
	if file == nil {
		return
	}

	server, outcome := login.VCenter.Server, login.Live[d.Name]
	live, _ := file.Settings.VCenter(server)

	switch source := objectSubject(file.Source); {
	case outcome.WrongThumbprint:
		r.fail(source, "its thumbprint is not that of the certificate of %s", server).stopping(d.Name).use(reinstall())
	case outcome.WrongCA && !outcome.SameTrust:
		r.fail(source, "its CA does not verify the certificate of %s", server).stopping(d.Name).use(reinstall())
	case live.Trust.Insecure && !login.VCenter.Trust.Insecure:
		r.warn(source, "it turns off the verification of the certificate of %s", server).
			asRiskTo(d.Name).
			use(reinstall())
	}
}

// checkPublicRoots judges a driver that has no CA, thumbprint or insecure for a vCenter. It is left with the roots in
// its image, so it proves nothing that this machine trusts the certificate.
func (v *view) checkPublicRoots(r *recorder, login *evidence.Login, d *evidence.Driver) {
	const cause = "no public CA has issued its certificate, and the %s has neither a CA nor a thumbprint for it"

	server, about := login.VCenter.Server, login.About.Value
	settingsLackIt := login.VCenter.Trust == evidence.Trust{} && !hasCAFault(d.Mounted.Value, server)
	liveLacksIt := hasNoTrust(d.Mounted.Value, server)

	lacksTrust := settingsLackIt || liveLacksIt
	if !lacksTrust || about.PubliclyTrusted {
		return
	}

	w := v.workload(d.Name.MainRole())
	isPatched := d.Mounted.Value == nil && v.FromFile().PatchesTrust

	var f *Finding

	switch {
	case w == nil || isPatched || bringsRoots(&w.Workload):
		r.cannotTell("no public CA has issued the certificate of vCenter %s, and the %s may get its CA from a mount, "+
			"a variable or a patch, which was not read", server, d.Name.Noun()).
			advise("set caFile to have it checked")

		return
	case v.runsWithoutTrust(server, w):
		f = r.warn(vcenterSubject(server), cause+"; its pods run, but it can connect only if its image has that CA",
			d.Name.Noun()).of(d.Name)
	default:
		f = r.fail(vcenterSubject(server), cause+"; this machine's roots are not in its image", d.Name.Noun()).
			stoppingIf(d.Name, liveLacksIt || d.Mounted.Value == nil)
	}

	f.use(reinstall())

	if settingsLackIt {
		f.advise("Set caFile to vCenter's CA, or thumbprint: %q. Then install again:", about.Thumbprint).run(install())
	}
}

func hasCAFault(file *evidence.ConfigFile, server string) bool {
	return file != nil && file.CAFaults[server] != ""
}

// hasNoTrust reports whether a driver's config, as far as it can be read, says nothing on how to trust a vCenter.
func hasNoTrust(file *evidence.ConfigFile, server string) bool {
	if !file.Parses() || hasCAFault(file, server) {
		return false
	}

	vc, found := file.Settings.VCenter(server)

	return found && vc.Trust == evidence.Trust{}
}

// runsWithoutTrust reports whether the live driver is ready with no more trust than w has. A site may have built its CA
// into the image, or inject it into the pods, and an install must not be refused over what works.
func (v *view) runsWithoutTrust(server string, w *evidence.Workload) bool {
	installed := v.Cluster.Driver(w.Role.Driver())

	live := installed.Workload(w.Role)
	if live == nil || live.Ready == 0 || !hasNoTrust(&installed.Config.Value, server) {
		return false
	}

	losesRoots := bringsRoots(live) || imageName(live.Main.Image) != imageName(w.Main.Image)

	return !losesRoots && !logsUnknownAuthority(w)
}

// logsUnknownAuthority is needed because a CPI stays ready while it cannot connect.
func logsUnknownAuthority(w *evidence.Workload) bool {
	if w.Running == nil {
		return false
	}

	isRefusal := func(line string) bool { return strings.Contains(line, unknownAuthority) }

	return slices.ContainsFunc(w.Running.Logs.Value, func(log evidence.Log) bool {
		return slices.ContainsFunc(log.Lines.Value, isRefusal)
	})
}

// imageName returns an image without its tag and digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	registry, name := path.Split(image)
	name, _, _ = strings.Cut(name, ":")

	return registry + name
}

// bringsRoots reports whether each container that talks to vCenter may have roots that are not in its image.
func bringsRoots(w *driver.Workload) bool {
	syncer, found := w.Container("syncer")
	if found && !kubeapi.MayHaveOwnRoots(syncer) {
		return false
	}

	return kubeapi.MayHaveOwnRoots(w.Main)
}
