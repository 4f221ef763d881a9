package driver

import (
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOwnerOf(t *testing.T) {
	type marks = map[string]string

	operator := metav1.OwnerReference{Kind: "Drivers", Name: "vsphere", Controller: new(true)}
	managedBy := func(manager string) []metav1.ManagedFieldsEntry {
		return []metav1.ManagedFieldsEntry{{Manager: manager}}
	}

	for name, c := range map[string]struct {
		object metav1.ObjectMeta
		want   Owner
	}{
		"no marks": {},
		"our chart's label": {
			object: metav1.ObjectMeta{Labels: marks{"app.kubernetes.io/part-of": "vsphere-install"}},
			want:   Owner{OurChart: true},
		},
		"our version": {
			object: metav1.ObjectMeta{Annotations: marks{"vsphere-install/driver-version": "3.7.3"}},
			want:   Owner{OurChart: true},
		},
		"our credentials": {
			object: metav1.ObjectMeta{Labels: marks{"app.kubernetes.io/managed-by": "vsphere-install"}},
			want:   Owner{OurCredentials: true},
		},
		"our field manager": {
			object: metav1.ObjectMeta{ManagedFields: managedBy("vsphere-install")},
			want:   Owner{WrittenByUs: true},
		},
		"Helm": {
			object: metav1.ObjectMeta{
				Labels:      marks{"app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": "csi"},
				Annotations: marks{"meta.helm.sh/release-name": "csi", "meta.helm.sh/release-namespace": "storage"},
			},
			want: Owner{ReleaseName: "csi", ReleaseNamespace: "storage"},
		},
		"a Flux HelmRelease": {
			object: metav1.ObjectMeta{
				Labels: marks{"helm.toolkit.fluxcd.io/name": "csi", "helm.toolkit.fluxcd.io/namespace": "flux"},
			},
			want: Owner{FluxHelmRelease: "csi", FluxHelmReleaseNamespace: "flux"},
		},
		"a Flux Kustomization": {
			object: metav1.ObjectMeta{Labels: marks{"kustomize.toolkit.fluxcd.io/name": "infra"}},
			want:   Owner{FluxKustomization: "infra"},
		},
		"Argo CD's annotation": {
			object: metav1.ObjectMeta{Annotations: marks{"argocd.argoproj.io/tracking-id": "csi:apps/Deployment"}},
			want:   Owner{ArgoCD: true},
		},
		"Argo CD before 3.0": {
			object: metav1.ObjectMeta{
				Labels:        marks{"app.kubernetes.io/instance": "csi"},
				ManagedFields: managedBy("argocd-controller"),
			},
			want: Owner{ArgoCD: true},
		},
		"Argo CD has let go": {object: metav1.ObjectMeta{ManagedFields: managedBy("argocd-controller")}},
		"an Addon": {
			object: metav1.ObjectMeta{Annotations: marks{
				"objectset.rio.cattle.io/owner-gvk":  "k3s.cattle.io/v1, Kind=Addon",
				"objectset.rio.cattle.io/owner-name": "storage",
			}},
			want: Owner{FromAddon: true, AddonName: "storage"},
		},
		"an operator": {
			object: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{operator}},
			want:   Owner{Controller: &operator},
		},
	} {
		got := OwnerOf(&c.object)
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestOwnerIsOurs(t *testing.T) {
	for name, c := range map[string]struct {
		owner Owner
		want  bool
	}{
		"our chart in our release":     {Owner{OurChart: true, ReleaseName: "vsphere-csi"}, true},
		"our credential Secret":        {Owner{OurCredentials: true}, true},
		"our chart in another release": {Owner{OurChart: true, ReleaseName: "storage"}, false},
		"our chart through GitOps":     {Owner{OurChart: true}, false},
		"another chart with our name":  {Owner{ReleaseName: "vsphere-csi"}, false},
		"only edited by us":            {Owner{WrittenByUs: true}, false},
	} {
		got := c.owner.IsOurs("vsphere-csi")
		if got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
