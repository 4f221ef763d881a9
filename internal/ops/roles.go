package ops

import (
	"context"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/roles"
)

// RolesRequest says what "roles" may contact, and what the cluster is to have.
type RolesRequest struct {
	roles.Options

	// Offline contacts nothing. NoCluster contacts only vCenter.
	Offline, NoCluster bool
}

// Roles works out what the drivers' accounts need in vCenter. What it cannot see becomes a variable of the plan. cfg is
// nil if there is no vsphere.yaml, and the request must then allow reading the cluster.
func (in *Installer) Roles(
	ctx context.Context, cfg *config.Config, getenv func(string) string, request RolesRequest,
) (roles.Plan, error) {
	e, err := in.evidenceForRoles(ctx, cfg, getenv, request)
	if err != nil {
		return roles.Plan{}, err
	}

	return roles.New(cfg, e, request.Options)
}

func (in *Installer) evidenceForRoles(
	ctx context.Context, cfg *config.Config, getenv func(string) string, request RolesRequest,
) (*evidence.Evidence, error) {
	if why := whyOffline(cfg, getenv, request); why != nil {
		return in.Systems.OfflineEvidence(ctx, requestFor(cfg, facts.Facts{}, why, getenv), why)
	}

	in.UI.Working("Reading vCenter")

	cluster, asked, err := in.clusterForRoles(ctx, cfg, getenv, request)
	if err != nil {
		return nil, err
	}

	asked.AllPermissions = true

	return in.Systems.Evidence(ctx, cluster, asked)
}

func (in *Installer) clusterForRoles(
	ctx context.Context, cfg *config.Config, getenv func(string) string, request RolesRequest,
) (*collect.Cluster, collect.Request, error) {
	if !request.NoCluster {
		return in.inspectLeniently(ctx, cfg, getenv)
	}

	why := evidence.NewGap(evidence.NotCollected, "--no-cluster was given, so no node is known")

	return &collect.Cluster{Cluster: evidence.Unreachable(why)}, requestFor(cfg, facts.Facts{}, why, getenv), nil
}

// whyOffline returns why nothing is to be contacted, or nil. Without a login, the nodes alone would tell nothing.
func whyOffline(cfg *config.Config, getenv func(string) string, request RolesRequest) *evidence.Gap {
	if request.Offline {
		return evidence.NewGap(evidence.NotCollected, "--offline was given")
	}

	if cfg == nil {
		return nil
	}

	_, err := cfg.ReadPasswords(getenv)
	if err != nil {
		return evidence.NewGap(evidence.NoAccess, "there is no password to log in with (%s)",
			evidence.GapOf(evidence.NoAccess, err).Cause)
	}

	return nil
}
