package doctor

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

func TestARemedyFitsTheInstallerAndTheRun(t *testing.T) {
	const adopt = "vsphere-install install --adopt -f imported.yaml"

	oldRole := denied(driver.RoleController, driver.Right{Verb: "list", Resource: "pods"})
	runWith := func(flags invocation.Flags) change { return func(s site) { s.Invocation = flags } }
	files := runWith(invocation.Flags{Files: []string{"my site.yaml"}, Context: "prod"})
	withSet := runWith(invocation.Flags{Files: []string{"site.yaml"}, HasOtherSettings: true})
	foreign := fromAnotherInstaller(driver.CSI)

	drivers := func(name string, changes ...change) scenario { return given(name, oldRole, together(changes...)) }
	secrets := func(name string, changes ...change) scenario { return given(name, secretIsOlder, together(changes...)) }

	table{
		"rbac": {
			drivers("ours", files).fails(onController(), "", runInstall+" -f 'my site.yaml' --kube-context prod"),
			drivers("ours, beside another installer's CPI", fromAnotherInstaller(driver.CPI)).
				fails(onController(), "", runInstall),
			drivers("another installer's", foreign, files).fails(onController(), "",
				"vsphere-install import --from-cluster --kube-context prod > imported.yaml",
				adopt+" --kube-context prod"),
			drivers("another installer's, and no file", foreign, noFile).
				fails(onController(), "", "vsphere-install import --from-cluster > imported.yaml", adopt),
			drivers("from Git", fromGit).fails(onController(), "").advising("Render the manifests or the charts again"),
			drivers("under Helm", runWith(invocation.Flags{Plugin: true})).
				fails(onController(), "", "helm vsphere install"),
			drivers("with --set", withSet).
				fails(onController(), "").advising(`"vsphere-install install", with all the flags of this run.`),
			drivers("with no file", noFile).
				fails(onController(), "", runInstall).advising("Install again, in the directory of your vsphere.yaml:"),
		},
		"secret-current": {
			secrets("ours").fails(onCSIConfig(), "", runInstall),
			secrets("from Git", fromGit).fails(onCSIConfig(), "", applySecretsAgain),
			secrets("from Git, with no file", fromGit, noFile).
				fails(onCSIConfig(), "", applySecretsAgain).advising("in the directory of your vsphere.yaml:"),
		},
		"node-initialized": {
			given("doctor needs no file", workerJoinedEarly, noFile).
				fails(onWorker(), "", "vsphere-install doctor --fix"),
		},
	}.run(t)
}
