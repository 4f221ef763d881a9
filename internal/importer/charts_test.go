package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// These tests hold import against what our charts really render.

const minimalFile = `formatVersion: 1
clusterID: prod-1
vcenters:
  - server: vc.example.com
    datacenters: [Lab]
    username: k8s@vsphere.local
    passwordEnv: VSPHERE_PASSWORD
`

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()

		if err != nil {
			t.Fatal(err)
		}

		return value
	}
}

func importText(text string) (*Result, error) {
	return Files([]config.File{{Name: "source.yaml", Data: []byte(text)}})
}

// renderFile renders a vsphere.yaml for a recent site.
func renderFile(file []byte) (render.Objects, error) {
	versions := []config.Setting{config.Set("", "kubeVersion", "1.34"), config.Set("", "vsphereVersion", "8.0U3")}

	cfg, err := config.Load([]config.File{{Name: "vsphere.yaml", Data: file}}, versions)
	if err != nil {
		return nil, err
	}

	p, err := plan.New(cfg, facts.Facts{}, plan.Options{})
	if err != nil {
		return nil, err
	}

	output, err := p.Render(p.Config.WithPlaceholders())

	return output.Objects(), err
}

func renderedWorkload(t *testing.T, file []byte, role driver.Role) *driver.Workload {
	t.Helper()

	return driver.WithRole(must(driver.WorkloadsIn(must(renderFile(file))(t)))(t), role)
}

func TestOurManifestsGiveTheirFileBack(t *testing.T) {
	for name, settings := range map[string]string{
		"the defaults": "storageClasses:\n  - name: gold\n",
		"many settings": `topology:
  region: r
  zone: z
storageClasses:
  - name: gold
    default: true
    storagePolicy: Gold
images:
  registry: mirror.example.com/k8s
  pullSecrets: [pull]
  pullPolicy: Always
cpi:
  namespace: cloud
  nodeDeletion: false
  nodeSelector:
    rack: a
csi:
  kubeletDir: /data/kubelet
  snapshots:
    enabled: true
    class:
      name: backup
      deletionPolicy: Retain
  controller:
    replicas: 3
    sidecarResources:
      limits:
        memory: "1Gi"
    tolerations:
      - key: infra
        operator: Exists
  node:
    priorityClassName: storage
  windows:
    enabled: true
`,
	} {
		t.Run(name, func(t *testing.T) {
			want := minimalFile + settings
			manifest := must(must(renderFile([]byte(want)))(t).YAML())(t)

			got := must(must(importText(string(manifest)))(t).Config.YAML(nil))(t)

			if diff := udiff.Unified("want", "got", want, string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyTolerationsThatOurChartsHaveAreLeftOut(t *testing.T) {
	for _, role := range []driver.Role{driver.RoleCPI, driver.RoleController} {
		rendered := renderedWorkload(t, []byte(minimalFile), role).Pod.Spec.Tolerations

		for _, key := range builtInTolerations(role) {
			if !slices.Contains(rendered, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists}) {
				t.Errorf("the %s does not tolerate every taint %s", role, key)
			}
		}
	}
}

func TestTheImportedCPIRunsOnANewControlPlaneNode(t *testing.T) {
	const controlPlane = "node-role.kubernetes.io/control-plane"

	newNode := func(labels ...string) *corev1.Node {
		node := &corev1.Node{}
		node.Labels = map[string]string{corev1.LabelOSStable: "linux", "rack": "a"}

		for _, label := range labels {
			node.Labels[label] = ""
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: label, Effect: corev1.TaintEffectNoSchedule})
		}

		kubeapi.MarkUninitialized(node)

		return node
	}

	for name, settings := range map[string]string{
		"tolerations that replace the chart's": "tolerations: [{key: other, operator: Exists}]",
		"the control plane of RKE1":            "nodeSelector: {node-role.kubernetes.io/controlplane: 'true'}",
		"the control plane in one rack":        "nodeSelector: {" + controlPlane + ": '', rack: a}",
		"a label that the CPI sets":            "nodeSelector: {topology.kubernetes.io/zone: a}",
		"an affinity to such a label": "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: node.kubernetes.io/instance-type, operator: Exists}]}]}}}",
	} {
		t.Run(name, func(t *testing.T) {
			values := "vCenter: {host: vc.example.com, datacenters: Lab, username: a@b}\n" +
				"cloudControllerManager: {" + settings + "}"

			file := must(must(importText(values))(t).Config.YAML(nil))(t)
			cpi := renderedWorkload(t, file, driver.RoleCPI)

			if !cpi.Targets(newNode(controlPlane)) || cpi.Targets(newNode()) {
				t.Errorf("it must run on the control plane, and on no worker:\n%s", file)
			}
		})
	}
}

func TestRenderSendsAFileWithoutAnIDToTheCluster(t *testing.T) {
	result := must(importText("[Global]\ncluster-distribution = a\n" +
		"[VirtualCenter \"vc\"]\nuser = a@b\ndatacenters = Lab"))(t)

	_, err := renderFile(must(result.Config.YAML(nil))(t))
	if err == nil || !strings.Contains(err.Error(), "keep the ID that this cluster's volumes have") {
		t.Errorf("got %v", err)
	}
}
