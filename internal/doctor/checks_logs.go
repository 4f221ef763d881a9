package doctor

import (
	"regexp"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

const noLog = "no driver has a log yet"

// workloadLog is a log that could be read, and whose it is.
type workloadLog struct {
	evidence.Log

	workload *evidence.Workload
}

// logs returns those that could be read, and records what is missing.
func (v *view) logs(r *recorder) []workloadLog {
	var all []workloadLog

	for _, w := range v.liveWorkloads(r) {
		seesLogs(r, w)

		for _, log := range w.Running.Logs.Value {
			if log.Lines.Seen {
				all = append(all, workloadLog{Log: log, workload: w})
			}
		}
	}

	return all
}

// seesLogs reports whether all logs of a live workload could be read, and records why not.
func seesLogs(r *recorder, w *evidence.Workload) bool {
	seesAll := r.sees(w.Running.Pods.Gap(), w.Running.Logs.Gap())

	for _, log := range w.Running.Logs.Value {
		seesAll = r.sees(log.Lines.Gap()) && seesAll
	}

	return seesAll
}

// failedContact returns the line in which a CPI says that its last attempt to reach vCenter failed, or "".
func (l workloadLog) failedContact() string {
	contact, line := driver.ContactIn(l.Lines.Value)
	if l.workload.Role != driver.RoleCPI || contact != driver.ContactFailed {
		return ""
	}

	return line
}

// statusOfFailedContact is only a warning where the CPI may have recovered without saying so.
func (v *view) statusOfFailedContact(cpi *evidence.Workload) Status {
	return failIf(v.hasWaitingNode() || driver.LogsSuccess(&cpi.Workload))
}

func networkErrors() []string {
	return []string{"dial tcp: lookup", "i/o timeout", "connect: no route to host", "connect: connection refused"}
}

func podNetworkCheck() Check {
	return Check{
		ID:     "pod-network",
		Title:  "no log shows that the drivers' pods cannot reach vCenter",
		Idle:   noLog,
		Errors: networkErrors(),
		Cause: "The pods resolve names with the node's resolver, and a firewall or a proxy may block them " +
			"although this machine gets through.",
		Fix: remedy("Set proxy, or dnsPolicy or hostAliases under cpi and csi.controller, and install again:",
			install()),
		provenByLog: true,
		run:         checkPodNetwork,
	}
}

func checkPodNetwork(v *view, r *recorder) {
	for _, log := range v.logs(r) {
		w := log.workload

		d := v.Driver(w.Role.Driver())
		if d == nil || !r.sees(d.Mounted.Gap(), d.Settings.Gap()) {
			continue
		}

		r.judged()

		// A pod that is ready has got past its earlier errors. Only the CPI is ready without vCenter.
		lines, status := log.Lines.Value, Fail
		if log.PodReady {
			lines, status = []string{log.failedContact()}, v.statusOfFailedContact(w)
		}

		for _, vc := range slices.Concat(d.MountedSettings().VCenters, d.Settings.Value.VCenters) {
			isUnreached := func(line string) bool { return hasAny(line, networkErrors()) && namesHost(line, vc.Server) }

			if slices.ContainsFunc(lines, isUnreached) {
				r.add(status, workloadSubject(w), "its pods cannot reach %s", vc.Server).stopping(d.Name)
			}
		}
	}
}

// namesHost reports whether a line has a host's whole name or address, so that 10.0.0.10 is not taken for 10.0.0.1.
func namesHost(line, host string) bool {
	if host == "" {
		return false
	}

	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(host) + `($|[^\w-])`).MatchString(line)
}

// lingeringFault leaves the pods ready.
type lingeringFault struct {
	// errors are pieces of the lines that show it.
	errors []string
	// call, if set, must match the line as well. A healthy driver logs the same errors for other calls.
	call *regexp.Regexp
	// lasts is true if the fault ends only with a restart, so that an old line shows it too.
	lasts bool
	// isInVCenter is true if a query of our own that works shows that the fault has ended.
	isInVCenter bool
	message     string
	fix         func(*evidence.Workload) Remedy
}

func (f lingeringFault) showsIn(line string) bool {
	if f.call != nil && !f.call.MatchString(line) {
		return false
	}

	return hasAny(line, f.errors)
}

// stillShowsIn reports whether a log has the fault, with no call after it that has worked.
func (f lingeringFault) stillShowsIn(log evidence.Log) bool {
	lines := log.Recent()
	if f.lasts {
		lines = log.Lines.Value
	}

	for _, line := range slices.Backward(lines) {
		switch {
		case f.showsIn(line):
			return true
		case successfulVolumeCall.MatchString(line):
			return false
		}
	}

	return false
}

var (
	failedVolumeCall     = regexp.MustCompile(`CNS \w+ failed`)
	successfulVolumeCall = regexp.MustCompile(
		`(Volume|Snapshot) (metadata )?\w+ed successfully|QueryVolume\w* successfully|successfully created listview`)
)

func lingeringFaults() []lingeringFault {
	restartIt := func(w *evidence.Workload) Remedy { return remedy("Restart it:", restart(w)) }
	startService := func(*evidence.Workload) Remedy {
		return remedy("Start the service vmware-vsan-health on the vCenter appliance, with service-control or in its " +
			"management interface.")
	}

	return []lingeringFault{{
		errors:  []string{`/vsanHealth": 503`},
		message: "vCenter's vSAN health service is down, and the driver needs it even without vSAN",
		fix:     startService,

		isInVCenter: true,
	}, {
		errors:  []string{"listview not ready"},
		message: "its vCenter session has expired, and it has not recovered",
		fix:     restartIt,
	}, {
		// The first is how vCenter says it, and the second how govmomi's simulator does.
		errors:  []string{"ServerFaultCode: The session is not authenticated", "ServerFaultCode: NotAuthenticated"},
		call:    failedVolumeCall,
		lasts:   true,
		message: "it still uses a vCenter session that has ended, so it makes no volumes until it restarts",
		fix:     restartIt,
	}}
}

func driverLogsCheck() Check {
	var errors []string
	for _, fault := range lingeringFaults() {
		errors = append(errors, fault.errors...)
	}

	return Check{
		ID:     "driver-logs",
		Title:  "the drivers' logs show no other known fault",
		Idle:   noLog,
		Errors: errors,
		Cause: "The CSI driver keeps a vCenter session that has ended, as it does after a new password if one login " +
			"has failed. Or vCenter's vSAN health service is down; the driver needs that even without vSAN.",
		Fix: remedy("Restart the CSI controller, or start the service in vCenter."),
		run: checkLogs,
	}
}

func checkLogs(v *view, r *recorder) {
	logins := v.LoginsOf(driver.CSI)
	isUnanswered := func(login *evidence.Login) bool { return !login.Disks.Seen }
	vcenterAnswers := len(logins) > 0 && !slices.ContainsFunc(logins, isUnanswered)

	for _, log := range v.logs(r) {
		r.judged()

		w := log.workload

		for _, fault := range lingeringFaults() {
			hasEnded := fault.isInVCenter && vcenterAnswers
			if !hasEnded && fault.stillShowsIn(log.Log) {
				r.fail(workloadSubject(w), "%s", fault.message).stopping(w.Role.Driver()).use(fault.fix(w))
			}
		}

		// This machine may reach and trust vCenter where the pods do not, so the other checks can all pass.
		failure := log.failedContact()
		if failure != "" && !hasAny(failure, networkErrors()) {
			r.add(v.statusOfFailedContact(w), workloadSubject(w), "its last attempt to connect to vCenter failed").
				stopping(driver.CPI).
				advise("Its log has the whole error:").
				run(kubectlRead("-n", w.Namespace, "logs", log.Pod)).
				addSymptom(shorten(sourceOf(log.Log) + failure))
		}
	}
}
