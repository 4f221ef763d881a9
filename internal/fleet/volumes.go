package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

// Volumes is the output of "volumes" on a fleet.
type Volumes struct {
	Report[volumes.Report]

	// Unregistered has the disks that CNS has under no cluster, and that no member refers to. It is nil unless orphans
	// were asked for.
	Unregistered *volumes.Report `json:"unregistered,omitempty"`
}

// Volumes lists every cluster's volumes or, with orphans, the disks that nothing uses. It judges none before it has
// read all, since one cluster may refer to a disk of another.
func (f Fleet) Volumes(ctx context.Context, orphans bool, minAge time.Duration) (Volumes, error) {
	members, others, err := f.openChosen(needs{passwords: true})
	if err != nil {
		return Volumes{}, err
	}

	v := f.visitor(ctx, members)
	defer v.Close()

	v.countLiveLogins()

	surveyed := visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*evidence.Survey, error) {
		reader := &ops.VolumeReader{Installer: in, Config: m.config, Getenv: f.Getenv}

		return reader.Survey(ctx, collect.Scope{Orphans: orphans, OnlyRegistered: true})
	})

	claims := claimsOf(surveyed.Clusters, others, func(s *evidence.Survey) *evidence.Claim { return &s.Claim })
	seen := v.Fleet(claims)
	surveys, pvs := introduce(surveyed.Clusters, seen)

	var result Volumes

	for _, o := range surveyed.Clusters {
		judged := Outcome[volumes.Report]{Member: o.Member}

		switch {
		case o.Err != nil || o.Value == nil:
		case orphans:
			judged.Value = volumes.Orphans(o.Value, minAge)
		default:
			judged.Value = volumes.List(o.Value)
		}

		result.Clusters = append(result.Clusters, judged)
	}

	result.Checks = f.checkAcross(ctx, v, seen, nil)

	if orphans {
		vcenters := v.SurveyUnregistered(ctx, seen, func(id string) bool { return pvs[id] != "" })
		result.Unregistered = volumes.Unregistered(vcenters, surveys, minAge)
	}

	return result, context.Cause(ctx)
}

// introduce tells each survey what the other clusters have. It returns the surveys, and the cluster of each PV's disk.
func introduce(outcomes []Outcome[evidence.Survey], seen *evidence.Fleet) ([]*evidence.Survey, map[string]string) {
	var surveys []*evidence.Survey

	pvs, sharedIDs := map[string]string{}, seen.SharedIDs()

	for _, o := range outcomes {
		if o.Value == nil {
			continue
		}

		o.Value.PVsInFleet, o.Value.Twin = pvs, twinOf(o.Name, sharedIDs)
		surveys = append(surveys, o.Value)

		for _, pv := range o.Value.PVs {
			if !pv.OfOtherDriver {
				pvs[pv.DiskID] = o.Name
			}
		}
	}

	return surveys, pvs
}

// twinOf names a cluster that has the same cluster ID as another, or returns "".
func twinOf(name string, sharedIDs []evidence.SharedID) string {
	for _, shared := range sharedIDs {
		if i := slices.Index(shared.Clusters, name); i >= 0 {
			return shared.Clusters[(i+1)%len(shared.Clusters)]
		}
	}

	return ""
}
