package collect

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/render"
)

// Request says what the evidence is for.
type Request struct {
	// Preflight is true if an install is about to replace what runs.
	Preflight bool
	// Settings has vsphere.yaml for each enabled driver, with the passwords that could be read. It is empty if there
	// is no file.
	Settings map[driver.Name]*config.Config
	// PinnedVersions are those that the file itself sets. The Settings have a version for every driver.
	PinnedVersions map[driver.Name]string
	// Rendered is what the settings render to.
	Rendered []render.Release
	// Problems are why the settings cannot be installed. Unplanned is why not even that is known.
	Problems  problem.List
	Unplanned *evidence.Gap
	// NoPasswords is why the file's passwords could not be read.
	NoPasswords *evidence.Gap
	// NoLogin is why no password may be tried.
	NoLogin *evidence.Gap
	// AllPermissions asks for all that each account may do, and not only for what the drivers need.
	AllPermissions bool
}

// collector is one call of Evidence. It holds all that must not get into the result.
type collector struct {
	Request

	systems *Systems
	cluster *Cluster
	trim    trimmer
	result  *evidence.Evidence

	sources map[driver.Name]*driverSource
	logins  []*loginSource
	// disksRead waits for the Disks of all logins, since a PV's disk may be in any vCenter.
	disksRead sync.WaitGroup
}

// driverSource is what an evidence.Driver is made from.
type driverSource struct {
	// settings are those that are checked, and mounted those that the driver reads. Either may be nil.
	settings *config.Config
	mounted  *driverconf.Conf
	// workloads are whole, and in the order of the evidence's.
	workloads []*driver.Workload
	// secret is the Secret that vsphere.yaml renders, or nil.
	secret *corev1.Secret
}

func (s *Systems) newCollector(cluster *Cluster, request Request) *collector {
	filter := cmp.Or(s.Access.Filter, &redact.Filter{})
	if cluster.Client != nil {
		filter = cluster.Client.Filter
	}

	for _, settings := range request.Settings {
		HidePasswords(filter, settings)
	}

	return &collector{
		Request: request,
		systems: s,
		cluster: cluster,
		trim:    trimmer{filter: filter},
		sources: map[driver.Name]*driverSource{},
		result: &evidence.Evidence{
			Time:       time.Now().UTC(),
			Invocation: s.Invocation,
			Preflight:  request.Preflight,
			File:       evidence.Saw(describeFile(request)),
		},
	}
}

// Evidence collects all that it can. What it cannot see is a gap in the result, and not an error.
func (s *Systems) Evidence(ctx context.Context, cluster *Cluster, request Request) (*evidence.Evidence, error) {
	c := s.newCollector(cluster, request)

	err := c.addDriversAndLogins(ctx)
	if err != nil {
		return nil, err
	}

	c.addInTree()

	// Of all that is read from vCenter, only what is asked about volumes depends on the reads of the cluster.
	volumesRead := make(chan struct{})

	c.disksRead.Add(len(c.logins))

	var reads sync.WaitGroup

	reads.Go(func() { c.readCluster(ctx, volumesRead) })

	for _, login := range c.logins {
		reads.Go(func() { c.readVCenter(ctx, login, volumesRead) })
	}

	reads.Wait()

	return c.result, context.Cause(ctx)
}

// OfflineEvidence has only what the settings say. It contacts nothing, and why is the gap of every other part.
func (s *Systems) OfflineEvidence(ctx context.Context, request Request, why *evidence.Gap) (*evidence.Evidence, error) {
	c := s.newCollector(&Cluster{Cluster: evidence.Unreachable(why)}, request)

	err := c.addDriversAndLogins(ctx)
	if err != nil {
		return nil, err
	}

	for _, login := range c.result.Logins {
		login.About.Failure, login.Session.Failure = why, why
		missVCenter(login, why)
	}

	return c.result, nil
}

func (c *collector) addDriversAndLogins(ctx context.Context) error {
	for _, name := range driver.All() {
		err := c.addDriver(ctx, name)
		if err != nil {
			return err
		}
	}

	c.result.Cluster = c.trim.cluster(c.cluster.Cluster)
	c.addLogins()

	return nil
}

// trustKey matches the keys for trust in the drivers' own config files.
var trustKey = regexp.MustCompile(`(?i)ca-?file|thumbprint|insecure-?flag`)

// describeFile returns nil if there is no file.
func describeFile(request Request) *evidence.File {
	// The drivers' settings differ only in a rollback, and what is read here is the CSI driver's business.
	cfg := cmp.Or(request.Settings[driver.CSI], request.Settings[driver.CPI])
	if cfg == nil && len(request.Problems) == 0 {
		return nil
	}

	cfg = cmp.Or(cfg, &config.Config{})
	setsTrust := func(patch config.Patch) bool { return trustKey.MatchString(patch.Patch) }

	var problems []problem.Problem
	for _, p := range request.Problems {
		problems = append(problems, problem.Problem{Place: p.Place, Key: p.Key, Cause: p.Cause, Fix: p.Fix})
	}

	file := &evidence.File{
		Problems:       evidence.Saw(problems),
		VSphereVersion: cfg.VSphereVersion,
		KubeVersion:    cfg.KubeVersion,
		Distribution:   cfg.Distribution,
		WantsSnapshots: ptr.Deref(cfg.CSI.Snapshots.Enabled, false),
		FeatureStates:  cfg.CSI.FeatureStates,
		PinnedVersions: request.PinnedVersions,
		PatchesTrust:   slices.ContainsFunc(cfg.Patches, setsTrust),
	}

	if request.Unplanned != nil {
		file.Problems = evidence.Missed[[]problem.Problem](request.Unplanned)
	}

	return file
}
