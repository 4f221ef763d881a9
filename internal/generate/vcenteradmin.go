package main

import "github.com/vsphere-install/vsphere-install/internal/driver"

func vcenterAdmin(_ string, files map[string][]byte) (err error) {
	files["docs/vcenter-admin.md"], err = renderPage("vcenter-admin.md.tmpl", driver.VCenterRoles())

	return err
}
