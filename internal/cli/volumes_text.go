package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

func volumeListText(report *volumes.Report) string {
	if len(report.Volumes) == 0 {
		return "The cluster has no vSphere volumes.\n"
	}

	rows := table(func(w io.Writer) {
		writeRow(w, "PVC", "PV", "SIZE", "DISK", "PATH", "POLICY", "VM", "SNAPSHOTS", "HEALTH", "STATE")

		for _, v := range report.Volumes {
			writeRow(w, v.PVC, v.PV, sizeText(v.Bytes), v.ID, pathCell(v), policyCell(v), vmCell(v), snapshotsCell(v),
				string(v.Health), string(v.State))
		}
	})

	return paragraphs(rows, reasonsText(report.Volumes), datastoresText(report.Datastores))
}

func (a *app) orphansText(report *volumes.Report) string {
	rows := table(func(w io.Writer) {
		if len(report.Volumes) > 0 {
			writeRow(w, orphanHeader()...)
		}

		for _, v := range report.Volumes {
			writeRow(w, orphanCells(v)...)
		}
	})

	restoreHint := ""
	if slices.ContainsFunc(report.Volumes, func(v volumes.Volume) bool { return len(v.Commands) > 0 }) {
		restoreHint = "To bring a disk back:\n  " + a.invocation().Tool("volumes", "--as-pv", "DISK_ID") + "\n"
	}

	return paragraphs(rows, reasonsText(report.Volumes), commandsText(report.Volumes), restoreHint,
		otherClustersText(report.OtherClusters), datastoresText(report.Datastores), orphansSummary(report))
}

func orphanHeader() []string {
	return []string{"STATE", "DISK", "NAME", "SIZE", "AGE", "PATH", "SNAPSHOTS", "PV", "PVC"}
}

func orphanCells(v volumes.Volume) []string {
	return []string{
		string(v.State), v.ID, v.Name, sizeText(v.Bytes), ageCell(v), pathCell(v), snapshotsCell(v), v.PV,
		cmp.Or(v.PVC, v.LastPVC),
	}
}

func otherClustersText(clusters []volumes.OtherCluster) string {
	if len(clusters) == 0 {
		return ""
	}

	rows := table(func(w io.Writer) {
		writeRow(w, "OTHER CLUSTER ID", "DISKS", "SIZE", "SEEN ON A VM")

		for _, c := range clusters {
			writeRow(w, c.ClusterID, strconv.Itoa(c.Disks), sizeText(c.Bytes), strconv.Itoa(c.Attached))
		}
	})

	return rows + "These are not judged, and stay registered when their cluster is gone. " +
		"\"govc volume.ls -l -c CLUSTER_ID\" lists them.\n"
}

func orphansSummary(report *volumes.Report) string {
	counts, sizes := map[volumes.State]int{}, map[volumes.State]int64{}
	for _, v := range report.Volumes {
		counts[v.State]++
		sizes[v.State] += v.Bytes
	}

	var parts []string

	for _, state := range []volumes.State{
		volumes.Orphaned, volumes.Unclaimed, volumes.Recent, volumes.Missing, volumes.Unknown,
	} {
		part := fmt.Sprintf("%d %s", counts[state], state)
		if sizes[state] > 0 {
			part += " (" + sizeText(sizes[state]) + ")"
		}

		parts = append(parts, part)
	}

	summary := "Disks: " + strings.Join(parts, ", ") + "."
	if report.UsedElsewhere > 0 {
		summary += fmt.Sprintf(" Left out: %d without a PV that something else refers to.", report.UsedElsewhere)
	}

	if len(report.Gaps) > 0 {
		summary += " There may be more, since not everything could be read."
	}

	return summary + "\n"
}

func volumeDetailText(report *volumes.Report) string {
	var texts []string

	for _, v := range report.Volumes {
		fields := table(func(w io.Writer) {
			for _, field := range detailsOf(v) {
				if field.value != "" {
					writeRow(w, field.label+":", field.value)
				}
			}
		})

		texts = append(texts, fields, commandsText([]volumes.Volume{v}))
	}

	return paragraphs(texts...)
}

// detail is a line of the text on one volume. It is left out if it has no value.
type detail struct{ label, value string }

func detailsOf(v volumes.Volume) []detail {
	details := []detail{
		{"State", string(v.State)},
		{"Reason", v.Reason},
		{"PVC", v.PVC},
		{"Last PVC", v.LastPVC},
		{"PV", cmp.Or(v.PV, noneCell)},
		{"Phase", v.Phase},
		{"StorageClass", v.StorageClass},
		{"Reclaim policy", v.ReclaimPolicy},
		{"Type", string(v.Type)},
		{"Size", sizeText(v.Bytes)},
		{"Disk", cmp.Or(v.ID, noneCell)},
		{"Name", v.Name},
		{"Age", ageCell(v)},
		{"vCenter", v.VCenter},
		{"Datacenter", v.Datacenter},
		{"Datastore", v.Datastore},
		{"Path", pathCell(v)},
		{"Policy", cmp.Or(policyCell(v), noneCell)},
		{"Compliance", v.Compliance},
		{"Health", string(v.Health)},
		{"Cluster IDs", strings.Join(v.ClusterIDs, ", ")},
		{"VM", cmp.Or(vmCell(v), noneCell)},
		{"Nodes", strings.Join(v.Nodes, ", ")},
		{"Snapshots", snapshotsCell(v)},
	}

	for _, snapshot := range v.Snapshots {
		owner := "no VolumeSnapshot"
		if snapshot.VolumeSnapshot != "" {
			owner = "VolumeSnapshot " + snapshot.VolumeSnapshot
		}

		text := snapshot.ID + " (" + owner + ") " + snapshot.Description
		details = append(details, detail{"Snapshot", strings.TrimSpace(text)})
	}

	return details
}

// reasonsText has one line for all volumes that have the same state and reason.
func reasonsText(all []volumes.Volume) string {
	type group struct {
		state  volumes.State
		reason string
	}

	var order []group

	names := map[group][]string{}

	for _, v := range all {
		if v.Reason == "" {
			continue
		}

		g := group{state: v.State, reason: v.Reason}
		if names[g] == nil {
			order = append(order, g)
		}

		names[g] = append(names[g], cmp.Or(v.PV, v.ID))
	}

	var text strings.Builder
	for _, g := range order {
		line := fmt.Sprintf("%s (%s): %s.", problem.FirstFew(names[g]), g.state, g.reason)
		fmt.Fprintln(&text, oneLine(line))
	}

	return text.String()
}

// orphanCaution stands above the commands that delete.
const orphanCaution = "vCenter cannot show whether a disk's PV had the policy Retain, or when it was deleted.\n" +
	"Nor can it show an idle cluster that has the same ID as this one.\n"

// commandsText has a paragraph for each state and vCenter. The volumes come sorted by state.
func commandsText(all []volumes.Volume) string {
	var titles []string

	commands := map[string][]string{}

	for _, v := range all {
		if len(v.Commands) == 0 {
			continue
		}

		purpose := "To look at what is unclaimed"
		if v.State == volumes.Orphaned {
			purpose = orphanCaution + "To delete what is orphaned, with its data"
		}

		title := fmt.Sprintf("%s, with govc logged in to %s:", purpose, v.VCenter)
		if commands[title] == nil {
			titles = append(titles, title)
		}

		commands[title] = append(commands[title], v.Commands...)
	}

	var texts []string
	for _, title := range titles {
		texts = append(texts, title+"\n  "+strings.Join(commands[title], "\n  ")+"\n")
	}

	return redact.Printable(paragraphs(texts...))
}

func datastoresText(datastores []volumes.Datastore) string {
	if len(datastores) == 0 {
		return ""
	}

	return table(func(w io.Writer) {
		writeRow(w, "DATASTORE", "DATACENTER", "VCENTER", "CAPACITY", "FREE",
			"VOLUMES", "PROVISIONED", "SHARE", "STATE")

		for _, d := range datastores {
			capacity, free, share, state := unseenCell, unseenCell, unseenCell, "inaccessible"

			if d.Accessible {
				capacity, free = sizeText(*d.CapacityBytes), sizeText(*d.FreeBytes)
				share = percentText(d.ProvisionedBytes, *d.CapacityBytes)
				state = cmp.Or(d.MaintenanceMode, "accessible")
			}

			writeRow(w, d.Name, d.Datacenter, d.VCenter, capacity, free, strconv.Itoa(d.Volumes),
				sizeText(d.ProvisionedBytes), share, state)
		}
	})
}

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
