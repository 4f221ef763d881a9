// Package release is the one write path: install, upgrade, rollback and adoption all make a Run and
// execute it.
//
// It keeps ordinary Helm release records, through Helm's storage package, but writes the objects itself.
// Helm's own actions merge lists into what is there, fail halfway on immutable fields, refuse to go on
// after a kill, and undo a failed adoption by deleting what was there before.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"helm.sh/helm/v3/pkg/release"
	storage "helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

// The labels on the revisions that we write.
const (
	formatLabel = "vsphere-install/format"
	runLabel    = "vsphere-install/run"
	// revisionLabel repeats the revision's number. Helm copies labels to the revisions that it writes
	// later, and this tells those apart.
	revisionLabel = "vsphere-install/revision"
	// ownSecretLabel says that the existingSecret in the values is the one that we apply beside the release.
	ownSecretLabel = "vsphere-install/own-secret"
	rollbackLabel  = "vsphere-install/rollback-to"

	formatVersion = 1
	maxHistory    = 10
)

// Revision is one Helm release record.
type Revision struct{ *release.Release }

func (r Revision) number(label string) int {
	n, _ := strconv.Atoi(r.Labels[label])
	return n
}

// Ours reports whether this tool wrote the revision.
func (r Revision) Ours() bool { return r.number(revisionLabel) == r.Version }

// Run returns the ID that the revisions of one run share. Later runs have higher IDs.
func (r Revision) Run() int { return r.number(runLabel) }

// RollbackTo returns the run that this one returned to, or 0.
func (r Revision) RollbackTo() int { return r.number(rollbackLabel) }

// Succeeded reports whether the revision worked.
func (r Revision) Succeeded() bool {
	return r.Info.Status == release.StatusDeployed || r.Info.Status == release.StatusSuperseded
}

// Pending reports whether its run is under way or was interrupted.
func (r Revision) Pending() bool { return r.Info.Status.IsPending() }

func (r Revision) ownSecret() bool { return r.Labels[ownSecretLabel] == "true" }

// Settings returns the configuration that the revision was rendered from, without passwords.
func (r Revision) Settings(d driver.Name) (*config.Config, error) {
	cfg, err := config.FromValues(fmt.Sprintf("revision %d of %s", r.Version, r.Name), r.Config)
	if err == nil && r.ownSecret() {
		cfg.Section(d).ExistingSecret = ""
	}
	return cfg, err
}

// Workloads returns the workloads in the revision's manifest.
func (r Revision) Workloads() ([]*driver.Workload, error) {
	objects, err := History{r}.applied()
	if err != nil {
		return nil, err
	}
	return driver.WorkloadsIn(objects)
}

func (r Revision) key() string { return fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, r.Version) }

// History is the revisions of one release, oldest first.
type History []Revision

// Last returns the newest revision that satisfies is.
func (h History) Last(is func(Revision) bool) (Revision, bool) {
	for _, r := range slices.Backward(h) {
		if is(r) {
			return r, true
		}
	}
	return Revision{}, false
}

// Newest returns the newest revision.
func (h History) Newest() (Revision, bool) { return h.Last(func(Revision) bool { return true }) }

// AsOf returns what worked at the end of a run.
func (h History) AsOf(run int) (Revision, bool) {
	return h.Last(func(r Revision) bool { return r.Ours() && r.Succeeded() && r.Run() <= run })
}

// Pruned reports whether older revisions may have been deleted.
func (h History) Pruned() bool { return len(h.ours()) >= maxHistory }

func (h History) ours() History {
	return slices.DeleteFunc(slices.Clone(h), func(r Revision) bool { return !r.Ours() })
}

// applied returns the objects that may be in the cluster: those of the last revision that worked, and
// of every attempt since.
func (h History) applied() (render.Objects, error) {
	var all render.Objects
	for _, r := range slices.Backward(h) {
		objects, err := render.Parse([]byte(r.Manifest))
		if err != nil {
			return nil, fmt.Errorf("reading revision %d of %s: %w", r.Version, r.Name, err)
		}
		if all = append(all, objects...); r.Succeeded() {
			break
		}
	}
	return all, nil
}

// Histories holds each driver's release.
type Histories map[driver.Name]History

// LoadHistories decodes the records of the releases that have our names, in the namespace of each driver.
func LoadHistories(state *kube.State) (Histories, error) {
	all := Histories{}
	for _, d := range driver.All() {
		h, err := decode(state.Records, state.Live(d).Namespace, d.ReleaseName())
		if err != nil {
			return nil, err
		}
		all[d] = h
	}
	return all, nil
}

// RecordedClusterID returns the ID of the CSI driver's last revision that worked, from us or from plain Helm, or "".
// The volumes have that ID even when the Secret is gone.
func RecordedClusterID(state *kube.State) (string, error) {
	h, err := decode(state.Records, state.Live(driver.CSI).Namespace, driver.CSI.ReleaseName())

	last, ok := h.Last(Revision.Succeeded)
	if !ok || last.Chart == nil || last.Chart.Metadata == nil || last.Chart.Metadata.Annotations[charts.Mark] == "" {
		return "", err
	}

	id, _ := last.Config["clusterID"].(string)

	return id, nil
}

// Runs lists the IDs of the recorded runs, newest first.
func (all Histories) Runs() []int {
	ids := map[int]bool{}
	for _, h := range all {
		for _, r := range h.ours() {
			ids[r.Run()] = true
		}
	}
	return slices.SortedFunc(maps.Keys(ids), func(a, b int) int { return cmp.Compare(b, a) })
}

func decode(records []corev1.Secret, namespace, name string) (History, error) {
	records = slices.DeleteFunc(slices.Clone(records), func(s corev1.Secret) bool { return s.Namespace != namespace || s.Labels["name"] != name })
	releases, err := storage.NewSecrets(secrets{listed: records}).Query(nil)
	if errors.Is(err, storage.ErrReleaseNotFound) {
		return nil, nil
	}
	if err != nil || len(releases) != len(records) {
		return nil, fmt.Errorf("a record of the Helm release %s/%s is damaged; find it with: kubectl -n %[1]s get secrets -l owner=helm,name=%[2]s", namespace, name)
	}
	var h History
	for _, rel := range releases {
		r := Revision{rel}
		if r.number(formatLabel) > formatVersion {
			return nil, fmt.Errorf("a newer release of vsphere-install wrote revision %d of %s; upgrade vsphere-install", r.Version, name)
		}
		h = append(h, r)
	}
	slices.SortFunc(h, func(a, b Revision) int { return cmp.Compare(a.Version, b.Version) })
	return h, nil
}

// secrets gives Helm's storage driver our context, which it has no parameter for, and the records that
// we have already listed.
type secrets struct {
	corev1client.SecretInterface
	ctx    context.Context
	listed []corev1.Secret
	dryRun bool
}

func (s secrets) List(context.Context, metav1.ListOptions) (*corev1.SecretList, error) {
	return &corev1.SecretList{Items: s.listed}, nil
}

func (s secrets) Create(_ context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	options.DryRun = dryRunOption(s.dryRun)
	return s.SecretInterface.Create(s.ctx, secret, options)
}

func (s secrets) Update(_ context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Update(s.ctx, secret, options)
}

func (a *api) saveRevision(ctx context.Context, r Revision, isNew bool) error {
	store := storage.NewSecrets(secrets{SecretInterface: a.CoreV1().Secrets(r.Namespace), ctx: ctx})
	save := store.Update
	if isNew {
		save = store.Create
	}
	return a.Explain(fmt.Sprintf("record revision %d of %s", r.Version, r.Name), save(r.key(), r.Release))
}

// tryRevision is a dry run of saving a new revision.
func (a *api) tryRevision(ctx context.Context, r Revision) error {
	store := storage.NewSecrets(secrets{SecretInterface: a.CoreV1().Secrets(r.Namespace), ctx: ctx, dryRun: true})

	return a.Explain(fmt.Sprintf("record revision %d of %s", r.Version, r.Name), store.Create(r.key(), r.Release))
}

func (a *api) setStatus(ctx context.Context, r Revision, status release.Status, description string) error {
	r.SetStatus(status, cmp.Or(description, r.Info.Description))
	return a.saveRevision(ctx, r, false)
}

func (r Revision) record() ref { return ref{"v1", "Secret", r.Namespace, r.key()} }
