package programs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// files is the content of a Secret's, a ConfigMap's or a projected volume.
type files map[string][]byte

// volumeDir returns the directory that stands for a volume.
func (p *pod) volumeDir(volume corev1.Volume) string {
	if volume.HostPath != nil {
		return p.hostPath(volume.HostPath.Path)
	}

	return filepath.Join(p.dir, "volumes", volume.Name)
}

// hostPath returns the scratch directory that stands for a path on the pod's node.
func (p *pod) hostPath(path string) string {
	return filepath.Join(p.runtime.dir, "nodes", p.Spec.NodeName, filepath.Clean("/"+path))
}

// syncVolumes makes the pod's volumes, and keeps their files current.
func (p *pod) syncVolumes(ctx context.Context) error {
	for _, volume := range p.Spec.Volumes {
		dir := p.volumeDir(volume)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}

		if err := os.Chmod(dir, 0o777); err != nil { //nolint:gosec // An emptyDir is open to all users too.
			return err
		}

		content, err := p.contentOf(ctx, volume)
		if err != nil {
			return fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", volume.Name, err)
		}

		if maps.EqualFunc(content, p.written[volume.Name], bytes.Equal) {
			continue
		}

		if err := content.swapInto(dir); err != nil {
			return err
		}

		p.written[volume.Name] = content
	}

	return nil
}

func (p *pod) contentOf(ctx context.Context, volume corev1.Volume) (files, error) {
	switch {
	case volume.Projected == nil:
		return lab.VolumeFiles(p.runtime.cluster.Kubelet.Cache(), p.Namespace, volume.VolumeSource)
	case p.written[volume.Name] == nil: // The only projected volume is the one that the API server adds.
		return p.serviceAccount(ctx)
	}

	return p.written[volume.Name], nil
}

// serviceAccount returns the files through which a pod reaches the API server.
func (p *pod) serviceAccount(ctx context.Context) (files, error) {
	ca := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}}

	content, err := lab.VolumeFiles(p.runtime.cluster.Kubelet.Cache(), p.Namespace, corev1.VolumeSource{ConfigMap: ca})
	if err != nil {
		return nil, err
	}

	request, err := p.runtime.cluster.CoreV1().ServiceAccounts(p.Namespace).
		CreateToken(ctx, p.Spec.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}

	content["token"] = []byte(request.Status.Token)
	content["namespace"] = []byte(p.Namespace)

	return content, nil
}

// swapInto replaces a volume's files at once, as the kubelet does: each is a link through "..data", which points to
// the current version. The drivers reload their configs when the previous version is removed.
func (content files) swapInto(dir string) error {
	version, err := os.MkdirTemp(dir, "..version")
	if err != nil {
		return err
	}

	errs := []error{os.Chmod(version, 0o755)} //nolint:gosec // The containers run as other users.
	for name, data := range content {
		errs = append(errs, os.WriteFile(filepath.Join(version, name), data, 0o644))

		err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrExist) {
			errs = append(errs, err)
		}
	}

	current := filepath.Join(dir, "..data")
	next := filepath.Join(dir, "..data_tmp")
	previous, err := os.Readlink(current)
	hasPrevious := err == nil

	errs = append(errs, os.Symlink(filepath.Base(version), next), os.Rename(next, current))
	if hasPrevious {
		errs = append(errs, os.RemoveAll(filepath.Join(dir, previous)))
	}

	return errors.Join(errs...)
}
