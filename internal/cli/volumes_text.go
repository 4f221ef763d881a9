package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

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
