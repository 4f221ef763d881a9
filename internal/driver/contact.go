package driver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Contact is what the CPI's log says of its last attempt to reach vCenter. Its pods are ready either way.
type Contact int

// The outcomes, of which a later one outweighs an earlier one among several pods.
const (
	// ContactUnseen is also the outcome for a pod that does not lead, and below log level 2.
	ContactUnseen Contact = iota
	ContactMade
	ContactFailed
)

// LogsSuccess reports whether a CPI's log level is high enough to show that it has reached vCenter.
func LogsSuccess(cpi *Workload) bool {
	level, _ := strconv.Atoi(kubeapi.Flag(cpi.Main, "v")) // without the flag it is 0
	return level >= 2
}

// ContactIn reads the log of a CPI. After a failure, it also returns the line that tells why.
func ContactIn(log []string) (Contact, string) {
	for _, line := range slices.Backward(log) {
		switch {
		case strings.Contains(line, "Cannot connect to vCenter"): // for any failure but a rejected password
			return ContactFailed, line
		case strings.Contains(line, "] Found node "), strings.Contains(line, "] Did not find node "):
			return ContactMade, ""
		}
	}

	return ContactUnseen, ""
}
