package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

func pathCell(v volumes.Volume) string {
	if v.Path == "" && v.Datastore != "" {
		return "[" + v.Datastore + "] " + unseenCell
	}

	return cmp.Or(v.Path, unseenCell)
}

func policyCell(v volumes.Volume) string { return unlessUnseen(v, volumes.PolicyField, v.Policy) }

// vmCell falls back on what Kubernetes says, and marks that as a guess.
func vmCell(v volumes.Volume) string {
	if slices.Contains(v.Unseen, volumes.VMField) {
		return strings.Join(v.Nodes, ",") + unseenCell
	}

	return v.VM
}

// snapshotsCell marks the count of the cluster's objects as a guess, if that is all there is.
func snapshotsCell(v volumes.Volume) string {
	count := strconv.Itoa(len(v.Snapshots))

	if len(v.Snapshots) > 0 && slices.Contains(v.Unseen, volumes.SnapshotsField) {
		return count + unseenCell
	}

	return unlessUnseen(v, volumes.SnapshotsField, count)
}

func unlessUnseen(v volumes.Volume, field volumes.Field, value string) string {
	if slices.Contains(v.Unseen, field) {
		return unseenCell
	}

	return value
}

func ageCell(v volumes.Volume) string {
	if v.AgeSeconds == nil {
		return unseenCell
	}

	return duration.HumanDuration(time.Duration(*v.AgeSeconds) * time.Second)
}

// sizeText writes a size in Kubernetes' units, with at most one decimal.
func sizeText(bytes int64) string {
	const step = 1024

	size, units := float64(bytes), []string{"", "Ki", "Mi", "Gi", "Ti", "Pi"}
	for size >= step && len(units) > 1 {
		size, units = size/step, units[1:]
	}

	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + units[0]
}

func percentText(part, whole int64) string {
	if whole == 0 {
		return unseenCell
	}

	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
