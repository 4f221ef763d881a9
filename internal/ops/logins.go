package ops

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// login is an account on a vCenter.
type login struct {
	vcenter config.VCenter
	account config.Account
}

// loginComparison is how a live driver's logins differ from those of vsphere.yaml.
type loginComparison struct {
	// known has the file's logins for the driver's own accounts, and passwords has those by the driver's name for
	// each vCenter.
	known     []login
	passwords map[string]string
	// isStale is true if the driver has another password for one of them.
	isStale bool
	// unknown has the driver's logins for which the file has no password.
	unknown []login
	// doubtful has those of them whose user has another password in the file, under another name of a vCenter.
	doubtful []login
	// differsOtherwise is true if the file gives the driver another user or certificate.
	differsOtherwise bool
}

// compareLogins takes a password from either driver's account in the file. A CPI that the file leaves out locks a
// shared account just the same.
func compareLogins(name driver.Name, live, file *config.Config) loginComparison {
	compared := loginComparison{passwords: map[string]string{}}

	for _, vc := range live.VCenters {
		own := login{vcenter: vc, account: vc.Account}

		wanted, isKnown := loginInFile(own, file)
		if isKnown {
			compared.known = append(compared.known, wanted)
			compared.passwords[vc.Server] = wanted.account.Password
			compared.isStale = compared.isStale || wanted.account.Password != vc.Password
		} else {
			compared.unknown = append(compared.unknown, own)

			if hasOtherPasswordElsewhere(own, file) {
				compared.doubtful = append(compared.doubtful, own)
			}
		}

		compared.differsOtherwise = compared.differsOtherwise || hasOtherUserOrTrust(name, vc, file)
	}

	return compared
}

func loginInFile(own login, file *config.Config) (login, bool) {
	for _, vc := range file.VCenters {
		for _, name := range file.Enabled() {
			account, _ := vc.AccountOf(name)
			if hasPassword(*account) && collect.SameAccount(own.vcenter, own.account, vc, *account) {
				return login{vcenter: vc, account: *account}, true
			}
		}
	}

	return login{}, false
}

// hasOtherPasswordElsewhere compares a login with the file's as if all were for one vCenter.
func hasOtherPasswordElsewhere(own login, file *config.Config) bool {
	var passwords []string

	for _, vc := range file.VCenters {
		if same, isKnown := loginInFile(login{vcenter: vc, account: own.account}, file); isKnown {
			passwords = append(passwords, same.account.Password)
		}
	}

	return len(passwords) > 0 && !slices.Contains(passwords, own.account.Password)
}

func hasOtherUserOrTrust(name driver.Name, live config.VCenter, file *config.Config) bool {
	return slices.ContainsFunc(file.VCenters, func(vc config.VCenter) bool {
		account, _ := vc.AccountOf(name)
		isSame := collect.SameAccount(live, live.Account, vc, *account) && collect.SameTrust(live.Trust, vc.Trust)

		return vc.Server == live.Server && !isSame
	})
}
