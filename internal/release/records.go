package release

import (
	"context"

	helmrelease "helm.sh/helm/v3/pkg/release"
	storage "helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/record"
)

// recordSelector returns the label selector for the Secrets in which Helm keeps a release.
func recordSelector(releaseName string) string { return "owner=helm,name=" + releaseName }

// decodeHistory returns the revisions of one release among some records. It refuses a history that it cannot read
// whole.
func decodeHistory(records []corev1.Secret, namespace, name string) (History, error) {
	decoded, err := record.Decode(records, namespace, name)

	var h History
	for _, revision := range decoded {
		h = append(h, Revision{Release: revision})
	}

	return h, err
}

// recordWriter gives Helm's storage driver our context and a dry run, which it has no parameters for.
type recordWriter struct {
	corev1client.SecretInterface

	ctx  context.Context
	mode writeMode
}

func (w recordWriter) Create(_ context.Context, s *corev1.Secret, opts metav1.CreateOptions) (*corev1.Secret, error) {
	opts.DryRun = w.mode.dryRunOption()

	return w.SecretInterface.Create(w.ctx, s, opts)
}

func (w recordWriter) Update(_ context.Context, s *corev1.Secret, opts metav1.UpdateOptions) (*corev1.Secret, error) {
	opts.DryRun = w.mode.dryRunOption()

	return w.SecretInterface.Update(w.ctx, s, opts)
}

func (a *api) recordStore(ctx context.Context, namespace string, mode writeMode) *storage.Secrets {
	return storage.NewSecrets(recordWriter{SecretInterface: a.CoreV1().Secrets(namespace), ctx: ctx, mode: mode})
}

func (a *api) createRevision(ctx context.Context, r Revision, mode writeMode) error {
	err := a.recordStore(ctx, r.Namespace, mode).Create(r.record().Name, r.Release)

	return a.Explain("record "+r.title(), err)
}

func (a *api) updateRevision(ctx context.Context, r Revision) error {
	err := a.recordStore(ctx, r.Namespace, persist).Update(r.record().Name, r.Release)

	return a.Explain("record "+r.title(), err)
}

func (a *api) setStatus(ctx context.Context, r Revision, status helmrelease.Status, description string) error {
	r.SetStatus(status, description)

	return a.updateRevision(ctx, r)
}
