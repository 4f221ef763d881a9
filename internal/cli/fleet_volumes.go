package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

func (l *volumeLister) listFleet(ctx context.Context) error {
	f, err := l.fleet()
	if err != nil {
		return err
	}

	result, err := f.Volumes(ctx, l.orphans, l.minAge)
	if err != nil {
		return err
	}

	all, across := mergeVolumes(result), doctor.Report{Checks: result.Checks}

	for _, line := range all.gaps.lines() {
		l.ui.Warn("%s", line)
	}

	if l.flags.output == formatCSV {
		l.ui.Findings(across)
		err = l.print(all.csv())
	} else {
		err = l.output(result, paragraphs(l.fleetText(result, all), findingsText{palette: l.palette()}.of(across)))
	}

	// Disks under a cluster ID that the fleet lacks may be those of another team, so they count only in a search.
	hasFound := all.HasFindings() || across.Has("", doctor.Fail)
	hasFoundUnclaimed := l.orphans && across.Has("", doctor.Warn)

	return cmp.Or(
		err,
		failuresBesideTable(l.app, result.Report),
		foundIf(hasFound || hasFoundUnclaimed),
		refuseIncomplete(all.IsComplete() && !across.Has("", doctor.Unknown)),
	)
}

// fleetVolumes is one report on the volumes of all clusters.
type fleetVolumes struct {
	volumes.Report

	// clusters has the name of each volume's cluster. That is empty for a disk that is registered under none.
	clusters []string
	gaps     *shared
}

func mergeVolumes(result fleet.Volumes) *fleetVolumes {
	all := &fleetVolumes{gaps: sharedIn(result.Report)}

	for _, o := range result.Clusters {
		all.add(o.Name, o.Value)
	}

	all.add("", result.Unregistered)

	return all
}

func (all *fleetVolumes) add(cluster string, report *volumes.Report) {
	if report == nil {
		return
	}

	all.Volumes, all.Gaps = append(all.Volumes, report.Volumes...), append(all.Gaps, report.Gaps...)
	all.UsedElsewhere += report.UsedElsewhere
	all.clusters = append(all.clusters, slices.Repeat([]string{cluster}, len(report.Volumes))...)

	for _, gap := range report.Gaps {
		all.gaps.add(cmp.Or(cluster, "the disks of no cluster"), gapText(gap))
	}
}

// csv has the cluster in front of the columns for one.
func (all *fleetVolumes) csv() string {
	rows := [][]string{slices.Concat([]string{"cluster"}, csvHeader())}
	for i, v := range all.Volumes {
		rows = append(rows, slices.Concat([]string{textCell(all.clusters[i])}, csvRow(v)))
	}

	return csvText(rows)
}

func (l *volumeLister) fleetText(result fleet.Volumes, all *fleetVolumes) string {
	clusters := fleetTable(result.Report, []string{"CLUSTER ID", "VOLUMES", "SIZE", "STATES"}, volumeCountCells)

	named := slices.Clone(all.Volumes)
	for i, v := range named {
		named[i].PV = path.Join(all.clusters[i], cmp.Or(v.PV, v.ID))
	}

	if !l.orphans {
		return paragraphs(clusters, reasonsText(named))
	}

	disks := table(func(w io.Writer) {
		if len(all.Volumes) > 0 {
			writeRow(w, slices.Concat([]string{"CLUSTER"}, orphanHeader())...)
		}

		for i, v := range all.Volumes {
			writeRow(w, slices.Concat([]string{all.clusters[i]}, orphanCells(v))...)
		}
	})

	return paragraphs(clusters, disks, reasonsText(named), commandsText(all.Volumes), orphansSummary(&all.Report))
}

func volumeCountCells(report *volumes.Report) []string {
	var (
		bytes  int64
		states []string
	)

	counts := map[volumes.State]int{}

	for _, v := range report.Volumes {
		bytes += v.Bytes
		counts[v.State]++
	}

	for _, state := range slices.Sorted(maps.Keys(counts)) {
		states = append(states, fmt.Sprintf("%d %s", counts[state], state))
	}

	return []string{report.ClusterID, strconv.Itoa(len(report.Volumes)), sizeText(bytes), strings.Join(states, ", ")}
}
