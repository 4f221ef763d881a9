package doctor

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// The remedies for what rendering prevents, as the manual gives them. Diagnose fits them to the cluster.
const (
	reinstall    = "Adopt another installer's drivers, as in upgrading.md. For ours, run: vsphere-install install"
	applySecrets = "vsphere-install render --secrets only | kubectl apply --server-side -f -"
)

// fitRemedy goes by who installed the driver, since taking over our own install would lose its settings.
func (e *Evidence) fitRemedy(f *Finding) {
	if f.Remedy != reinstall && f.Remedy != applySecrets {
		return
	}
	foreign, rendered := false, false
	for d := range e.drivers() {
		if !d.Runs || f.driver != "" && f.driver != d.Name {
			continue
		}
		foreign = foreign || slices.ContainsFunc(d.Workloads, (*driver.Workload).Foreign)
		rendered = rendered || !e.hasOurRelease(d.Name)
	}
	switch {
	case foreign:
		f.Remedy = "Let vsphere-install take the drivers over. Read the notes of the first command before you run the second:\n" +
			"vsphere-install import --from-cluster > imported.yaml\nvsphere-install install --adopt -f imported.yaml"
	case !rendered:
		f.Remedy = "vsphere-install install"
	case f.Remedy == reinstall:
		f.Remedy = "Render the manifests or the charts again, and apply them as you did before."
	}
}

func (e *Evidence) hasOurRelease(d driver.Name) bool {
	return slices.ContainsFunc(e.Cluster.Records, func(record corev1.Secret) bool {
		return record.Labels["name"] == d.ReleaseName() && record.Labels[driver.VersionAnnotation] != ""
	})
}
