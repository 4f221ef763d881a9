package cli

import "github.com/vsphere-install/vsphere-install/internal/doctor"

// examined is one cluster in a format for CI or monitoring.
type examined struct {
	name   string
	report doctor.Report
	// err is why it could not be checked.
	err error
	// isFleet is true for the entry that has the checks across clusters.
	isFleet bool
}

func (x *examiner) isUnattended() bool {
	return x.flags.output == formatJUnit || x.flags.output == formatPrometheus
}

func (x *examiner) printUnattended(all []examined) error {
	if x.flags.output == formatJUnit {
		return x.printJUnit(x.testsuitesOf(all)...)
	}

	text, err := metricsText(all)
	if err != nil {
		return err
	}

	return x.print(text)
}
