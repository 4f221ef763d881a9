package release

import (
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/record"
	"github.com/vsphere-install/vsphere-install/render"
)

// The labels on the revisions that we write.
const (
	runLabel = "vsphere-install/run"
	// revisionLabel repeats the revision's number. Helm copies labels to the revisions that it writes later, and this
	// tells those apart.
	revisionLabel = "vsphere-install/revision"
	// ownSecretLabel says that the existingSecret in the values is the one that we apply beside the release.
	ownSecretLabel = "vsphere-install/own-secret"
	rollbackLabel  = "vsphere-install/rollback-to"
)

// formatVersion is that of our revisions, and of the journal of an adoption.
const formatVersion = record.FormatVersion

// Revision is one Helm release record.
type Revision struct{ *helmrelease.Release }

// Ours reports whether this tool wrote the revision.
func (r Revision) Ours() bool { return r.numberIn(revisionLabel) == r.Version }

// Run returns the ID that the revisions of one run share. Later runs have higher IDs.
func (r Revision) Run() int { return r.numberIn(runLabel) }

// RollbackTo returns the run that this one returned to, or 0.
func (r Revision) RollbackTo() int { return r.numberIn(rollbackLabel) }

// Succeeded reports whether the revision worked.
func (r Revision) Succeeded() bool { return record.Succeeded(r.Release) }

// Pending reports whether its run is under way or was interrupted.
func (r Revision) Pending() bool { return r.Info.Status.IsPending() }

// Settings returns the configuration that the revision was rendered from, without passwords.
func (r Revision) Settings(d driver.Name) (*config.Config, error) {
	settings, err := config.FromValues(r.title(), r.Config)
	if err == nil && r.hasOwnSecret() {
		settings.Section(d).ExistingSecret = ""
	}

	return settings, err
}

// Workloads returns the workloads in the revision's manifest.
func (r Revision) Workloads() ([]*driver.Workload, error) {
	objects, err := r.objects()
	if err != nil {
		return nil, err
	}

	return driver.WorkloadsIn(objects)
}

func (r Revision) objects() (render.Objects, error) {
	objects, err := render.Parse([]byte(r.Manifest))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.title(), err)
	}

	return objects, nil
}

// exists is false for the zero Revision.
func (r Revision) exists() bool { return r.Release != nil }

// numberIn returns the value of a label, or 0.
func (r Revision) numberIn(label string) int {
	n, _ := strconv.Atoi(r.Labels[label])

	return n
}

func (r Revision) hasOwnSecret() bool { return r.Labels[ownSecretLabel] == "true" }

// chartMetadata returns nil if the record has none.
func (r Revision) chartMetadata() *chart.Metadata {
	if r.Chart == nil {
		return nil
	}

	return r.Chart.Metadata
}

// title names the revision in messages.
func (r Revision) title() string { return fmt.Sprintf("revision %d of %s", r.Version, r.Name) }

// record names the Secret in which Helm keeps the revision.
func (r Revision) record() ref {
	return secretRef(r.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, r.Version))
}
