package release

import (
	"testing"

	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/render"
)

func TestIsProtectedKind(t *testing.T) {
	for kind, want := range map[string]bool{
		"Namespace":                true,
		"Node":                     true,
		"PersistentVolume":         true,
		"PersistentVolumeClaim":    true,
		"CustomResourceDefinition": true,
		"StorageClass":             false,
		"DaemonSet":                false,
	} {
		requireEqual(t, kind, isProtectedKind(kind), want)
	}
}

func deleted(o render.Object) render.Object {
	o = copyOf(o)
	o.SetDeletionTimestamp(new(minute(0)))

	return o
}

func TestRefuseHeldByFinalizers(t *testing.T) {
	plain := object("StorageClass", "fast")
	held := with(plain, []any{"example.com/hold"}, "metadata", "finalizers")

	for name, c := range map[string]struct {
		change Change
		want   string
	}{
		"it is being deleted":            {changeOf(None, deleted(held)), "its finalizers (example.com/hold)"},
		"it must be replaced":            {changeOf(Replace, held), "must be replaced"},
		"it has no finalizers":           {changeOf(Replace, plain), ""},
		"it is only updated":             {changeOf(Update, held), ""},
		"we would delete it in any case": {changeOf(Delete, deleted(held)), ""},
		"it does not exist":              {Change{Action: Create}, ""},
	} {
		requireRefusal(t, name, refuseHeldByFinalizers([]Change{c.change}), c.want)
	}
}

func TestNewCredentialsMindOnlyTheFinalizersThatConcernThem(t *testing.T) {
	for name, c := range map[string]struct {
		change Change
		want   string
	}{
		"an unchanged Secret":   {changeOf(None, deleted(object("Secret", "s"))), "is being deleted"},
		"a changed workload":    {changeOf(Update, deleted(controllerObject())), "is being deleted"},
		"an unchanged workload": {changeOf(None, deleted(controllerObject())), ""},
	} {
		requireRefusal(t, name, refuseHeldByFinalizers(secretsAndChanged([]Change{c.change})), c.want)
	}
}

func TestRefuseTerminating(t *testing.T) {
	namespace := object("Namespace", "storage")

	requireRefusal(t, "Active", refuseTerminating(namespace), "")
	requireRefusal(t, "Terminating", refuseTerminating(deleted(namespace)), "the namespace storage is Terminating")
}

func TestWhyObsoleteStays(t *testing.T) {
	volumes := []corev1.PersistentVolume{{Spec: corev1.PersistentVolumeSpec{StorageClassName: "used"}}}
	kept := func(o render.Object) render.Object { return annotated(o, resourcePolicyAnnotation, " Keep ") }

	for name, c := range map[string]struct {
		live render.Object
		want string
	}{
		"a StorageClass in use":      {object("StorageClass", "used"), "volumes use it"},
		"an unused StorageClass":     {object("StorageClass", "unused"), ""},
		"another kind of that name":  {object("ConfigMap", "used"), ""},
		"the keep policy":            {kept(object("ConfigMap", "c")), "helm.sh/resource-policy: keep"},
		"that policy, on a workload": {kept(controllerObject()), ""},
	} {
		requireText(t, name, whyObsoleteStays(c.live, volumes), c.want)
	}
}

func TestOurSecretIsObsoleteOnlyBesideAnother(t *testing.T) {
	for existingSecret, want := range map[string]string{
		"":                      "controller",
		"vsphere-config-secret": "controller",
		"from-vault":            "controller vsphere-config-secret",
	} {
		s := csiStep()
		s.earlier = render.Objects{controllerObject()}
		s.Settings.CSI.ExistingSecret = existingSecret

		requireEqual(t, existingSecret, namesOf(earlierObjects(s)), want)
	}
}

func TestRefuseChangedByHelm(t *testing.T) {
	const deployed = helmrelease.StatusDeployed

	for name, c := range map[string]struct {
		history History
		want    string
	}{
		"Helm last":  {History{ourRevision(1, deployed), helmRevision(2, deployed)}, "\n  helm uninstall -n storage"},
		"Helm first": {History{helmRevision(1, deployed), ourRevision(2, deployed)}, ""},
	} {
		requireRefusal(t, name, refuseChangedByHelm(c.history), c.want)
	}
}
