package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestHandOver(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI)

	for _, c := range []struct{ field, key, value, want string }{
		{"labels", "helm.toolkit.fluxcd.io/name", "csi", "suspend helmrelease csi"},
		{"labels", "kustomize.toolkit.fluxcd.io/name", "infra", "prune: false"},
		{"annotations", "argocd.argoproj.io/tracking-id", "csi:apps/Deployment", "--cascade=false"},
	} {
		e.patch(controllerKey, fmt.Sprintf(`{"metadata":{%q:{%q:%q}}}`, c.field, c.key, c.value))
		e.refuses("install --adopt", c.want, "would undo vsphere-install's changes", c.key+"-")
		e.run("diff --adopt").exits(2).has("update Deployment", "Note: install --adopt refuses", c.want).writesNothing()
		e.patch(controllerKey, fmt.Sprintf(`{"metadata":{%q:{%q:null}}}`, c.field, c.key))
	}

	e.patch("nodes.v1.//cp-1", `{"metadata":{"annotations":{"cluster.x-k8s.io/machine":"m"}}}`)
	e.create(`{apiVersion: v1, kind: Secret,
		metadata: {name: cloud-provider-vsphere-credentials, namespace: kube-system}}`)

	e.refuses("install --adopt", "Cluster API", "ClusterResourceSet")

	e.proxy.ReportVersion("v1.34.3-eks-1234567")
	e.refuses("install --adopt", "EKS Anywhere", "set cpi.enabled to false").lacks("CLUSTER-crs-0")
	e.refuses("install --adopt --set cpi.enabled=false", "EKS Anywhere", "disableCSI: true")

	e = newEnv(t, setup{cluster: rke2})
	e.installOld(rancherCPI.with(func(o *old) { o.Version = "1.29.0" }))
	e.installOld(rancherCSI)
	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")

	for _, name := range []string{"rancher-vsphere-cpi", "rancher-vsphere-csi"} {
		e.create(`{apiVersion: helm.cattle.io/v1, kind: HelmChart,
			metadata: {name: ` + name + `, namespace: kube-system}}`)
	}

	r := e.refuses(
		"install --adopt",
		"1. Save the settings, unless they are from your own vsphere.yaml:", "vsphere-install import --from-cluster",
		".yaml.skip",
		"built-in cloud controller off",
		"no downtime",
	)
	r.has("touch /var/lib/rancher/rke2/server/manifests/rancher-vsphere-csi.yaml.skip").lacks("machineSelectorFiles")

	e.ok("install --adopt --dry-run").
		has("update Deployment", "Note: install --adopt refuses", ".yaml.skip").writesNothing()

	e.patch("nodes.v1.//cp-1", `{"metadata":{"labels":{"rke.cattle.io/machine":"m"}}}`)
	e.followKubectlSteps(e.refuses("install --adopt", "spec.rkeConfig.machineSelectorFiles"))
	e.ok("install --adopt")
	e.requireOnlyOurs("kube-system", "kube-system")
}

// followKubectlSteps runs the kubectl commands that a refusal prints.
func (e *env) followKubectlSteps(refusal result) {
	e.Helper()

	for line := range strings.Lines(refusal.stderr) {
		if _, arguments, found := strings.Cut(line, "kubectl "); found {
			e.kubectl("", strings.Fields(arguments)...).exits(0)
		}
	}
}

func TestHandOverFromK3s(t *testing.T) {
	t.Parallel()

	const addonMarks = `{"objectset.rio.cattle.io/owner-gvk": "k3s.cattle.io/v1, Kind=Addon",
		"objectset.rio.cattle.io/owner-name": %q}`

	// The CPI comes from a HelmChart with a name of the user's choice, and the CSI driver from plain manifests.
	e := newEnv(t, setup{distribution: "k3s"})
	e.installOld(tmmCPI)
	e.installOld(upstreamCSI)
	e.patch(controllerKey, fmt.Sprintf(`{"metadata":{"annotations":`+addonMarks+`}}`, "storage"))

	e.addCRD("helm.cattle.io", "HelmChart", "Namespaced")
	e.addCRD("k3s.cattle.io", "Addon", "Namespaced")
	e.create(`{apiVersion: k3s.cattle.io/v1, kind: Addon, metadata: {name: cloud, namespace: kube-system},
		spec: {source: /data/server/manifests/my site/cloud.yml}}`)

	e.create(fmt.Sprintf(`{apiVersion: helm.cattle.io/v1, kind: HelmChart,
		metadata: {name: cpi, namespace: default, annotations: `+addonMarks+`}, spec: {targetNamespace: vsphere}}`,
		"cloud"))

	e.create("{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: traefik, namespace: kube-system}}")

	refusal := e.refuses("install --adopt",
		"K3s manages the HelmChart cpi,",
		"touch '/data/server/manifests/my site/cloud.yml.skip'",
	)
	refusal.lacks("rke2", "RKE2", "traefik")
	e.followKubectlSteps(refusal)

	refusal = e.refuses("install --adopt",
		"K3s manages Deployment",
		"touch /var/lib/rancher/k3s/server/manifests/storage.yaml.skip",
	)
	e.followKubectlSteps(refusal)

	e.ok("install --adopt")
	e.requireOnlyOurs("vsphere", csiNamespace)
}

func TestHandOverFromFleet(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.installOld(upstreamCPI)
	e.installOld(tmmCSI)

	markRelease := func(keepResources string) {
		records := e.helmRecords(tmmCSI.Namespace)
		record := get(records.Last(tmmCSI.Release))(e)
		record.Chart.Metadata.Annotations = map[string]string{
			"fleet.cattle.io/bundle-id":      "infra-csi",
			"fleet.cattle.io/keep-resources": keepResources,
		}

		e.must(records.Update(record))
	}

	markRelease("false")
	e.refuses("install --adopt", "Rancher Fleet bundle infra-csi", "keepResources: true")

	markRelease("true")
	e.followKubectlSteps(e.refuses("install --adopt", "Rancher Fleet bundle infra-csi").lacks("keepResources"))

	e.ok("install --adopt")
	e.requireOnlyOurs("kube-system", tmmCSI.Namespace)
}
