package collect

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Vantage is a place from which a driver connects to vCenter: one of its pods, and what that is told.
type Vantage struct {
	Role driver.Role
	// Version is the driver's, or empty.
	Version string
	Pod     corev1.PodSpec
	// HasHiddenRoots is true if it may trust a CA that is in no Secret or ConfigMap, such as a file of its node.
	HasHiddenRoots bool
	// Proxy has the values that come from Secrets and ConfigMaps too. It may hold a login.
	Proxy kubeapi.ProxyEnv
	// VCenters have no account.
	VCenters []config.VCenter
}

// Vantages returns one for each node on which a driver has a pod that talks to vCenter. It reads the pods, and not
// their template, since a webhook may have added a proxy.
func (c *Cluster) Vantages(ctx context.Context, name driver.Name) ([]Vantage, error) {
	w, conf := c.Driver(name).Workload(name.MainRole()), c.Configs[name]
	if w == nil || conf == nil {
		return nil, nil
	}

	var vcenters []config.VCenter
	for _, vc := range conf.Config.VCenters {
		vcenters = append(vcenters, config.VCenter{Server: vc.Server, Port: vc.Port, Trust: vc.Trust})
	}

	pods, err := c.Client.Pods(ctx, w)
	if err != nil {
		return nil, err
	}

	var all []Vantage

	for _, pod := range pods {
		node := pod.Spec.NodeName
		isCovered := slices.ContainsFunc(all, func(v Vantage) bool { return v.Pod.NodeName == node })
		main := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == w.Main.Name })

		if node == "" || isCovered || main < 0 || pod.DeletionTimestamp != nil {
			continue
		}

		env, err := c.resolveEnv(ctx, pod.Namespace, pod.Spec.Containers[main])
		if err != nil {
			return nil, err
		}

		proxy := kubeapi.ProxyEnvOf(corev1.Container{Env: env})
		c.Client.Filter.AddToken(proxyPassword(proxy.HTTPS.Value))

		resolved := corev1.Container{Env: env, VolumeMounts: pod.Spec.Containers[main].VolumeMounts}

		all = append(all, Vantage{
			Role:           w.Role,
			Version:        w.Version(),
			Pod:            pod.Spec,
			HasHiddenRoots: kubeapi.MayHaveOwnRoots(resolved) || len(c.Driver(name).Config.Value.CAFaults) > 0,
			Proxy:          proxy,
			VCenters:       vcenters,
		})
	}

	return all, nil
}

// resolveEnv returns a container's variables with their values from Secrets and ConfigMaps, in the kubelet's order.
func (c *Cluster) resolveEnv(
	ctx context.Context, namespace string, container corev1.Container,
) ([]corev1.EnvVar, error) {
	var env []corev1.EnvVar

	for _, source := range container.EnvFrom {
		data, err := readData(ctx, c.Client, objectOfEnv(namespace, source))
		if err != nil {
			return nil, err
		}

		for _, key := range slices.Sorted(maps.Keys(data)) {
			env = append(env, corev1.EnvVar{Name: source.Prefix + key, Value: string(data[key])})
		}
	}

	for _, variable := range container.Env {
		if key, isKey := keyOfVariable(namespace, variable.ValueFrom); isKey {
			value, err := key.read(ctx, c.Client)
			if err != nil {
				return nil, err
			}

			variable = corev1.EnvVar{Name: variable.Name, Value: string(value)}
		}

		env = append(env, variable)
	}

	return env, nil
}

func objectOfEnv(namespace string, source corev1.EnvFromSource) evidence.Object {
	if source.SecretRef != nil {
		return evidence.Object{Kind: kindSecret, Namespace: namespace, Name: source.SecretRef.Name}
	}

	return evidence.Object{Kind: kindConfigMap, Namespace: namespace, Name: source.ConfigMapRef.Name}
}

func keyOfVariable(namespace string, source *corev1.EnvVarSource) (mountedKey, bool) {
	switch {
	case source != nil && source.SecretKeyRef != nil:
		secret := evidence.Object{Kind: kindSecret, Namespace: namespace, Name: source.SecretKeyRef.Name}

		return mountedKey{object: secret, key: source.SecretKeyRef.Key}, true
	case source != nil && source.ConfigMapKeyRef != nil:
		configMap := evidence.Object{Kind: kindConfigMap, Namespace: namespace, Name: source.ConfigMapKeyRef.Name}

		return mountedKey{object: configMap, key: source.ConfigMapKeyRef.Key}, true
	default:
		return mountedKey{}, false
	}
}

// PullSecrets returns those with which a workload's pods pull their images. A pod also has its ServiceAccount's.
func (c *Cluster) PullSecrets(ctx context.Context, w *driver.Workload) ([]*corev1.Secret, error) {
	pods, err := c.Client.SlimPods(ctx, w)
	if len(pods) == 0 {
		return nil, err
	}

	var all []*corev1.Secret

	for _, ref := range pods[0].Spec.ImagePullSecrets {
		secret, err := c.Client.Secret(ctx, w.Namespace, ref.Name)
		if err != nil {
			return nil, err
		}

		if secret != nil {
			all = append(all, secret)
		}
	}

	return all, nil
}
