package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

func usernameCheck() Check {
	return Check{
		ID:     "username",
		Title:  "the CSI driver accepts its user name",
		Idle:   "the CSI driver has no config of its own with a user name",
		Errors: []string{"username is invalid"},
		Cause: "From " + driver.CSIValidatesUser +
			` the CSI driver exits unless the user is name@domain or DOMAIN\name. The CPI has no such rule.`,
		Fix:         remedy("Add the domain, as in k8s@vsphere.local."),
		Stage:       Blocks,
		needs:       driver.CSI,
		provenByLog: true,
		run:         checkUsername,
	}
}

func checkUsername(v *view, r *recorder) {
	file := v.foundConfig(r, v.csi)
	if file == nil {
		return
	}

	status := failIf(version.AtLeast(v.csi.Version, driver.CSIValidatesUser))

	for _, vc := range file.Settings.VCenters {
		if vc.Username == "" {
			continue
		}

		r.judged()

		if driver.AcceptsUser(vc.Username) {
			continue
		}

		f := r.add(status, objectSubject(file.Source),
			"the user %q has no valid domain, and the CSI driver exits at start on that from %s",
			vc.Username, driver.CSIValidatesUser)
		f.stopping(driver.CSI)

		if !strings.ContainsAny(vc.Username, `@\`) {
			f.advise("Write the user with its domain, such as %s@vsphere.local.", vc.Username)
		}
	}

	if !r.hasJudged && !file.Parses() {
		r.unknown(configUnparsable(driver.CSI))
	}
}

func cpiSecretCheck() Check {
	return Check{
		ID:     "cpi-secret",
		Title:  "the CPI finds its login",
		Idle:   "the CPI has no config of its own yet",
		Errors: []string{"Credentials not found", "credentials not found for server"},
		Cause: "The CPI's Secret must be in the namespace that its config names, with the keys SERVER.username and " +
			"SERVER.password and no others.",
		Fix: remedy("Give the Secret only the keys SERVER.username and SERVER.password. Or remove "+
			"cpi.existingSecret, and install again:", install()),
		Stage: Blocks,
		needs: driver.CPI,
		run:   checkCPISecret,
	}
}

func checkCPISecret(v *view, r *recorder) {
	file := v.foundConfig(r, v.cpi)
	if file == nil {
		return
	}

	isRendered := func(secret evidence.Object) bool { return secret.Name == driver.CPI.SecretName() }

	for _, server := range slices.Sorted(maps.Keys(file.LoginFaults)) {
		f := r.fail(vcenterSubject(server), "%s", file.LoginFaults[server]).stopping(driver.CPI)

		if slices.ContainsFunc(file.LoginSecrets, isRendered) {
			f.use(reapplySecrets())
		}
	}

	hasNoUser := func(vc evidence.VCenter) bool { return vc.Username == "" }
	vcenters := file.Settings.VCenters

	switch {
	case len(file.LoginFaults) > 0:
	case len(vcenters) == 0 || slices.ContainsFunc(vcenters, hasNoUser):
		r.cannotTell("the CPI's config names neither a login nor a Secret").
			advise("See whether its pods get the login from variables or files.")
	default:
		r.judged()
	}
}

func secretCurrentCheck() Check {
	return Check{
		ID:    "secret-current",
		Title: "the Secrets are as new as the manifests",
		Idle:  "no live driver has a Secret from vsphere-install's charts",
		Cause: "The drivers' Secrets are out of date. Either manifests from Git were applied without their " +
			"Secrets, or the password in vsphere.yaml has changed since the last install.",
		Fix: reapplySecrets(),
		run: checkSecretCurrent,
	}
}

func checkSecretCurrent(v *view, r *recorder) {
	for _, d := range v.drivers(r) {
		rendered := d.Secret.Value
		if !r.sees(d.Secret.Gap()) || rendered == nil {
			continue
		}

		r.judged()

		secret := objectSubject(rendered.Secret)

		switch {
		case !rendered.FitsWorkload:
			r.fail(secret, "it was rendered from other settings than the %s's manifests", d.Name.Noun()).of(d.Name)
		case !rendered.DiffersFromFile.Seen:
			r.unknown(rendered.DiffersFromFile.Gap())
		case rendered.DiffersFromFile.Value:
			r.warn(secret, "it has another password or other settings than vsphere.yaml").of(d.Name)
		}
	}
}
