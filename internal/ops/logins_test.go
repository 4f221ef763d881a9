package ops

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestCompareLogins(t *testing.T) {
	const thumbprint = "AA:BB"

	onVCenter := func(username, password string) *config.Config {
		return &config.Config{VCenters: []config.VCenter{{
			Server:  "vc",
			Account: config.Account{Username: username, Password: password},
			Trust:   config.Trust{Thumbprint: thumbprint},
		}}}
	}

	renewed := onVCenter("k8s@vsphere.local", "old")
	renewed.VCenters[0].Thumbprint = "CC:DD"

	renamed := func(password string) *config.Config {
		cfg := onVCenter("k8s@vsphere.local", password)
		cfg.VCenters[0].Server = "vc.example.com"

		return cfg
	}

	withoutCPI := onVCenter("k8s@vsphere.local", "new")
	withoutCPI.CPI.Enabled = new(false)

	for name, tc := range map[string]struct {
		file *config.Config
		// password is what the live CPI would get.
		password                              string
		isStale, isDoubtful, differsOtherwise bool
	}{
		"the same login":                 {file: onVCenter("k8s@vsphere.local", "old"), password: "old"},
		"a new password":                 {file: onVCenter("k8s@vsphere.local", "new"), password: "new", isStale: true},
		"another spelling of the user":   {file: onVCenter("K8S@vsphere.local", "new"), password: "new", isStale: true},
		"a file that leaves the CPI out": {file: withoutCPI, password: "new", isStale: true},
		"another user's password":        {file: onVCenter("other@vsphere.local", "new"), differsOtherwise: true},
		"another name of the vCenter":    {file: renamed("old")},
		"a new password under that name": {file: renamed("new"), isDoubtful: true},
		"a new certificate":              {file: renewed, password: "old", differsOtherwise: true},
	} {
		t.Run(name, func(t *testing.T) {
			got := compareLogins(driver.CPI, onVCenter("k8s@vsphere.local", "old"), tc.file)

			isRight := got.passwords["vc"] == tc.password && got.isStale == tc.isStale &&
				got.differsOtherwise == tc.differsOtherwise && (len(got.doubtful) > 0) == tc.isDoubtful
			if !isRight {
				t.Errorf("got %+v", got)
			}
		})
	}
}
