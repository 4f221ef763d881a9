package ops

import (
	"context"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/verify"
)

// Verify proves that the live CSI driver's storage works, whoever has installed it.
func (in *Installer) Verify(
	ctx context.Context, options verify.Options, observer verify.Observer,
) (*verify.Report, error) {
	in.UI.Working("Reading vCenter and the cluster")

	cluster, err := in.Systems.InspectAll(ctx, nil)
	if err != nil {
		return nil, err
	}

	if err := verify.RequireDriver(&cluster.Cluster); err != nil {
		return nil, err
	}

	e, err := in.Systems.Evidence(ctx, cluster, in.liveRequest())
	if err != nil {
		return nil, err
	}

	site, err := verify.ReadSite(ctx, cluster, e)
	if err != nil {
		return nil, err
	}

	options.Timeout = in.Timeout

	plan, err := verify.NewPlan(site, options)
	if err != nil {
		return nil, err
	}

	verifier := in.verifier(cluster, observer)
	defer verifier.Disks.Close(ctx)

	return verifier.Run(ctx, plan)
}

// CleanUpAfterVerify removes what earlier runs of Verify have left or kept.
func (in *Installer) CleanUpAfterVerify(ctx context.Context, observer verify.Observer) (*verify.Report, error) {
	in.UI.Working("Reading the cluster")

	cluster, err := in.Systems.InspectAll(ctx, nil)
	if err != nil {
		return nil, err
	}

	verifier := in.verifier(cluster, observer)
	defer verifier.Disks.Close(ctx)

	return verifier.Cleanup(ctx, in.Timeout)
}

func (in *Installer) verifier(cluster *collect.Cluster, observer verify.Observer) *verify.Verifier {
	return &verify.Verifier{
		Cluster:  cluster,
		Disks:    in.Systems.DiskFinder(cluster, in.liveRequest()),
		Observer: observer,

		CleanupCommand: in.Systems.Invocation.OnlyCluster().Tool("verify", "--cleanup"),
		Examine: func(ctx context.Context) (*evidence.Evidence, error) {
			return in.examineAgain(ctx, cluster, in.liveRequest())
		},
	}
}
