package render

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// withholdSecretData puts stand-ins in the place of the Secrets' values, and returns the real ones by object. So no
// patch can copy a password elsewhere, and no error of kustomize can quote one.
func withholdSecretData(objects Objects) map[string]map[string]string {
	withheld := map[string]map[string]string{}

	secrets, _ := objects.Split("Secret")
	for _, secret := range secrets {
		data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
		withheld[secret.String()] = data

		for key := range data {
			// This cannot fail: data is a map, since it has keys.
			_ = unstructured.SetNestedField(secret.Object, "withheld", "data", key)
		}
	}

	return withheld
}

// restoreSecretData puts back what withholdSecretData has taken.
func restoreSecretData(objects Objects, withheld map[string]map[string]string) {
	for _, object := range objects {
		if data, isSecret := withheld[object.String()]; isSecret {
			// This cannot fail for a field of the root.
			_ = unstructured.SetNestedStringMap(object.Object, data, "data")
		}
	}
}

// refuseHarm keeps patches from taking a driver away, and passwords out of their text.
func refuseHarm(before, after Objects) error {
	for _, original := range before {
		i := slices.IndexFunc(after, func(o Object) bool { return o.String() == original.String() })
		remains := i >= 0

		if !remains && !isOptional(original) {
			cause := fmt.Sprintf("one deletes, renames or moves %s, without which the driver cannot work", original)

			return refusal("patches", cause, "narrow its target")
		}

		if remains && changesSecretData(original, after[i]) {
			cause := fmt.Sprintf("one changes the data of %s, and Helm's records would keep its text", original)

			return refusal("patches", cause, "use existingSecret instead")
		}
	}

	return nil
}

// isOptional reports whether a driver can work without an object.
func isOptional(o Object) bool {
	switch o.GetKind() {
	case "Namespace", "Service", "ServiceMonitor", "PrometheusRule", "StorageClass", "VolumeSnapshotClass":
		return true
	default:
		// The right to use a PodSecurityPolicy matters only in a cluster that enforces them.
		return strings.HasSuffix(o.GetName(), "-psp")
	}
}

// changesSecretData reports whether an object is a Secret whose data the patches have changed.
func changesSecretData(original, patched Object) bool {
	if original.GetKind() != "Secret" {
		return false
	}

	return patched.Object["stringData"] != nil || !reflect.DeepEqual(original.Object["data"], patched.Object["data"])
}
