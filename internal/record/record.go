// Package record decodes the Secrets in which Helm keeps a release's revisions.
package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	storage "helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	// FormatLabel is on each record that this tool writes, and holds FormatVersion.
	FormatLabel = "vsphere-install/format"
	// FormatVersion is the version of what this tool puts into a record.
	FormatVersion = 1
)

// Selector matches the records of the releases that have our names.
func Selector() string {
	var names []string
	for _, name := range driver.All() {
		names = append(names, name.ReleaseName())
	}

	return "owner=helm,name in (" + strings.Join(names, ",") + ")"
}

// Decode returns the revisions of one release, oldest first. It passes over the records of others.
func Decode(records []corev1.Secret, namespace, name string) ([]*release.Release, error) {
	records = slices.DeleteFunc(slices.Clone(records), func(s corev1.Secret) bool {
		return s.Namespace != namespace || s.Labels["name"] != name
	})

	revisions, err := storage.NewSecrets(listed{records: records}).Query(nil)
	if errors.Is(err, storage.ErrReleaseNotFound) {
		return nil, nil
	}

	// Helm leaves out a record that it cannot decode.
	if err != nil || len(revisions) != len(records) {
		return nil, problem.New("a record of the Helm release %s/%s is damaged", namespace, name).
			WithFix("find it with:\n  kubectl -n %s get secrets -l owner=helm,name=%s", namespace, name)
	}

	for _, revision := range revisions {
		format, _ := strconv.Atoi(revision.Labels[FormatLabel]) // Helm's own records have none
		if format > FormatVersion {
			return nil, problem.New("a newer release of vsphere-install wrote revision %d of %s",
				revision.Version, name).
				WithFix("upgrade vsphere-install")
		}
	}

	slices.SortFunc(revisions, func(a, b *release.Release) int { return cmp.Compare(a.Version, b.Version) })

	return revisions, nil
}

// Succeeded reports whether a revision worked.
func Succeeded(revision *release.Release) bool {
	return revision.Info.Status == release.StatusDeployed || revision.Info.Status == release.StatusSuperseded
}

// ClusterID returns the ID of the CSI driver's last revision that worked, from us or from plain Helm, or "". The
// volumes have that ID even when the Secret is gone.
func ClusterID(records []corev1.Secret, namespace string) (string, error) {
	revisions, err := Decode(records, namespace, driver.CSI.ReleaseName())
	if err != nil {
		return "", err
	}

	for _, revision := range slices.Backward(revisions) {
		if !Succeeded(revision) {
			continue
		}

		if !HasOurChart(revision) {
			return "", nil
		}

		id, _ := revision.Config["clusterID"].(string)

		return id, nil
	}

	return "", nil
}

// HasOurChart reports whether a revision is of one of our charts, whoever installed it.
func HasOurChart(revision *release.Release) bool {
	chart := revision.Chart

	return chart != nil && chart.Metadata != nil && chart.Metadata.Annotations[charts.Mark] != ""
}

// listed hands Helm's storage driver the records that have already been read.
type listed struct {
	corev1client.SecretInterface

	records []corev1.Secret
}

func (l listed) List(context.Context, metav1.ListOptions) (*corev1.SecretList, error) {
	return &corev1.SecretList{Items: l.records}, nil
}
