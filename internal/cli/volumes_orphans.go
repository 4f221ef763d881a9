package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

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
