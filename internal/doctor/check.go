// Package doctor names root causes. Each check is a pure function of evidence, so saved evidence gives the same
// findings, and a check is tested without a cluster.
//
// A check passes only if it has judged something. One that lacks what it needs is unknown, and one that has all it
// needs but nothing to judge does not apply.
package doctor

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Check looks for one root cause.
type Check struct {
	// ID is stable: scripts and --skip-checks use it.
	ID string
	// Title says what holds if the check passes, and Idle why it has nothing to judge if it does not apply.
	Title, Idle string
	// Cause is for the manual, and for a finding that only a log line proves.
	Cause string
	// Fix is for the manual, and for each finding that has no better one.
	Fix Remedy
	// Errors are pieces of the messages that users see when this is the cause.
	Errors []string
	Stage  Stage

	// needs is the driver without which the check does not apply, if any.
	needs driver.Name
	// provenByLog lets one of Errors in the log of a failing pod stand in for evidence that could not be had.
	provenByLog bool
	// findsSymptoms marks a check whose findings are only consequences if another finding explains them.
	findsSymptoms bool
	// quotesItself marks a check that matches Errors with its findings by itself.
	quotesItself bool

	run func(*view, *recorder)
}

// Stage says when a check runs, besides in "doctor".
type Stage int

// The stages.
const (
	// AfterInstall checks look at a running driver, or at what an install would fix.
	AfterInstall Stage = iota
	// Advises means that install runs the check, and goes on after a failure.
	Advises
	// Blocks means that install runs the check, and stops on a failure.
	Blocks
)

// The checks that install treats specially.
const (
	LoginCheck      = "login"
	ProviderIDCheck = "provider-id"
	ClusterIDCheck  = "cluster-id-unique"
	PlacementCheck  = "placement"
)

// Checks lists every check, causes before their consequences.
func Checks() []Check {
	return []Check{
		// The configs.
		settingsCheck(), configPresentCheck(), configSyntaxCheck(), usernameCheck(), cpiSecretCheck(),
		clusterIDCheck(), agreementCheck(), secretCurrentCheck(), proxyCheck(),
		configValuesCheck(), netPermissionsCheck(),

		// vCenter.
		certificateCheck(), loginCheck(), vsphereVersionCheck(), datacentersCheck(), vmReadableCheck(),
		privilegesCheck(), topologyTagsCheck(), extendedMasterSecretCheck(),

		// The nodes.
		providerIDCheck(), cloudControllerCheck(), nodeVMCheck(), guestInfoCheck(), nodeNameCheck(),
		nodeAddressCheck(), nodeInitializedCheck(),

		// Their VMs and hosts.
		diskUUIDCheck(), vmHardwareCheck(), esxiVersionCheck(), changeTrackingCheck(), vmSnapshotsCheck(),
		diskSlotsCheck(),

		// The storage.
		clusterIDUniqueCheck(), sharedDatastoreCheck(), classDatastoreCheck(), classPolicyCheck(), fileServiceCheck(),
		classParametersCheck(), pvcClassCheck(), webhookCheck(),

		// In-tree volumes.
		inTreeCheck(), inTreePVsCheck(), inTreeClassesCheck(),

		// The workloads.
		singleInstallCheck(), partsCheck(), podSecurityCheck(), placementCheck(), authenticationReaderCheck(),
		rbacCheck(), imagesCheck(), versionsCheck(),
		kubernetesVersionCheck(),
		kubeletDirCheck(), resizerCheck(), topologyFlagsCheck(), snapshotsCheck(),

		// Topology.
		topologyChangeCheck(), topologyKeysCheck(), zoneLabelsCheck(),

		// The volumes.
		datastoreSpaceCheck(), diskCheck(),
		expansionCheck(), filesystemResizeCheck(), attachmentsCheck(), fsGroupCheck(),

		// The logs, and the symptoms.
		podNetworkCheck(), driverLogsCheck(),
		podsCheck(), nodeWaitingCheck(), registrationCheck(),

		// What fails in a volume's life.
		pendingPVCCheck(), attachCheck(), mountCheck(), snapshotCheck(), detachCheck(), deleteCheck(),
	}
}

// IDs lists the IDs of all checks.
func IDs() []string {
	var ids []string
	for _, check := range Checks() {
		ids = append(ids, check.ID)
	}

	return ids
}

// AllIDs adds the checks of an upgrade and of a fleet to IDs.
func AllIDs() []string {
	return append(IDs(), upgradeDriverID, upgradeSyncerID, upgradeHostsID, upgradeInTreeID, upgradeHealthID,
		fleetClusterIDCheck, FleetDisksCheck)
}

// ValidateIDs refuses an ID that names no check.
func ValidateIDs(ids []string) error {
	for _, id := range ids {
		unknown := problem.New("there is no check %q", id)

		switch near := schema.Nearest(id, AllIDs()); near {
		case "":
			return unknown.WithFix("the checks are %s", strings.Join(AllIDs(), ", "))
		case id:
		default:
			return unknown.WithFix("did you mean %q?", near)
		}
	}

	return nil
}
