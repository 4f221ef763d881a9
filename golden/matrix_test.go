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

// cell is one combination of the support table.
type cell struct{ vsphere, kube, distribution string }

func allCells() []cell {
	var cells []cell

	for _, vsphere := range []string{"6.7U3", "7.0", "7.0U2", "7.0U3", "8.0U3", "9.0"} {
		for _, kube := range profiles.KubernetesMinors() {
			for _, distribution := range profiles.Distributions() {
				cells = append(cells, cell{vsphere: vsphere, kube: kube, distribution: distribution.Name})
			}
		}
	}

	return cells
}

func TestEveryCell(t *testing.T) {
	// The step is a prime, so that the sample does not keep to some of the distributions.
	for _, c := range sample(allCells(), 73) {
		t.Run(fmt.Sprintf("%s,%s,%s", c.vsphere, c.kube, c.distribution), func(t *testing.T) {
			t.Parallel()

			layer := on(c.vsphere, c.kube, c.distribution)

			if c.distribution == "openshift" || c.distribution == "tanzu" {
				_, err := tryRender(layer)
				contains(t, fmt.Sprint(err), "is not supported", "reconcile")

				return
			}

			r := mustRender(t, layer)
			r.requireSelfContained()
			r.requireSafePods()
			r.requireCPIFits(c.kube)
			r.requireCSIFits(c.vsphere, c.kube)
		})
	}
}

func TestEveryDriverLineWithAllFeatures(t *testing.T) {
	const layer = "{cpi: {namespace: a}, csi: {namespace: b, version: %s, windows: {enabled: %v}}}"

	versions := []string{
		"2.4.3", "2.5.4", "2.6.3", "2.7.2", "3.0.2", "3.0.3", "3.1.0", "3.1.1", "3.1.2",
		"3.2.0", "3.3.1", "3.4.0", "3.5.1", "3.6.0", "3.6.3", "3.7.3", "3.8.0",
	}

	for _, csi := range sample(versions, 4) {
		t.Run(csi, func(t *testing.T) {
			hasWindows := version.AtLeast(csi, "3.5")

			r := mustRender(t, newest, testdata("common-features.yaml"), withCA, fmt.Sprintf(layer, csi, hasWindows))
			r.requireSelfContained()
			r.requireCPIFits("1.37")
			r.requireCSIFits("9.0", "1.37")

			for _, o := range r.Objects {
				isInside := slices.Contains([]string{"", "a", "b"}, o.GetNamespace())
				mayBeInKubeSystem := strings.HasPrefix(o.GetName(), "vsphere-cpi:")

				if !isInside && !mayBeInKubeSystem {
					t.Errorf("%s is outside the releases' namespaces", o)
				}
			}
		})
	}
}

// reference is an object that another one needs.
type reference struct {
	from                  fmt.Stringer
	kind, namespace, name string
}

// target names the needed object as render.Object does.
func (ref reference) target() string {
	if ref.namespace == "" {
		return ref.kind + " " + ref.name
	}

	return ref.kind + " " + ref.namespace + "/" + ref.name
}

// requireSelfContained checks that every reference leads to a rendered object, or to one of the cluster's own.
func (r rendered) requireSelfContained() {
	r.Helper()

	exists := map[string]bool{
		"Role kube-system/extension-apiserver-authentication-reader": true,
		"ClusterRole system-unrestricted-psp-role":                   true,
		"Namespace kube-system":                                      true,
	}
	for _, o := range r.Objects {
		if exists[o.String()] {
			r.Errorf("%s is there twice", o)
		}
		exists[o.String()] = true
	}

	for _, ref := range slices.Concat(r.workloadReferences(), r.bindingReferences()) {
		if !exists[ref.target()] {
			r.Errorf("%s refers to %s, which is missing", ref.from, ref.target())
		}
	}
}

func (r rendered) workloadReferences() []reference {
	var refs []reference

	for _, w := range r.workloads().Workloads {
		need := func(kind, namespace, name string) {
			refs = append(refs, reference{from: w, kind: kind, namespace: namespace, name: name})
		}

		need("Namespace", "", w.Namespace)
		need("ServiceAccount", w.Namespace, w.Pod.Spec.ServiceAccountName)

		if w.Role == driver.RoleCPI {
			global := r.cpiConfig().Global
			need("Secret", global.SecretNamespace, global.SecretName)
		} else {
			need("ConfigMap", w.Namespace, kubeapi.Flag(w.Main, "fss-name"))
		}

		for _, volume := range w.Pod.Spec.Volumes {
			if volume.Secret != nil {
				need("Secret", w.Namespace, volume.Secret.SecretName)
			}

			if volume.ConfigMap != nil {
				need("ConfigMap", w.Namespace, volume.ConfigMap.Name)
			}
		}
	}

	return refs
}

func (r rendered) bindingReferences() []reference {
	var refs []reference

	for _, o := range r.Objects {
		if !strings.HasSuffix(o.GetKind(), "RoleBinding") {
			continue
		}

		binding := typed[rbacv1.RoleBinding](o)

		role := reference{from: o, kind: binding.RoleRef.Kind, name: binding.RoleRef.Name}
		if role.kind == "Role" {
			role.namespace = binding.Namespace
		}
		refs = append(refs, role)

		for _, s := range binding.Subjects {
			refs = append(refs, reference{from: o, kind: s.Kind, namespace: s.Namespace, name: s.Name})
		}
	}

	return refs
}

// requireSafePods checks the images, the requests and the privileges, and that nothing risky is on by default.
func (r rendered) requireSafePods() {
	r.Helper()

	for _, w := range r.workloads().Workloads {
		for _, c := range w.Pod.Spec.Containers {
			if strings.Contains(c.Image, "gcr.io") || version.OfImage(c.Image) == "" {
				r.Errorf("%s has the image %s", c.Name, c.Image)
			}

			requests := c.Resources.Requests
			if requests.Cpu().IsZero() || requests.Memory().IsZero() {
				r.Errorf("%s has the requests %v", c.Name, requests)
			}

			r.expect(c.Name+" is privileged", c.SecurityContext.Privileged != nil, c.Name == "vsphere-csi-node")
		}
	}

	contains(r.T, r.text()+r.csiText(),
		"!'*'", `!insecure-flag = "true"`, "!insecureFlag", "!Topology=true", "![Labels]")
}

// expect checks that a statement holds exactly where it should.
func (r rendered) expect(statement string, holds, shouldHold bool) {
	r.Helper()

	if holds != shouldHold {
		r.Errorf("%s: %v, want %v", statement, holds, shouldHold)
	}
}

// requireCPIFits checks that the CPI has the version, the rights and the settings for a Kubernetes minor.
func (r rendered) requireCPIFits(kube string) {
	r.Helper()

	cpi := r.workloads().Workload(driver.RoleCPI)
	if version.Minor(cpi.Version()) != kube {
		r.Errorf("the CPI has the version %s", cpi.Version())
	}

	if find[appsv1.DaemonSet](r, "DaemonSet", cpi.Name).Spec.MinReadySeconds != 10 {
		r.Error("a pod of the CPI need not stay ready")
	}

	rules := find[rbacv1.ClusterRole](r, "ClusterRole", "system:cloud-controller-manager").Rules
	readsAllSecrets := strings.Contains(fmt.Sprint(rules), "secrets")

	r.expect("the CPI reads every Secret", readsAllSecrets, !version.AtLeast(kube, "1.32"))
	r.expect("the CPI's gRPC port is turned off", r.cpiConfig().Global.APIDisable, !version.AtLeast(kube, "1.23"))
}

// requireCSIFits checks what stops the CSI driver: a sidecar or a flag that its versions do not have.
func (r rendered) requireCSIFits(vsphereText, kube string) {
	r.Helper()

	vsphere := must(profiles.ParseVSphereVersion(vsphereText))
	workloads := r.workloads()
	controller := workloads.Workload(driver.RoleController)
	csi := controller.Version()

	if vsphere.Major < 7 && version.AtLeast(csi, "3.2") {
		r.Errorf("CSI %s does not start on vSphere 6.7", csi)
	}

	if vsphere.Major < 8 && version.AtLeast(controller.SyncerVersion(), "3.6.1") {
		r.Errorf("the syncer %s does not connect before vSphere 8.0", controller.SyncerVersion())
	}

	if image := workloads.Workload(driver.RoleNode).Main.Image; image != controller.Main.Image {
		r.Errorf("the node plugin has the image %s, and the controller %s", image, controller.Main.Image)
	}

	resizer, hasResizer := controller.Container("resizer")
	annotatesResize := strings.Contains(kubeapi.Flag(resizer, "feature-gates"), "AnnotateFsResize=true")
	storageClasses, _ := r.Split("StorageClass")
	isExpandable := *typed[storagev1.StorageClass](storageClasses[0]).AllowVolumeExpansion
	r.expect("the resizer runs", hasResizer, vsphere.Major >= 7)
	r.expect("the resizer has AnnotateFsResize", annotatesResize, hasResizer)
	r.expect("the StorageClass is expandable", isExpandable, hasResizer)

	hasSnapshots := vsphere.AtLeast(profiles.VSphereVersion{Major: 7, Update: 3}) && version.AtLeast(csi, "2.5")
	r.expect("the snapshotter runs", workloads.Workload(driver.RoleController).HasSidecar("snapshotter"), hasSnapshots)

	hasFlag := func(name string) bool { return kubeapi.Flag(controller.Main, name) != "" }
	r.expect("--use-gocsi is passed", hasFlag("use-gocsi"), !version.AtLeast(csi, "2.6"))
	r.expect("--enable-profile-server is passed", hasFlag("enable-profile-server"), version.AtLeast(csi, "3.6"))

	states := find[corev1.ConfigMap](r, "ConfigMap", "internal-feature-states.csi.vsphere.vmware.com").Data
	isOn := func(feature string) bool { return states[feature] == "true" }
	canListVolumes := version.AtLeast(csi, "3.0") && csi != "3.0.2" && csi != "3.1.0"
	r.expect("multi-vcenter-csi-topology is on", isOn("multi-vcenter-csi-topology"), version.AtLeast(csi, "3.0"))
	r.expect("list-volumes is on", isOn("list-volumes"), canListVolumes)

	bindsPolicy := strings.Contains(fmt.Sprint(r.Objects), "vsphere-csi-psp")
	r.expect("a PodSecurityPolicy is bound", bindsPolicy, !version.AtLeast(kube, "1.25"))
}
