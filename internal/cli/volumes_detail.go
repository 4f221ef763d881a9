package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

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
