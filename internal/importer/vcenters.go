package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// mergeVCenter adds a source's vCenter, or joins it with the one of that name.
func (im *importer) mergeVCenter(s source, other config.VCenter) {
	for i := range im.Config.VCenters {
		kept := &im.Config.VCenters[i]
		if !strings.EqualFold(kept.Server, other.Server) {
			continue
		}

		im.mergePort(s, kept, other)
		im.mergeDatacenters(s, kept, other)
		im.mergeTrust(kept, other)
		im.mergeAccount(s, kept, other)

		return
	}

	im.addVCenter(s, other)
}

// addVCenter adds a vCenter that no earlier source has. If the two drivers each have a single one, those are taken
// for two names of the same.
func (im *importer) addVCenter(s source, vc config.VCenter) {
	kept, main := im.Config.VCenters, im.mainSource()

	if s.driver != main.driver && len(kept) > 0 {
		if len(kept) == 1 && len(s.cfg.VCenters) == 1 {
			im.conflict("%s uses the vCenter %s, but %s uses %s; kept the former",
				main.name, kept[0].Server, s.name, vc.Server)

			return
		}

		im.conflict("only %s has the vCenter %s; both drivers now get it", s.name, vc.Server)
	}

	im.Config.VCenters = append(im.Config.VCenters, vc)
}

func (im *importer) mergePort(s source, kept *config.VCenter, other config.VCenter) {
	if kept.Port != other.Port {
		im.conflict("%s: the port is %d, but %d in %s; kept the former",
			other.Server, cmp.Or(kept.Port, config.DefaultPort), cmp.Or(other.Port, config.DefaultPort), s.name)
	}
}

func (im *importer) mergeDatacenters(s source, kept *config.VCenter, other config.VCenter) {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	if slices.Equal(sorted(kept.Datacenters), sorted(other.Datacenters)) {
		return
	}

	im.conflict("%s: the datacenters are %q, but %q in %s; kept all",
		other.Server, kept.Datacenters, other.Datacenters, s.name)

	for _, name := range other.Datacenters {
		kept.Datacenters = appendNew(kept.Datacenters, name)
	}
}

func (im *importer) mergeTrust(kept *config.VCenter, other config.VCenter) {
	sameCA := strings.TrimSpace(kept.CA) == strings.TrimSpace(other.CA)
	if sameCA && kept.Thumbprint == other.Thumbprint && kept.Insecure == other.Insecure {
		return
	}

	im.conflict("%s: the drivers trust its certificate in different ways (insecure, thumbprint or CA); kept the safer",
		other.Server)

	if isPreferred(other.Trust, kept.Trust) {
		kept.Trust = other.Trust
	}
}

// trustRank orders the ways to trust a certificate, the least safe first.
type trustRank int

const (
	trustsAnything trustRank = iota
	trustsSystemCAs
	trustsThumbprint
	trustsOwnCA
)

func rankOf(trust config.Trust) trustRank {
	switch {
	case trust.Insecure:
		return trustsAnything
	case trust.CA != "":
		return trustsOwnCA
	case trust.Thumbprint != "":
		return trustsThumbprint
	default:
		return trustsSystemCAs
	}
}

// isPreferred reports whether a trust ranks above another. Of two CA bundles, it prefers the longer.
func isPreferred(trust, other config.Trust) bool {
	if rankOf(trust) != rankOf(other) {
		return rankOf(trust) > rankOf(other)
	}

	return len(trust.CA) > len(other.CA)
}

func (im *importer) mergeAccount(s source, kept *config.VCenter, other config.VCenter) {
	switch {
	case kept.Username == "":
		kept.Account = other.Account
	case other.Username == "":
		return
	case kept.Username != other.Username && s.driver == driver.CPI:
		kept.CPI = &other.Account

		im.conflict("%s: the user is %s, but %s in %s; kept both, as separate accounts",
			other.Server, kept.Username, other.Username, s.name)
	case kept.Username != other.Username:
		im.conflict("%s: the user is %s, but %s in %s; kept the former",
			other.Server, kept.Username, other.Username, s.name)
	case kept.Password != other.Password && kept.Password != "" && other.Password != "":
		im.conflict("%s: %s has another password in %s, so one of the drivers cannot log in",
			other.Server, other.Username, s.name)
	}
}

// finishVCenters replaces every password by the name of a variable, and notes what no source has given.
func (im *importer) finishVCenters() {
	for i := range im.Config.VCenters {
		vc := &im.Config.VCenters[i]

		suffix := ""
		if i > 0 {
			suffix = fmt.Sprintf("_%d", i+1)
		}

		im.replacePassword(&vc.Account, vc.Server, "VSPHERE_PASSWORD"+suffix)
		im.replacePassword(vc.CPI, vc.Server, "VSPHERE_CPI_PASSWORD"+suffix)

		if vc.Username == "" && needsLogin(im.Config) {
			vc.PasswordEnv = "VSPHERE_PASSWORD" + suffix
			im.fault(vc.Server, "no source has its login; add username, or import the CPI's Secret too")
		}

		if len(vc.Datacenters) == 0 {
			vc.Datacenters = []string{}
			im.fault(vc.Server, "no source lists datacenters, which to the drivers means all; "+
				"list those that hold the nodes")
		}

		if vc.Insecure {
			im.fault(vc.Server, "its certificate is not verified; replace insecure by caFile or thumbprint")
		}
	}
}

// replacePassword removes the password of an account, which may be nil. One that has a user gets a variable instead.
func (im *importer) replacePassword(account *config.Account, server, variable string) {
	if account == nil {
		return
	}

	*account = config.Account{Username: account.Username}
	if account.Username == "" {
		return
	}

	account.PasswordEnv = variable
	im.Variables = append(im.Variables, fmt.Sprintf("%s (%s on %s)", variable, account.Username, server))
}

// needsLogin reports whether the charts must write a Secret for one of the enabled drivers.
func needsLogin(cfg *config.Config) bool {
	return slices.ContainsFunc(cfg.Enabled(), func(d driver.Name) bool { return cfg.Section(d).ExistingSecret == "" })
}
