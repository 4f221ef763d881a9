package release

import (
	"context"
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// tryRecords asks whether the cluster would take the new revisions. A full quota or a policy may keep it from that.
func (r *Run) tryRecords(ctx context.Context) error {
	for _, s := range r.Steps {
		revision, isNew := r.nextRevision(s)
		if !isNew {
			continue
		}

		err := r.api.tryRevision(ctx, revision)
		if err != nil && !apierrors.IsNotFound(err) { // this run may have yet to create the namespace
			return err
		}
	}

	return nil
}

// begin records the run before any object changes. If the cluster refuses a record, it takes the others back.
func (r *Run) begin(ctx context.Context) error {
	err := r.api.saveAdoption(ctx, r.adoption)
	for _, s := range r.Steps {
		if err == nil {
			err = r.recordAsPending(ctx, s)
		}
	}

	if !kube.IsRefusal(err) {
		return err
	}

	var written []ref
	for _, s := range r.Steps {
		if s.isNew {
			written = append(written, s.revision.record())
		}
	}
	if r.adoption != nil && !r.adoption.saved {
		written = append(written, r.adoption.ref())
	}

	for _, record := range written {
		if removeErr := r.api.remove(ctx, record); removeErr != nil {
			return fmt.Errorf("%w\ntaking the run's records back failed too: %w", err, removeErr)
		}
	}

	return &RunError{Outcome: NotBegun, Err: err}
}

func (r *Run) recordAsPending(ctx context.Context, s *Step) error {
	s.revision, s.isNew = r.nextRevision(s)
	if s.revision.Release == nil {
		return nil
	}

	last, ok := s.history.Newest()
	if s.isNew && ok && last.Ours() && last.Pending() {
		if err := r.api.setStatus(ctx, last, release.StatusFailed, fmt.Sprintf("Run %d was interrupted", last.Run())); err != nil {
			return err
		}
	}

	return r.api.saveRevision(ctx, s.revision, s.isNew)
}

// nextRevision returns the record that a step writes, which is empty if it needs none. isNew is false if an earlier
// attempt has made it.
func (r *Run) nextRevision(s *Step) (next Revision, isNew bool) {
	if !s.needsRevision() {
		return Revision{}, false
	}

	last, same := s.recorded()
	isNew = !same || last.Succeeded()

	info := &release.Info{
		FirstDeployed: helmtime.Now(), LastDeployed: helmtime.Now(), Notes: s.Rendered.Notes,
		Status: release.StatusPendingInstall, Description: fmt.Sprintf("Run %d is under way", r.ID),
	}

	number := 1
	if last.Release != nil {
		info.FirstDeployed, info.Status, number = last.Info.FirstDeployed, release.StatusPendingUpgrade, last.Version
		if isNew {
			number++
		}
	}

	earlierVersion := r.state.Live(s.Driver).Version
	if !isNew {
		earlierVersion = last.Labels[driver.EarlierVersionLabel]
	}

	// The record names the Secret that is applied beside it, and so needs no password.
	settings := s.Settings.WithoutPasswords()
	if s.ownSecret() {
		settings.Section(s.Driver).ExistingSecret = s.Driver.SecretName()
	}
	chart, metadata := *s.Rendered.Chart, *s.Rendered.Chart.Metadata
	chart.Metadata, metadata.AppVersion = &metadata, settings.Section(s.Driver).Version

	return Revision{&release.Release{
		Name: s.Rendered.Name, Namespace: s.Rendered.Namespace, Version: number, Info: info,
		Chart: &chart, Config: settings.Values(), Manifest: s.manifest,
		Labels: map[string]string{
			formatLabel: strconv.Itoa(formatVersion), runLabel: strconv.Itoa(r.ID), revisionLabel: strconv.Itoa(number),
			ownSecretLabel: strconv.FormatBool(s.ownSecret()), rollbackLabel: strconv.Itoa(r.rollbackTo),
			driver.VersionAnnotation: metadata.AppVersion, driver.EarlierVersionLabel: earlierVersion,
		},
	}}, isNew
}
