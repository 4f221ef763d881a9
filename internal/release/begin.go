package release

import (
	"context"
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/record"
)

// tryRecords asks whether the cluster would take the new revisions. A full quota or a policy may keep it from that.
func (r *Run) tryRecords(ctx context.Context) error {
	for _, s := range r.Steps {
		revision, isNew := r.nextRevision(s)
		if !isNew {
			continue
		}

		// "Not found" means that this run has yet to create the namespace.
		err := r.api.createRevision(ctx, revision, dryRun)
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}

	return nil
}

// begin records the run before any object changes. If the cluster refuses a record, it takes the others back.
func (r *Run) begin(ctx context.Context) error {
	err := r.recordRun(ctx)
	if !kube.IsRefusal(err) {
		return err
	}

	for _, record := range r.newRecords() {
		if removeErr := r.api.remove(ctx, record); removeErr != nil {
			return fmt.Errorf("%w\ntaking the run's records back failed too: %w", err, removeErr)
		}
	}

	return &RunError{Outcome: NotBegun, Err: err}
}

func (r *Run) recordRun(ctx context.Context) error {
	if r.adoption != nil {
		if err := r.api.saveJournal(ctx, r.adoption); err != nil {
			return err
		}
	}

	for _, s := range r.Steps {
		if err := r.recordAsPending(ctx, s); err != nil {
			return err
		}
	}

	return nil
}

// newRecords lists the records that this attempt may have created so far.
func (r *Run) newRecords() []ref {
	var records []ref

	for _, s := range r.Steps {
		if s.revisionIsNew {
			records = append(records, s.revision.record())
		}
	}

	if r.adoption != nil && !r.adoption.resumed {
		records = append(records, r.adoption.ref())
	}

	return records
}

func (r *Run) recordAsPending(ctx context.Context, s *Step) error {
	s.revision, s.revisionIsNew = r.nextRevision(s)
	if !s.revision.exists() {
		return nil
	}

	if !s.revisionIsNew {
		return r.api.updateRevision(ctx, s.revision)
	}

	newest, found := s.history.Newest()
	if found && newest.Ours() && newest.Pending() {
		description := fmt.Sprintf("Run %d was interrupted", newest.Run())
		if err := r.api.setStatus(ctx, newest, helmrelease.StatusFailed, description); err != nil {
			return err
		}
	}

	return r.api.createRevision(ctx, s.revision, persist)
}

// nextRevision returns the record that a step writes, or the zero Revision if it needs none. isNew is false if an
// earlier attempt has created it.
func (r *Run) nextRevision(s *Step) (next Revision, isNew bool) {
	if !s.needsRevision() {
		return Revision{}, false
	}

	attempt, isRecorded := s.matchingRevision()
	if isRecorded && !attempt.Succeeded() {
		return r.pendingRevision(s, attempt.Version, attempt.Labels[driver.EarlierVersionLabel]), false
	}

	number := 1

	newest, found := s.history.Newest()
	if found {
		number = newest.Version + 1
	}

	return r.pendingRevision(s, number, r.cluster.Live(s.Driver).Version), true
}

// pendingRevision returns the record of a step that is under way. earlierVersion is the driver's before the run.
func (r *Run) pendingRevision(s *Step, number int, earlierVersion string) Revision {
	info := &helmrelease.Info{
		FirstDeployed: helmtime.Now(),
		LastDeployed:  helmtime.Now(),
		Notes:         s.Rendered.Notes,
		Status:        helmrelease.StatusPendingInstall,
		Description:   fmt.Sprintf("Run %d is under way", r.ID),
	}

	newest, isUpgrade := s.history.Newest()
	if isUpgrade {
		info.FirstDeployed = newest.Info.FirstDeployed
		info.Status = helmrelease.StatusPendingUpgrade
	}

	// The record names the Secret that is applied beside it, and so needs no password.
	settings := s.Settings.WithoutPasswords()
	if s.hasOwnSecret() {
		settings.Section(s.Driver).ExistingSecret = s.Driver.SecretName()
	}

	driverVersion := settings.Section(s.Driver).Version

	return Revision{Release: &helmrelease.Release{
		Name:      s.Rendered.Name,
		Namespace: s.Rendered.Namespace,
		Version:   number,
		Info:      info,
		Chart:     withAppVersion(s.Rendered.Chart, driverVersion),
		Config:    settings.Values(),
		Manifest:  s.manifest,
		Labels: map[string]string{
			record.FormatLabel:         strconv.Itoa(formatVersion),
			runLabel:                   strconv.Itoa(r.ID),
			revisionLabel:              strconv.Itoa(number),
			ownSecretLabel:             strconv.FormatBool(s.hasOwnSecret()),
			rollbackLabel:              strconv.Itoa(r.rollbackTo),
			driver.VersionAnnotation:   driverVersion,
			driver.EarlierVersionLabel: earlierVersion,
		},
	}}
}

// withAppVersion returns a copy, because a rendered release shares its chart with others.
func withAppVersion(shared *chart.Chart, version string) *chart.Chart {
	metadata := *shared.Metadata
	metadata.AppVersion = version

	copied := *shared
	copied.Metadata = &metadata

	return &copied
}
