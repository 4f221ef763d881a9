package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestImageChecks(t *testing.T) { imageTable().run(t) }

const deletedImage = "gcr.io/cloud-provider-vsphere/csi/release/driver:v3.7.3"

func controllerImage(image string) change {
	return container(driver.RoleController, "vsphere-csi-controller", withImage(image))
}

func imageTable() table { return table{"images": imageScenarios(), "versions": versionScenarios()} }

func imageScenarios() []scenario {
	const mirrored = "mirror.example.com/driver:v3.7.3"

	beingCreated := func(s site) {
		status := &s.pod(driver.RoleCPI).Status.ContainerStatuses[0]
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
	}

	return []scenario{
		given("a healthy site").passes(),
		given("the deleted registry", controllerImage(deletedImage)).
			fails(inController("image "+deletedImage), "its registry has been deleted", runInstall),
		given("the deleted registry, before an install", controllerImage(deletedImage), beforeInstall).
			fails(inController("image "+deletedImage), "its registry has been deleted", runInstall),
		given("a mirror that lacks it", controllerImage(mirrored), podWaits(driver.RoleController, "ErrImagePull")).
			fails(inController("image "+mirrored), "nodes cannot pull it", "vsphere-install images"),
		given("no pods seen", podsUnseen(driver.RoleCPI)).isBlind(),
		given("a pod that has yet to pull", without(driver.CSI), beingCreated).isIdle(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func versionScenarios() []scenario {
	const states = "internal-feature-states.csi.vsphere.vmware.com"

	flags := func(args ...string) change {
		return container(driver.RoleController, "vsphere-csi-controller", withArgs(args...))
	}
	csi31 := together(driverVersion(driver.CSI, "3.1.2"), flags("--fss-name="+states))
	stateOff := func(s site) { s.FeatureStates.Value.On["multi-vcenter-csi-topology"] = false }
	untagged := together(fromAnotherInstaller(driver.CPI), container(driver.RoleCPI, cpiName, withImage("cpi:latest")))

	return []scenario{
		given("a healthy site").passes(),
		given("an old CPI", driverVersion(driver.CPI, "1.33.0")).
			warns(onCPI(), "CPI 1.33.0 is older than Kubernetes 1.34", runInstall),
		given("another syncer", container(driver.RoleController, "vsphere-syncer", withImage("syncer:v3.3.1"))).
			fails(onController(), "its driver is 3.7.3, but its syncer is 3.3.1", runInstall),
		given("a flag that is gone", flags("--use-gocsi=false")).
			fails(onController(), "CSI 3.7.3 no longer has the flag --use-gocsi", runInstall),
		given("a flag that is too new", driverVersion(driver.CSI, "3.3.1")).
			fails(onController(), "CSI 3.3.1 does not yet have the flag --enable-profile-server", runInstall),
		given("an old node plugin", container(driver.RoleNode, "vsphere-csi-node", withImage("driver:v3.3.1"))).
			warns(onPlugin(), "it runs CSI 3.3.1, but the controller runs 3.7.3", runInstall),
		given("no feature states", func(s site) { s.FeatureStates.Value = nil }).
			fails(onController(), "its ConfigMap of feature states does not exist", runInstall),
		given("CSI 3.1", csi31).passes(),
		given("CSI 3.1 without its feature state", csi31, stateOff).
			fails(onObject("ConfigMap vmware-system-csi/"+states), "CSI 3.1 needs multi-vcenter-csi-topology to be on",
				"kubectl -n vmware-system-csi patch configmap "+states+
					` -p '{"data":{"multi-vcenter-csi-topology":"true"}}'`),
		given("an image without a version", untagged).cannotTell("shows no version"),
		given("no feature states seen", func(s site) { hide(&s.FeatureStates) }).isBlind(),
		given("no driver runs", notInstalled).isIdle(),
	}
}
