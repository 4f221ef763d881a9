package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

// printScript prints the commands of a report. clusters are those that it is about.
func (x *examiner) printScript(report doctor.Report, clusters []examined) error {
	var sources []string

	for _, cluster := range clusters {
		name := cmp.Or(cluster.name, "The cluster")

		if cluster.err != nil {
			sources = append(sources, fmt.Sprintf("%s is NOT COVERED: %v", name, cluster.err))
		} else {
			sources = append(sources, name+" was examined at "+cluster.report.Cluster.Time.Format(time.RFC3339)+".")
		}
	}

	text, err := report.Script(sources)
	if err != nil {
		return err
	}

	return x.print(text)
}
