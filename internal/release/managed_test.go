package release

import (
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

func TestRefuseGitOpsWorkload(t *testing.T) {
	plain := controllerObject()

	ofHelmRelease := labelled(plain, driver.FluxHelmReleaseLabel, "csi")
	ofHelmRelease = labelled(ofHelmRelease, "helm.toolkit.fluxcd.io/namespace", "f")

	for name, c := range map[string]struct {
		live render.Object
		want string
	}{
		"no mark":         {plain, ""},
		"a chart's label": {labelled(plain, driver.InstanceLabel, "csi"), ""},
		"a HelmRelease":   {ofHelmRelease, "\n       flux -n f suspend helmrelease csi\n"},
		"a Kustomization": {labelled(plain, driver.FluxKustomizationLabel, "infra"), `Commit "prune: false"`},
		"Argo CD":         {labelled(plain, driver.ArgoInstanceLabel, "csi"), "app delete APP --cascade=false\n"},
	} {
		requireRefusal(t, name, refuseGitOpsWorkload(workloadOf(c.live, driver.RoleController)), c.want)
	}
}

func TestRefuseOperatorWorkload(t *testing.T) {
	const want = `the Drivers vsphere manages Deployment storage/controller, ` +
		`and would undo vsphere-install's changes; ` +
		`to hand over, with no downtime:
  1. Save the settings, unless they are from your own vsphere.yaml:
       vsphere-install import --from-cluster > vsphere.yaml
  2. Stop the operator that acts on it, so that it cleans nothing up.
  3. Delete that object but not what it owns, with kubectl's --cascade=orphan.
  4. Run:
       vsphere-install install --adopt`

	owned := workloadOf(controlledBy(controllerObject(), "Drivers"), driver.RoleController)

	requireRefusal(t, "an operator's", refuseOperatorWorkload(owned), want)
	requireRefusal(t, "nobody's", refuseOperatorWorkload(csiController()), "")
}

func TestRefuseFleetRelease(t *testing.T) {
	for name, c := range map[string]struct{ bundle, keepResources, want string }{
		"plain Helm":                 {"", "", ""},
		"Fleet would uninstall it":   {"infra", "false", `2. Commit "keepResources: true"`},
		"Fleet would keep resources": {"infra", "true", "2. Remove the bundle from Git"},
	} {
		revision := helmRevision(1, helmrelease.StatusDeployed)
		revision.Chart = &chart.Chart{Metadata: &chart.Metadata{Annotations: map[string]string{
			fleetBundleAnnotation:        c.bundle,
			fleetKeepResourcesAnnotation: c.keepResources,
		}}}

		requireRefusal(t, name, refuseFleetRelease(History{revision}), c.want)
	}
}

func TestMayBeFromClusterAPI(t *testing.T) {
	plain := controllerObject()
	machines := []corev1.Node{{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{clusterAPIMachineAnnotation: "m"}},
	}}

	for name, c := range map[string]struct {
		live  render.Object
		nodes []corev1.Node
		want  bool
	}{
		"plain manifests on its machines": {plain, machines, true},
		"on other nodes":                  {plain, []corev1.Node{{}}, false},
		"a Helm release":                  {inRelease(plain, "csi"), machines, false},
		"our manifests":                   {labelled(plain, driver.PartOfLabel, driver.Tool), machines, false},
		"handed over":                     {annotated(plain, handedOverAnnotation, "true"), machines, false},
	} {
		requireEqual(t, name, mayBeFromClusterAPI(workloadOf(c.live, driver.RoleController), c.nodes), c.want)
	}
}

func TestManagedByClusterAPI(t *testing.T) {
	for name, c := range map[string]struct {
		role              driver.Role
		kubeVersion, want string
	}{
		"Cluster API":               {driver.RoleCPI, "v1.34.3", "ClusterResourceSet CLUSTER-crs-0"},
		"EKS Anywhere's CPI":        {driver.RoleCPI, "v1.34.3-eks-1", "set cpi.enabled to false"},
		"EKS Anywhere's CSI driver": {driver.RoleController, "v1.34.3-eks-1", "disableCSI: true"},
	} {
		requireRefusal(t, name, managedByClusterAPI(workloadOf(controllerObject(), c.role), c.kubeVersion), c.want)
	}
}

func TestManagesDriver(t *testing.T) {
	live := workloads(workloadOf(inRelease(controllerObject(), "disks"), driver.RoleController))
	bundled := object("HelmChart", "rancher-vsphere-csi")
	elsewhere := with(object("HelmChart", "disks"), "other", "spec", "targetNamespace")

	for name, c := range map[string]struct {
		helmChart render.Object
		want      bool
	}{
		"RKE2's":                         {bundled, true},
		"one that has our name":          {object("HelmChart", "vsphere-csi"), true},
		"one that has made the workload": {object("HelmChart", "disks"), true},
		"its namesake, for elsewhere":    {elsewhere, false},
		"the other driver's":             {object("HelmChart", "rancher-vsphere-cpi"), false},
		"one that is unmanaged":          {annotated(bundled, unmanagedAnnotation, ""), false},
	} {
		requireEqual(t, name, managesDriver(c.helmChart, driver.CSI, live), c.want)
	}
}

func TestRefuseHelmCharts(t *testing.T) {
	bundled := render.Objects{object("HelmChart", "rancher-vsphere-csi")}
	k3s, rke2, rancher := addonCluster{}, addonCluster{isRKE2: true}, addonCluster{provisionedByRancher: true}

	for name, c := range map[string]struct {
		cluster    addonCluster
		helmCharts render.Objects
		files      []string
		want       string
	}{
		"none":                     {rke2, nil, nil, ""},
		"RKE2's own":               {rke2, bundled, nil, `Keep "cloud-provider-name: rancher-vsphere"`},
		"one from no file":         {k3s, bundled, nil, "If a tool or a script applies a HelmChart"},
		"a file that needs quotes": {k3s, bundled, []string{"/my site/$a.yaml"}, "touch '/my site/$a.yaml.skip'\n"},
		"servers of Rancher":       {rancher, bundled, []string{"/a.yaml"}, "machineSelectorFiles"},
	} {
		requireRefusal(t, name, refuseHelmCharts(c.cluster, c.helmCharts, c.files), c.want)
	}
}
