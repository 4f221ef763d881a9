package programs

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// FileName returns the name under which an image's program is looked for: "csi-attacher-v4.9.0" for
// "registry.k8s.io/sig-storage/csi-attacher:v4.9.0".
func FileName(image string) string {
	name, _, _ := strings.Cut(image, "@")
	return strings.Replace(path.Base(name), ":", "-", 1)
}

// environment holds a container's variables.
type environment map[string]string

// environmentOf adds a container's variables to those that the kubelet gives to every container.
func environmentOf(pod *corev1.Pod, container corev1.Container, apiPort int) (environment, error) {
	env := environment{
		"HOSTNAME":                hostname(pod),
		"KUBERNETES_SERVICE_HOST": "127.0.0.1",
		"KUBERNETES_SERVICE_PORT": fmt.Sprint(apiPort),
	}

	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = env.expand(variable.Value)
			continue
		}

		value, err := field(pod, variable.ValueFrom.FieldRef)
		if err != nil {
			return nil, fmt.Errorf("the variable %s: %w", variable.Name, err)
		}

		env[variable.Name] = value
	}

	return env, nil
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) as Kubernetes does: an unknown name stays as it is, and $$ is an escaped $.
func (env environment) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}

		name := strings.TrimSuffix(strings.TrimPrefix(match, "$("), ")")
		if value, known := env[name]; known {
			return value
		}

		return match
	})
}

func (env environment) list() []string {
	var all []string
	for name, value := range env {
		all = append(all, name+"="+value)
	}

	return all
}

// field returns the value of a variable that refers to a field of its pod.
func field(pod *corev1.Pod, selector *corev1.ObjectFieldSelector) (string, error) {
	if selector != nil {
		switch selector.FieldPath {
		case "metadata.name":
			return pod.Name, nil
		case "metadata.namespace":
			return pod.Namespace, nil
		case "spec.nodeName":
			return pod.Spec.NodeName, nil
		}
	}

	return "", fmt.Errorf("the lab knows only a pod's name, namespace and node, not %v", selector)
}

func hostname(pod *corev1.Pod) string {
	if pod.Spec.HostNetwork {
		return pod.Spec.NodeName
	}

	return pod.Name
}

// userOf returns whom a container runs as. The lab reads no image, so that is root unless the spec says otherwise.
func userOf(pod *corev1.Pod, container corev1.Container) (uid, gid uint32) {
	own := cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	shared := cmp.Or(pod.Spec.SecurityContext, &corev1.PodSecurityContext{})
	root := new(int64)

	user := cmp.Or(own.RunAsUser, shared.RunAsUser, root)
	group := cmp.Or(own.RunAsGroup, shared.RunAsGroup, root)

	return uint32(*user), uint32(*group) //nolint:gosec // The API server has checked their range.
}

// serialNumber is a VM's BIOS UUID as its guest shows it in /sys/class/dmi/id/product_serial.
func serialNumber(uuid string) string {
	digits := strings.ReplaceAll(uuid, "-", "")

	var bytes []string
	for i := 0; i < len(digits); i += 2 {
		bytes = append(bytes, digits[i:i+2])
	}

	return "VMware-" + strings.Join(bytes[:8], " ") + "-" + strings.Join(bytes[8:], " ") + "\n"
}
