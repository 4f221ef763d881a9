package doctor

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestSyncerChecks(t *testing.T) { syncerTable().run(t) }

func syncerTable() table {
	const (
		refusal    = "tls: FIPS 140-3 requires the use of Extended Master Secret"
		refuses    = "its syncer refuses vCenter's TLS, which lacks Extended Master Secret"
		notOffered = "127.0.0.1 does not offer Extended Master Secret"
	)

	says := func(lines ...string) change {
		return func(s site) { s.workload(driver.RoleController).Running.Logs.Value[1].Lines.Value = lines }
	}
	vcenter7 := together(vsphere("7.0U3"), func(s site) { s.login().About.Value.ExtendedMasterSecret = new(false) })

	return table{"extended-master-secret": {
		given("a healthy site").passes(),
		given("a refusal", vcenter7, says(refusal)).fails(onController(), refuses, runInstall).showing(refusal),
		given("a refusal behind a proxy", says(refusal)).fails(onController(), refuses, restartController),
		given("a refusal by another installer's driver", vcenter7, says(refusal), fromAnotherInstaller(driver.CSI)).
			fails(onController(), refuses).advising("with the tool that installed them"),
		given("a refusal by a driver from Git", vcenter7, says(refusal), fromGit).
			fails(onController(), refuses).advising("Set csi.version to 3.6.0"),
		given("a login after a refusal", vcenter7, says(refusal, "New session ID for 'k8s'")).passes(),
		given("a planned syncer", vcenter7, notInstalled).warns(onController(), notOffered, runInstall),
		given("an older syncer", vcenter7, driverVersion(driver.CSI, "3.6.0"), notInstalled).passes(),
		given("no logs seen", podsUnseen(driver.RoleController)).isBlind(),
		given("no controller", noWorkload(driver.RoleController)).isIdle(),
	}}
}
