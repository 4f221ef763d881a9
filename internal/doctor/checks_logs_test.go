package doctor

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

func TestAnEndedSession(t *testing.T) {
	const (
		ended = "ServerFaultCode: The session is not authenticated."
		stuck = "it makes no volumes until it restarts; kubectl -n ns rollout restart"
	)

	for name, c := range map[string]struct{ line, want string }{
		"a volume is refused": {`{"msg":"CNS CreateVolume failed from vCenter \"vc\" with err: ` + ended + `"}`, stuck},
		"by the simulator":    {`CNS AttachVolume failed from vCenter "vc" with err: ServerFaultCode: NotAuthenticated`, stuck},
		"for another reason":  {`CNS CreateVolume failed from vCenter "vc" with err: ServerFaultCode: NoPermission`, ""},
		"it logs in again":    {"failed to logout current session. still clearing idle sessions. err: " + ended, ""},
		"it logs out":         {"Could not logout of VC session. Error: " + ended, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := &driver.Workload{Kind: "Deployment", Role: driver.RoleController}
			w.Namespace = "ns"
			log := Log{Healthy: true, Lines: seen([]string{c.line}, nil)}

			requireFindings(t, findingsOf(checkLogs, &Evidence{
				Cluster: &kube.State{},
				Drivers: map[driver.Name]*Driver{driver.CSI: {Workloads: []*driver.Workload{w}}},
				Running: map[*driver.Workload]*Running{w: {Logs: []Log{log}}},
			}), c.want)
		})
	}
}
