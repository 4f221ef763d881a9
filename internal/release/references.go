package release

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// referencesOf lists the ServiceAccount, the Secrets and the ConfigMaps that a workload's pods use.
func referencesOf(w *driver.Workload) []ref {
	found := references{namespace: w.Namespace}
	found.add("ServiceAccount", w.ServiceAccount())

	for _, secret := range w.Pod.Spec.ImagePullSecrets {
		found.add("Secret", secret.Name)
	}

	for _, volume := range w.Pod.Spec.Volumes {
		found.addVolume(volume)
	}

	for _, container := range slices.Concat(w.Pod.Spec.InitContainers, w.Pod.Spec.Containers) {
		found.addEnv(container)
	}

	return found.all
}

// references collects objects of one namespace.
type references struct {
	namespace string
	all       []ref
}

func (r *references) add(kind, name string) {
	r.all = append(r.all, coreRef(kind, r.namespace, name))
}

func (r *references) addVolume(volume corev1.Volume) {
	switch {
	case volume.Secret != nil:
		r.add("Secret", volume.Secret.SecretName)
	case volume.ConfigMap != nil:
		r.add("ConfigMap", volume.ConfigMap.Name)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				r.add("Secret", source.Secret.Name)
			}

			if source.ConfigMap != nil {
				r.add("ConfigMap", source.ConfigMap.Name)
			}
		}
	}
}

func (r *references) addEnv(container corev1.Container) {
	for _, source := range container.EnvFrom {
		if source.SecretRef != nil {
			r.add("Secret", source.SecretRef.Name)
		}

		if source.ConfigMapRef != nil {
			r.add("ConfigMap", source.ConfigMapRef.Name)
		}
	}

	for _, variable := range container.Env {
		from := variable.ValueFrom
		if from == nil {
			continue
		}

		switch {
		case from.SecretKeyRef != nil:
			r.add("Secret", from.SecretKeyRef.Name)
		case from.ConfigMapKeyRef != nil:
			r.add("ConfigMap", from.ConfigMapKeyRef.Name)
		}
	}
}
