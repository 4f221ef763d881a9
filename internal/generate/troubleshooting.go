package main

import (
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/knownerror"
)

// troubleshootingPage is what pages/troubleshooting.md.tmpl shows.
type troubleshootingPage struct {
	Checks []describedCheck
	// Sections are those of the table of known errors.
	Sections []knownerror.Section
}

type describedCheck struct {
	doctor.Check

	// AtInstall says what install does with the check. It is empty if install does not run it.
	AtInstall string
	Advice    string
	Commands  []string
}

func troubleshooting(_ string, files map[string][]byte) error {
	page := troubleshootingPage{Sections: knownerror.Sections()}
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
		described.Advice = "For another installer's drivers, follow the finding, or " +
			"[adopt them](upgrading.md#migrating-from-another-installer). Otherwise, run:"
	}

	return described
}
