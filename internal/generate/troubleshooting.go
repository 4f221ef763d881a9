package main

import (
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// troubleshootingPage is what pages/troubleshooting.md.tmpl shows.
type troubleshootingPage struct {
	Roles  []driver.VCenterRole
	Checks []describedCheck
}

type describedCheck struct {
	doctor.Check

	// AtInstall says what install does with the check. It is empty if install does not run it.
	AtInstall string
	Advice    string
	Commands  []string
}

func troubleshooting(_ string, files map[string][]byte) error {
	page := troubleshootingPage{Roles: driver.VCenterRoles()}
	for _, check := range doctor.Checks() {
		page.Checks = append(page.Checks, describeCheck(check))
	}

	var err error

	files["docs/troubleshooting.md"], err = renderPage("troubleshooting.md.tmpl", page)

	return err
}

func describeCheck(check doctor.Check) describedCheck {
	described := describedCheck{
		Check:    check,
		Advice:   check.Fix.Advice,
		Commands: check.Fix.Commands(invocation.Flags{}),
	}

	switch check.Stage {
	case doctor.Advises:
		described.AtInstall = "`install` warns of a failure."
	case doctor.Blocks:
		described.AtInstall = "A failure stops `install`."
	case doctor.AfterInstall:
	}

	if check.Fix.Adopts() {
		described.Advice = "[Adopt](upgrading.md#migrating-from-another-installer) another installer's drivers. " +
			"For ours, run:"
	}

	return described
}
