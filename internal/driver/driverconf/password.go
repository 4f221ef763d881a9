package driverconf

import (
	"reflect"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// chartsPasswordLine is how our chart writes a password into csi-vsphere.conf.
func chartsPasswordLine(password string) string {
	return `password = "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(password) + `"`
}

// WithCSIPassword returns a csi-vsphere.conf of our chart with another password for one vCenter. It reports false
// unless the driver then reads that password, and all else as before.
func WithCSIPassword(text, server, password string) (string, bool) {
	lines, section := strings.Split(text, "\n"), ""

	for i, line := range lines {
		if strings.HasPrefix(line, "[") {
			section = line
		}

		if section == `[VirtualCenter "`+server+`"]` && strings.HasPrefix(line, "password = ") {
			lines[i] = chartsPasswordLine(password)
		}
	}

	edited, want := strings.Join(lines, "\n"), ParseCSI(text)

	i := slices.IndexFunc(want.Config.VCenters, func(vc config.VCenter) bool { return vc.Server == server })
	if i < 0 || want.Fault != nil {
		return "", false
	}

	want.Config.VCenters[i].Password = password
	got := ParseCSI(edited)

	return edited, got.Fault == nil && reflect.DeepEqual(got.Config, want.Config)
}
