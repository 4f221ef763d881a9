package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestValueChecks(t *testing.T) { valueTable().run(t) }

func valueTable() table {
	return table{"config-values": configValueScenarios(), "net-permissions": netPermissionScenarios()}
}

const notCollected = "was not collected"

func configValueScenarios() []scenario {
	const exits = "user is empty or missing for vc, so the CSI driver exits at start"

	flaws := evidence.Saw([]evidence.Flaw{{Cause: "user is empty or missing for vc", Variable: "VSPHERE_USER"}})
	noUser := func(name driver.Name) change {
		return liveConfig(name, func(file *evidence.ConfigFile) { file.Flaws = flaws })
	}
	controller := func(edit func(*corev1.Container)) change {
		return container(driver.RoleController, "vsphere-csi-controller", edit)
	}
	envFrom := controller(func(c *corev1.Container) { c.EnvFrom = []corev1.EnvFromSource{{Prefix: "V"}} })
	notRenderedByUs := func(s site) { s.Driver(driver.CSI).Secret.Value = nil }
	olderFile := liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.Flaws.Seen = false })
	noID := allSettings(clusterID(""))

	return []scenario{
		given("a healthy site").passes(),
		given("no user", noUser(driver.CSI)).fails(onCSIConfig(), exits, runInstall),
		given("no user in another installer's config", noUser(driver.CSI), notRenderedByUs).
			fails(onCSIConfig(), exits).advising("correct the chart's values"),
		given("a user from a variable", noUser(driver.CSI), controller(withEnv("VSPHERE_USER"))).passes(),
		given("a vCenter from variables", noUser(driver.CSI), controller(withEnv("VSPHERE_VCENTER_1"))).passes(),
		given("only the password from a variable", noUser(driver.CSI), controller(withEnv("VSPHERE_PASSWORD"))).
			fails(onCSIConfig(), exits, runInstall),
		given("variables from a Secret", noUser(driver.CSI), envFrom).cannotTell("its envFrom may set VSPHERE_USER"),
		given("a CPI with a variable", noUser(driver.CPI), container(driver.RoleCPI, cpiName, withEnv("VSPHERE_USER"))).
			fails(onCPIConfig(), "so the CPI exits at start", runInstall),
		given("no cluster ID on CSI 3", noID).passes(),
		given("no cluster ID on CSI 2", noID, driverVersion(driver.CSI, "2.7.2")).
			warns(onCSIConfig(), "cluster-id is empty or missing, and CSI 2.7.2 does not generate one"),
		given("a config that does not parse", unparsable(driver.CSI)).cannotTell("cannot parse its config"),
		given("an older file", olderFile).cannotTell(notCollected),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func netPermissionScenarios() []scenario {
	rules := func(all ...config.NetPermission) change {
		return liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.NetPermissions.Value = all })
	}
	workerAddress := func(s site) { s.worker().Status.Addresses[0].Address = "192.0.2.11" }
	olderFile := liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.NetPermissions.Seen = false })

	nodes := config.NetPermission{IPs: "192.0.2.0/24"}
	denyAll := config.NetPermission{IPs: "*", Permissions: "NO_ACCESS"}
	others := config.NetPermission{IPs: "198.51.100.0/24", Permissions: "READ_ONLY"}

	return []scenario{
		given("separate networks", workerAddress, rules(nodes, others)).passes(),
		given("the nodes allowed, and all denied", workerAddress, rules(nodes, denyAll)).
			fails(onCSIConfig(), "192.0.2.0/24 (READ_WRITE) and * (NO_ACCESS) both cover the nodes worker-1,").
			advising("[NetPermissions] in csi-vsphere.conf"),
		given("an overlap beside the nodes", workerAddress, rules(others, denyAll)).
			warns(onCSIConfig(), "198.51.100.0/24 (READ_ONLY) and * (NO_ACCESS) overlap"),
		given("an older file", olderFile).cannotTell(notCollected),
		given("no rules").isIdle(),
	}
}
