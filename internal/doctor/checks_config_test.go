package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func TestConfigChecks(t *testing.T) { configTable().run(t) }

const applySecretsAgain = "vsphere-install render --secrets only | kubectl apply --server-side -f -"

func TestAConfigInAnotherOrderAgrees(t *testing.T) {
	other := evidence.VCenter{Server: "vc2.example.com", Datacenters: []string{"B"}}
	add := func(name driver.Name, at int) change {
		return liveConfig(name, func(file *evidence.ConfigFile) {
			file.Settings.VCenters = slices.Insert(file.Settings.VCenters, at, other)
		})
	}

	e := healthyWith(t, add(driver.CPI, 0), add(driver.CSI, 1))

	requireFindings(t, findingsOf("config-agreement", e), []expected{{status: Pass}})
}

func missingMount(role driver.Role, kind, name string) change {
	return func(s site) {
		w := s.workload(role)
		w.Running.MissingMounts.Value = []evidence.Object{{Kind: kind, Namespace: w.Namespace, Name: name}}
	}
}

func secretIsOlder(s site) { s.Driver(driver.CSI).Secret.Value.FitsWorkload = false }

// existingSecret gives the planned CSI driver the user's own Secret "mine".
func existingSecret(file evidence.ConfigFile) change {
	file.Source = evidence.Object{Kind: "Secret", Namespace: csiNamespace, Name: "mine"}

	return func(s site) { s.Driver(driver.CSI).Mounted.Value = new(file) }
}

func clusterID(id string) func(*evidence.Settings) {
	return func(settings *evidence.Settings) { settings.ClusterID = id }
}

func configTable() table {
	return table{
		"settings":         settingsScenarios(),
		"config-present":   configPresentScenarios(),
		"config-syntax":    configSyntaxScenarios(),
		"username":         usernameScenarios(),
		"cpi-secret":       cpiSecretScenarios(),
		"cluster-id":       clusterIDScenarios(),
		"config-agreement": agreementScenarios(),
		"secret-current":   secretCurrentScenarios(),
	}
}

func settingsScenarios() []scenario {
	has := func(p problem.Problem) change {
		return func(s site) { s.File.Value.Problems.Value = []problem.Problem{p} }
	}
	placed := problem.Problem{Place: problem.Place{Source: "site.yaml", Line: 7}, Cause: "too new", Fix: "remove it"}

	return []scenario{
		given("a healthy site").passes(),
		given("a problem on a line", has(placed)).fails(onTopic("site.yaml:7"), "too new").advising("remove it"),
		given("a problem with no place", has(problem.Problem{Cause: "100% wrong"})).
			fails(onTopic("vsphere.yaml"), "100% wrong").advising("Correct the line"),
		given("no plan", func(s site) { hide(&s.File.Value.Problems) }).isBlind(),
		given("no file", noFile).isIdle(),
	}
}

func configPresentScenarios() []scenario {
	empty := liveConfig(driver.CPI, func(file *evidence.ConfigFile) { file.Settings = evidence.Settings{} })
	onHost := liveConfig(driver.CPI, func(file *evidence.ConfigFile) { *file = evidence.ConfigFile{} })

	return []scenario{
		given("a healthy site").passes(),
		given("no ConfigMap", missingMount(driver.RoleCPI, "ConfigMap", "vsphere-cloud-config")).
			fails(onCPIConfig(), "it does not exist, and the CPI's pods wait for it", runInstall),
		given("no Secret beside manifests from Git",
			fromGit, missingMount(driver.RoleController, "Secret", "vsphere-config-secret")).
			fails(onCSIConfig(), "it does not exist", applySecretsAgain),
		given("no existingSecret", beforeInstall, existingSecret(evidence.ConfigFile{})).
			fails(onObject("Secret vmware-system-csi/mine"), "it does not exist, or lacks the key csi-vsphere.conf").
			advising("remove csi.existingSecret"),
		given("no file in the ConfigMap", noConfigFile(driver.CPI)).
			fails(onCPIConfig(), "it lacks the file that the CPI reads", runInstall),
		given("an empty config", empty).fails(onCPIConfig(), "it names no vCenter", runInstall),
		given("a config on the host", onHost).cannotTell("the CPI reads its config from no Secret or ConfigMap"),
		given("no config seen", configUnseen(driver.CSI)).isBlind(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func configSyntaxScenarios() []scenario {
	folded := liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.Folded, file.Fault = true, "expected EOL" })
	misread := liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.Misread = []string{"a # cuts it off"} })
	ignored := liveConfig(driver.CPI, func(file *evidence.ConfigFile) { file.Ignored = []string{"ca-file"} })
	logged := crashes(driver.RoleController, "error while reading config file: 1:10")

	return []scenario{
		given("a healthy site").passes(),
		given("a folded config", folded).
			fails(onCSIConfig(), "the config is folded into one line").advising(`Write "configTemplate: |"`),
		given("a folded config on RKE2", folded, distribution("rke2")).
			fails(onCSIConfig(), "(expected EOL)", "kubectl -n kube-system edit helmchartconfig rancher-vsphere-csi"),
		given("a bad escape", unparsable(driver.CSI)).
			fails(onCSIConfig(), "cannot parse it: 3:9: unknown escape sequence", runInstall),
		given("a value that is cut off", misread).fails(onCSIConfig(), "a # cuts it off", runInstall),
		given("INI keys in YAML", ignored).warns(onCPIConfig(), "the CPI ignores ca-file", runInstall),
		given("only the log shows it", configUnseen(driver.CSI), logged).
			fails(onController(), "its log has the error below", runInstall).showing("error while reading config file"),
		given("no config", noConfigFile(driver.CPI)).cannotTell("the config of the CPI was not found"),
		given("no config seen", configUnseen(driver.CSI)).isBlind(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func usernameScenarios() []scenario {
	bare := liveVCenter(driver.CSI, asUser("k8s"))

	return []scenario{
		given("a healthy site").passes(),
		given("a Windows domain", liveVCenter(driver.CSI, asUser(`LAB\k8s`))).passes(),
		given("no domain", bare).
			fails(onCSIConfig(), `the user "k8s" has no valid domain`).advising("such as k8s@vsphere.local"),
		given("no domain on an old driver", bare, driverVersion(driver.CSI, "3.1.1")).
			warns(onCSIConfig(), "the CSI driver exits at start on that from 3.1.2"),
		given("a config that does not parse", unparsable(driver.CSI)).cannotTell("cannot parse its config"),
		given("no config seen", configUnseen(driver.CSI)).isBlind(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func cpiSecretScenarios() []scenario {
	const fault = "Secret kube-system/vsphere-cloud-secret does not exist"

	noSecret := liveConfig(driver.CPI, func(file *evidence.ConfigFile) {
		file.LoginFaults = map[string]string{server: fault}
	})

	return []scenario{
		given("a healthy site").passes(),
		given("no Secret", noSecret).fails(onVCenter(), fault, runInstall),
		given("no login", liveVCenter(driver.CPI, asUser(""))).cannotTell("names neither a login nor a Secret"),
		given("no config seen", configUnseen(driver.CPI)).isBlind(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func clusterIDScenarios() []scenario {
	generated := func(s site) { s.Cluster.KeptIDs.Value.Generated = &evidence.GeneratedID{ID: "made-up"} }
	left := func(s site) { s.Cluster.KeptIDs.Value.Left = "earlier" }
	other := existingSecret(evidence.ConfigFile{Found: true, Settings: evidence.Settings{ClusterID: "other"}})

	return []scenario{
		given("a healthy site").passes(),
		given("64 bytes", allSettings(clusterID(strings.Repeat("a", 64)))).passes(),
		given("65 bytes", allSettings(clusterID(strings.Repeat("a", 65)))).
			fails(onCSIConfig(), "the cluster ID has 65 bytes, and the driver exits on more than 64"),
		given("a generated ID", generated, allSettings(clusterID(""))).passes(),
		given("a generated ID and a written one", generated).fails(onCSIConfig(), "holds the generated ID made-up"),
		given("another ID in an existingSecret", beforeInstall, other).
			fails(onObject("Secret vmware-system-csi/mine"), `is "other", but this cluster's volumes are registered`).
			advising(`Set cluster-id to "lab"`),
		given("another ID in a Secret that was left", left).fails(onCSIConfig(), `registered under "earlier"`),
		given("a config that does not parse", unparsable(driver.CSI)).cannotTell("cannot parse its config"),
		given("no kept IDs seen", func(s site) { hide(&s.Cluster.KeptIDs) }).isBlind(),
		given("an install to come", beforeInstall).isIdle(),
	}
}

func agreementScenarios() []scenario {
	return []scenario{
		given("a healthy site").passes(),
		given("other datacenters", liveVCenter(driver.CSI, searching("Annex"))).warns(onTopic("vCenters"),
			"the CPI uses 127.0.0.1 (Lab Datacenter), but the CSI driver uses 127.0.0.1 (Annex)", runInstall),
		given("a config that does not parse", unparsable(driver.CSI)).cannotTell("a driver's config names no vCenter"),
		given("no config seen", configUnseen(driver.CPI)).isBlind(),
		given("no CPI", without(driver.CPI)).isIdle(),
	}
}

func secretCurrentScenarios() []scenario {
	differs := func(s site) { s.Driver(driver.CSI).Secret.Value.DiffersFromFile.Value = true }

	return []scenario{
		given("a healthy site").passes(),
		given("newer manifests from Git", fromGit, secretIsOlder).
			fails(onCSIConfig(), "it was rendered from other settings than", applySecretsAgain),
		given("a newer file", differs).
			warns(onCSIConfig(), "it has another password or other settings than vsphere.yaml", runInstall),
		given("no password to compare", func(s site) { hide(&s.Drivers[0].Secret.Value.DiffersFromFile) }).isBlind(),
		given("no Secret seen", func(s site) { hide(&s.Drivers[0].Secret) }).isBlind(),
		given("no driver runs", notInstalled).isIdle(),
	}
}
