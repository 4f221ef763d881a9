package collect

import (
	"context"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/record"
)

// Cluster is a connection and the first look through it. Its objects are whole, and so may hold secrets; the copy that
// goes into the evidence is trimmed.
type Cluster struct {
	evidence.Cluster

	// Client is nil if the cluster has not answered.
	Client *kube.Client
	// Records are the Secrets in which Helm keeps the releases that have our names.
	Records []corev1.Secret
	// Configs has each live driver's config with its passwords, if the file exists.
	Configs map[driver.Name]*driverconf.Conf

	// otherSnapshotControllers are those among the workloads.
	otherSnapshotControllers []evidence.SnapshotController
}

// Inspect reads the cluster as far as it can, and leaves a gap for the rest. configured are the vCenters of the
// command's own settings, if it has any. The only error is that of an interrupt.
func (s *Systems) Inspect(ctx context.Context, configured []config.VCenter) (*Cluster, error) {
	client, err := s.connect()
	if err != nil {
		return &Cluster{Cluster: evidence.Unreachable(evidence.GapOf(evidence.ReadFailed, err))}, nil
	}

	s.announceContext(client)

	if len(configured) > 0 {
		s.announceVCenters(configured)
	}

	c := Look(ctx, client)
	if c.Installed.Seen {
		s.announceVCenters(c.LiveVCenters())
	}

	return c, context.Cause(ctx)
}

// InspectAll is Inspect for a command that needs all of the look.
func (s *Systems) InspectAll(ctx context.Context, configured []config.VCenter) (*Cluster, error) {
	c, err := s.Inspect(ctx, configured)
	if err != nil {
		return nil, err
	}

	if gap := c.Gap(); gap != nil {
		return nil, gap.Err()
	}

	return c, nil
}

// Look reads a cluster through a connection that is already there.
func Look(ctx context.Context, client *kube.Client) *Cluster {
	c := &Cluster{Configs: map[driver.Name]*driverconf.Conf{}}

	c.API = evidence.Read(readAPI(ctx, client))
	if c.API.Seen {
		c.Client = client
		c.readObjects(ctx)
	} else {
		c.Cluster = evidence.Unreachable(c.API.Gap())
	}

	c.Context, c.Server = client.Context, client.Server

	return c
}

func readAPI(ctx context.Context, client *kube.Client) (evidence.API, error) {
	version, err := client.Version(ctx)
	if err != nil {
		return evidence.API{}, err
	}

	served, err := client.GroupVersions(ctx)

	return evidence.API{Version: version, Served: served}, err
}

func (c *Cluster) readObjects(ctx context.Context) {
	var reads sync.WaitGroup

	reads.Go(func() {
		c.Nodes = evidence.Read(c.Client.Nodes(ctx))
		c.Distribution = c.detectDistribution(ctx)
	})
	reads.Go(func() { c.StorageClasses = evidence.Read(c.Client.StorageClasses(ctx)) })
	reads.Go(func() { c.PVs = evidence.Read(c.Client.PVs(ctx)) })
	reads.Go(func() { c.Revisions = evidence.Read(c.readRevisions(ctx)) })
	reads.Go(func() {
		c.Installed = evidence.Read(c.readInstalled(ctx))
		c.KeptIDs = evidence.Missed[evidence.KeptIDs](c.Installed.Gap())
		c.SnapshotSupport = evidence.Missed[evidence.SnapshotSupport](c.Installed.Gap())

		if c.Installed.Seen {
			c.KeptIDs = evidence.Read(c.readKeptIDs(ctx))
			c.SnapshotSupport = evidence.Read(c.readSnapshotSupport(ctx))
		}
	})
	reads.Wait()

	c.addRecordedID()
}

func (c *Cluster) readRevisions(ctx context.Context) ([]evidence.Revision, error) {
	var err error

	c.Records, err = c.Client.Secrets(ctx, record.Selector())

	revisions := make([]evidence.Revision, len(c.Records))

	for i, secret := range c.Records {
		number, _ := strconv.Atoi(secret.Labels["version"]) // Helm writes it
		revisions[i] = evidence.Revision{
			Release:        secret.Labels["name"],
			Namespace:      secret.Namespace,
			Number:         number,
			Status:         secret.Labels["status"],
			Version:        secret.Labels[driver.VersionAnnotation],
			EarlierVersion: secret.Labels[driver.EarlierVersionLabel],
		}
	}

	return revisions, err
}

func (c *Cluster) readInstalled(ctx context.Context) ([]*evidence.Installed, error) {
	all, err := c.Client.Workloads(ctx)
	if err != nil {
		return nil, err
	}

	own, hosted, err := splitHosted(ctx, c.Client, all)
	if err != nil {
		return nil, err
	}

	c.Hosted = slices.DeleteFunc(hosted, func(w *driver.Workload) bool { return w.Role == driver.RoleSnapshots })
	c.noteSnapshotControllers(own)

	for _, w := range own {
		hideSecretsOf(c.Client.Filter, w)
	}

	var installed []*evidence.Installed

	for _, name := range driver.All() {
		workloads := workloadsOf(name, own)
		if len(workloads) == 0 {
			continue
		}

		read, err := readLiveConfig(ctx, c.Client, workloads[0])
		if read.Conf != nil {
			c.Configs[name] = read.Conf
		}

		installed = append(installed, &evidence.Installed{
			Driver:    name,
			Namespace: workloads[0].Namespace,
			Workloads: workloads,
			Config:    evidence.Read(read.describe(name), err),
		})
	}

	return installed, nil
}

// workloadsOf returns a driver's workloads in the order of its roles. Ours come first, while an adoption has both.
func workloadsOf(name driver.Name, all []*driver.Workload) []*driver.Workload {
	var sorted []*driver.Workload

	for _, role := range name.Roles() {
		var ours, foreign []*driver.Workload

		for _, w := range all {
			switch {
			case w.Role != role:
			case w.Foreign():
				foreign = append(foreign, w)
			default:
				ours = append(ours, w)
			}
		}

		sorted = slices.Concat(sorted, ours, foreign)
	}

	return sorted
}

// LiveVCenters returns those of the live drivers' configs, without their logins. Of two entries for one vCenter, the
// CSI driver's counts.
func (c *Cluster) LiveVCenters() []config.VCenter {
	var all []config.VCenter

	for _, name := range slices.Backward(driver.All()) {
		conf := c.Configs[name]
		if conf == nil {
			continue
		}

		for _, vc := range conf.Config.VCenters {
			isListed := slices.ContainsFunc(all, func(other config.VCenter) bool { return other.Server == vc.Server })
			if vc.Server != "" && !isListed {
				all = append(all, config.VCenter{Server: vc.Server, Port: vc.Port, Trust: vc.Trust})
			}
		}
	}

	return all
}
