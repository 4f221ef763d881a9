package collect

import (
	"context"
	"maps"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// The kinds of object from which a pod mounts files.
const (
	kindSecret    = "Secret"
	kindConfigMap = "ConfigMap"
)

// mountedKey is a key of a Secret or a ConfigMap.
type mountedKey struct {
	object evidence.Object
	key    string
}

// read returns nil if the object or the key does not exist.
func (m mountedKey) read(ctx context.Context, client *kube.Client) ([]byte, error) {
	data, err := readData(ctx, client, m.object)

	value, found := data[m.key]
	if !found {
		return nil, err
	}

	return append([]byte{}, value...), nil
}

// readData returns nil if the Secret or ConfigMap does not exist.
func readData(ctx context.Context, client *kube.Client, object evidence.Object) (map[string][]byte, error) {
	data := map[string][]byte{}

	if object.Kind == kindSecret {
		secret, err := client.Secret(ctx, object.Namespace, object.Name)
		if secret == nil {
			return nil, err
		}

		maps.Copy(data, secret.Data)

		return data, nil
	}

	configMap, err := client.ConfigMap(ctx, object.Namespace, object.Name)
	if configMap == nil {
		return nil, err
	}

	for key, value := range configMap.Data {
		data[key] = []byte(value)
	}

	return data, nil
}

// readMountedFile returns a file as a workload's main container sees it, or nil, and the object that should hold it.
func readMountedFile(
	ctx context.Context, client *kube.Client, w *driver.Workload, file string,
) (data []byte, source evidence.Object, err error) {
	for _, candidate := range keysMountedAt(w, file) {
		source = candidate.object

		data, err = candidate.read(ctx, client)
		if data != nil || err != nil {
			break
		}
	}

	return data, source, err
}

// keysMountedAt lists the keys from which a file may come. There are several if one mount is inside another.
func keysMountedAt(w *driver.Workload, file string) []mountedKey {
	var keys []mountedKey

	for _, mount := range w.Main.VolumeMounts {
		name, isInMount := pathInVolume(mount, file)
		if !isInMount {
			continue
		}

		for _, volume := range w.Pod.Spec.Volumes {
			source, isObject := sourceOf(volume, w.Namespace)
			if isObject && volume.Name == mount.Name {
				keys = append(keys, mountedKey{object: source.object, key: source.keyOf(name)})
			}
		}
	}

	return keys
}

// pathInVolume returns where in a mount's volume a file of the container is.
func pathInVolume(mount corev1.VolumeMount, file string) (string, bool) {
	if mount.MountPath == file {
		return mount.SubPath, true
	}

	below, isBelow := strings.CutPrefix(file, strings.TrimSuffix(mount.MountPath, "/")+"/")

	return path.Join(mount.SubPath, below), isBelow
}

// volumeSource is the Secret or ConfigMap behind a volume.
type volumeSource struct {
	object   evidence.Object
	items    []corev1.KeyToPath
	optional *bool
}

func sourceOf(volume corev1.Volume, namespace string) (volumeSource, bool) {
	switch secret, configMap := volume.Secret, volume.ConfigMap; {
	case secret != nil:
		object := evidence.Object{Kind: kindSecret, Namespace: namespace, Name: secret.SecretName}

		return volumeSource{object: object, items: secret.Items, optional: secret.Optional}, true
	case configMap != nil:
		object := evidence.Object{Kind: kindConfigMap, Namespace: namespace, Name: configMap.Name}

		return volumeSource{object: object, items: configMap.Items, optional: configMap.Optional}, true
	default:
		return volumeSource{}, false
	}
}

func (s volumeSource) keyOf(file string) string {
	for _, item := range s.items {
		if item.Path == file {
			return item.Key
		}
	}

	return file
}

// missingMounts names the Secrets and ConfigMaps that a workload's pods wait for.
func missingMounts(ctx context.Context, client *kube.Client, w *driver.Workload) ([]evidence.Object, error) {
	var missing []evidence.Object

	for _, volume := range w.Pod.Spec.Volumes {
		source, isObject := sourceOf(volume, w.Namespace)
		if !isObject || ptr.Deref(source.optional, false) {
			continue
		}

		data, err := readData(ctx, client, source.object)
		if err != nil {
			return nil, err
		}

		if data == nil {
			missing = append(missing, source.object)
		}
	}

	return missing, nil
}
