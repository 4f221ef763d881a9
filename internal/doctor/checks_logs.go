package doctor

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

func logChecks() []Check {
	return []Check{{
		ID: "pod-network", Title: "the drivers' pods reach vCenter", byLog: true, run: checkPodNetwork,
		Errors: networkErrors(),
		Cause:  "The pods resolve names with the node's resolver, and a firewall or a proxy may be in their way, though not in yours.",
		Fix:    "Set proxy, or dnsPolicy or hostAliases under cpi and csi.controller, and run: vsphere-install install",
	}, {
		ID: "driver-logs", Title: "the drivers' logs show no other known fault", run: checkLogs,
		Errors: lingeringErrors(),
		Cause: "The CSI driver keeps a vCenter session that has ended, as it does after a new password if one login has failed. " +
			"Or vCenter's vSAN health service is down; the driver needs that even without vSAN.",
		Fix: "Restart the CSI controller, or start the service in vCenter.",
	}}
}

// eachLog visits the logs that could be read.
func (e *Evidence) eachLog(r *report, visit func(*driver.Workload, Log)) {
	if !r.sees(e.unseen(kube.PartWorkloads)) {
		return
	}
	for _, w := range e.live() {
		r.sees(e.Running[w].Pods.Err)
		for _, log := range e.Running[w].Logs {
			if r.sees(log.Lines.Err) {
				visit(w, log)
			}
		}
	}
}

// lastWith returns the last line that has one of the fragments.
func lastWith(lines, fragments []string) (string, bool) {
	for _, line := range slices.Backward(lines) {
		if hasAny(line, fragments) {
			return line, true
		}
	}
	return "", false
}

func hasAny(line string, fragments []string) bool {
	// The drivers log JSON, which escapes the quotes in a message.
	plain := strings.ReplaceAll(line, `\"`, `"`)
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(plain, fragment) })
}

func networkErrors() []string {
	return []string{"dial tcp: lookup", "i/o timeout", "connect: no route to host", "connect: connection refused"}
}

func checkPodNetwork(e *Evidence, r *report) {
	e.eachLog(r, func(w *driver.Workload, log Log) {
		lines, status := log.Lines.Value, Fail
		if log.Healthy {
			lines, status = e.failedContact(w, log)
		}

		for _, vc := range e.Drivers[w.Role.Driver()].conf().VCenters {
			unreached := func(line string) bool { return strings.Contains(line, vc.Server) && hasAny(line, networkErrors()) }
			if slices.ContainsFunc(lines, unreached) {
				r.add(status, w.String(), "its pods cannot reach %s", vc.Server).stopping(w.Role.Driver())
			}
		}
	})
}

// failedContact returns the line in which a ready CPI says that its last attempt to reach vCenter failed, if it does.
// That is only a warning where the CPI may have recovered without saying so.
func (e *Evidence) failedContact(w *driver.Workload, log Log) (lines []string, status Status) {
	contact, line := driver.ContactIn(log.Lines.Value)
	if w.Role != driver.RoleCPI || contact != driver.ContactFailed {
		return nil, Pass
	}

	nodesWait := slices.ContainsFunc(e.Cluster.Nodes, func(n corev1.Node) bool { return kubeapi.IsUninitialized(&n) })
	return []string{line}, failIf(nodesWait || driver.LogsSuccess(w))
}

// lingeringFault leaves the pods ready.
type lingeringFault struct {
	// errors are pieces of the lines that show it.
	errors []string
	// call, if set, must match the line as well. A healthy driver logs the same errors for other calls.
	call         *regexp.Regexp
	message, fix string
}

func (f lingeringFault) showsIn(line string) bool {
	if f.call != nil && !f.call.MatchString(line) {
		return false
	}

	return hasAny(line, f.errors)
}

var failedVolumeCall = regexp.MustCompile(`CNS \w+ failed`)

func lingeringFaults() []lingeringFault {
	const restart = "kubectl -n NAMESPACE rollout restart deployment vsphere-csi-controller"
	return []lingeringFault{{
		errors:  []string{`/vsanHealth": 503`},
		message: "vCenter's vSAN health service is down, and the driver needs it even without vSAN",
		fix:     "On the vCenter appliance: service-control --start vmware-vsan-health",
	}, {
		errors:  []string{"listview not ready"},
		message: "its vCenter session has expired, and it has not recovered",
		fix:     restart,
	}, {
		// The first is how vCenter says it, and the second how govmomi's simulator does.
		errors:  []string{"ServerFaultCode: The session is not authenticated", "ServerFaultCode: NotAuthenticated"},
		call:    failedVolumeCall,
		message: "it still uses a vCenter session that has ended, so it makes no volumes until it restarts",
		fix:     restart,
	}}
}

func lingeringErrors() (all []string) {
	for _, fault := range lingeringFaults() {
		all = append(all, fault.errors...)
	}
	return all
}

func checkLogs(e *Evidence, r *report) {
	const recent = 20
	e.eachLog(r, func(w *driver.Workload, log Log) {
		lines := log.Lines.Value[max(len(log.Lines.Value)-recent, 0):]
		for _, fault := range lingeringFaults() {
			if slices.ContainsFunc(lines, fault.showsIn) {
				r.fail(w.String(), "%s", fault.message).stopping(w.Role.Driver()).
					fix("%s", strings.ReplaceAll(fault.fix, "NAMESPACE", w.Namespace))
			}
		}

		// This machine may reach and trust vCenter where the pods do not, so the other checks can all pass.
		if failure, status := e.failedContact(w, log); len(failure) > 0 && !hasAny(failure[0], networkErrors()) {
			r.add(status, w.String(), "its last attempt to connect to vCenter failed").stopping(driver.CPI).
				fix("Fix any findings above this one first. For the whole error:\nkubectl -n %s logs %s", w.Namespace, log.Pod).
				addSymptom(e.quoteLog(log, failure[0]))
		}
	})
}
