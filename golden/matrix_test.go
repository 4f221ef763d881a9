package golden

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func TestEveryCell(t *testing.T) {
	for _, vsphere := range []string{"6.7U3", "7.0", "7.0U2", "7.0U3", "8.0U3", "9.0"} {
		for _, kube := range profiles.KubernetesMinors() {
			for _, d := range profiles.Distributions() {
				t.Run(fmt.Sprintf("%s,%s,%s", vsphere, kube, d.Name), func(t *testing.T) {
					t.Parallel()
					if d.Name == "openshift" || d.Name == "tanzu" {
						_, err := try(on(vsphere, kube, d.Name))
						contains(t, fmt.Sprint(err), "is not supported", "reconcile")
						return
					}
					r := of(t, on(vsphere, kube, d.Name))
					r.requireSelfContained()
					r.requireSafePods()
					r.requireFit(vsphere, kube)
				})
			}
		}
	}
}

func TestEveryDriverLineWithAllFeatures(t *testing.T) {
	for _, csi := range []string{
		"2.4.3", "2.5.4", "2.6.3", "2.7.2", "3.0.2", "3.0.3", "3.1.0", "3.1.1", "3.1.2",
		"3.2.0", "3.3.1", "3.4.0", "3.5.1", "3.6.0", "3.6.3", "3.7.3", "3.8.0",
	} {
		t.Run(csi, func(t *testing.T) {
			more := fmt.Sprintf("{cpi: {namespace: a}, csi: {namespace: b, version: %s, windows: {enabled: %v}}}", csi, version.AtLeast(csi, "3.5"))
			r := of(t, newest, testdata("common-features.yaml"), withCA, more)
			r.requireSelfContained()
			r.requireFit("9.0", "1.37")
			for _, o := range r.Objects {
				if namespace := o.GetNamespace(); !slices.Contains([]string{"", "a", "b"}, namespace) && !strings.HasPrefix(o.GetName(), "vsphere-cpi:") {
					t.Errorf("%s is outside the releases' namespaces", o)
				}
			}
		})
	}
}

// requireSelfContained checks that every reference leads to a rendered object, or to one of the cluster's own.
func (r rendered) requireSelfContained() {
	r.Helper()
	exists := map[string]bool{"Role kube-system/extension-apiserver-authentication-reader": true, "ClusterRole system-unrestricted-psp-role": true, "Namespace kube-system": true}
	for _, o := range r.Objects {
		if exists[o.String()] {
			r.Errorf("%s is there twice", o)
		}
		exists[o.String()] = true
	}
	need := func(by fmt.Stringer, kind, namespace, name string) {
		if wanted := kind + " " + strings.TrimPrefix(namespace+"/"+name, "/"); !exists[wanted] {
			r.Errorf("%s refers to %s, which is missing", by, wanted)
		}
	}
	for _, w := range r.workloads().Workloads {
		need(w, "Namespace", "", w.Namespace)
		need(w, "ServiceAccount", w.Namespace, w.Pod.Spec.ServiceAccountName)
		if name := kubeapi.Flag(w.Main, "fss-name"); w.Role != driver.RoleCPI {
			need(w, "ConfigMap", w.Namespace, name)
		}
		for _, v := range w.Pod.Spec.Volumes {
			if v.Secret != nil {
				need(w, "Secret", w.Namespace, v.Secret.SecretName)
			} else if v.ConfigMap != nil {
				need(w, "ConfigMap", w.Namespace, v.ConfigMap.Name)
			}
		}
	}
	for _, o := range r.Objects {
		if strings.HasSuffix(o.GetKind(), "RoleBinding") {
			binding := typed[rbacv1.RoleBinding](o)
			need(o, binding.RoleRef.Kind, map[string]string{"Role": binding.Namespace}[binding.RoleRef.Kind], binding.RoleRef.Name)
			for _, subject := range binding.Subjects {
				need(o, subject.Kind, subject.Namespace, subject.Name)
			}
		}
	}
	global := r.cpiConfig().Global
	need(r.workloads().Workload(driver.RoleCPI), "Secret", global.SecretNamespace, global.SecretName)
}

func (r rendered) requireSafePods() {
	r.Helper()
	for _, w := range r.workloads().Workloads {
		for _, c := range w.Pod.Spec.Containers {
			if strings.Contains(c.Image, "gcr.io") || version.OfImage(c.Image) == "" || c.Resources.Requests.Cpu().IsZero() || c.Resources.Requests.Memory().IsZero() {
				r.Errorf("%s has the image %s and the requests %v", c.Name, c.Image, c.Resources.Requests)
			}
			if privileged := c.SecurityContext.Privileged != nil; privileged != (c.Name == "vsphere-csi-node") {
				r.Errorf("%s: privileged is %v", c.Name, privileged)
			}
		}
	}
	contains(r.T, r.text()+r.csiText(), "!'*'", `!insecure-flag = "true"`, "!insecureFlag", "!Topology=true", "![Labels]")
}

// requireFit checks what stops a driver: a sidecar or a flag that its versions do not have.
func (r rendered) requireFit(vsphere, kube string) {
	r.Helper()
	all := r.workloads()
	cpi, controller := all.Workload(driver.RoleCPI), all.Workload(driver.RoleController)
	csi := controller.Version()
	resizer, resizes := controller.Container("resizer")
	rules := find[rbacv1.ClusterRole](r, "ClusterRole", "system:cloud-controller-manager").Rules
	states := find[corev1.ConfigMap](r, "ConfigMap", "internal-feature-states.csi.vsphere.vmware.com").Data
	classes, _ := r.Split("StorageClass")
	syncerNeedsEMS := version.AtLeast(controller.SyncerVersion(), "3.6.1")
	for what, pair := range map[string][2]bool{
		"the CPI has the cluster's minor":    {version.Minor(cpi.Version()) == kube, true},
		"the driver starts on 6.7":           {vsphere != "6.7U3" || !version.AtLeast(csi, "3.2"), true},
		"the syncer connects before 8.0":     {vsphere >= "8" || !syncerNeedsEMS, true},
		"a CPI pod must stay ready":          {find[appsv1.DaemonSet](r, "DaemonSet", cpi.Name).Spec.MinReadySeconds == 10, true},
		"the resizer runs":                   {resizes, vsphere != "6.7U3"},
		"the class is expandable":            {*typed[storagev1.StorageClass](classes[0]).AllowVolumeExpansion, resizes},
		"the resizer has AnnotateFsResize":   {strings.Contains(kubeapi.Flag(resizer, "feature-gates"), "AnnotateFsResize=true"), resizes},
		"the snapshotter runs":               {all.Runs("snapshotter"), vsphere >= "7.0U3" && version.AtLeast(csi, "2.5")},
		"--use-gocsi is passed":              {kubeapi.Flag(controller.Main, "use-gocsi") != "", !version.AtLeast(csi, "2.6")},
		"--enable-profile-server is passed":  {kubeapi.Flag(controller.Main, "enable-profile-server") != "", version.AtLeast(csi, "3.6")},
		"multi-vcenter-csi-topology is on":   {states["multi-vcenter-csi-topology"] == "true", version.AtLeast(csi, "3.0")},
		"list-volumes is on":                 {states["list-volumes"] == "true", version.AtLeast(csi, "3.0") && csi != "3.0.2" && csi != "3.1.0"},
		"the CPI reads every Secret":         {strings.Contains(fmt.Sprint(rules), "secrets"), !version.AtLeast(kube, "1.32")},
		"the CPI's gRPC port is turned off":  {r.cpiConfig().Global.APIDisable, !version.AtLeast(kube, "1.23")},
		"a PodSecurityPolicy is bound":       {strings.Contains(fmt.Sprint(r.Objects), "vsphere-csi-psp"), !version.AtLeast(kube, "1.25")},
		"the node plugin has the same image": {all.Workload(driver.RoleNode).Main.Image == controller.Main.Image, true},
	} {
		if pair[0] != pair[1] {
			r.Errorf("%s: %v, want %v", what, pair[0], pair[1])
		}
	}
}
