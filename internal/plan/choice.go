package plan

import (
	"cmp"
	"fmt"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

// Choice is a configuration with nothing left to choose.
type Choice struct {
	// Config has the profile's and detection's choices filled in, so that it alone renders the same again.
	Config  *config.Config
	Profile profiles.Profile
	// Delivery is kept out of Config, since it is neither rendered nor recorded.
	Delivery config.Delivery
	// Assumptions are the choices that were made without a look at the cluster, each with the way to change it.
	Assumptions []string

	request profiles.Request
	// charts replaces embedded charts, for a rollback.
	charts map[string]*chart.Chart
	// batch is nil unless this is one of many choices to be rendered.
	batch *render.Batch
}

// Choose chooses the profile, and fills in what the user left open.
func Choose(cfg *config.Config, f facts.Facts) (*Choice, error) {
	request, err := requestFor(cfg, f)
	if err != nil {
		return nil, err
	}

	profile, err := profiles.Choose(request)
	if err != nil {
		return nil, err
	}

	c := &Choice{Config: cfg.Clone(), Profile: profile, request: request}

	// A context is the name on one workstation, and so is neither rendered nor recorded.
	c.Config.KubeContext = ""
	c.Delivery, c.Config.Delivery = cfg.Delivery, config.Delivery{}

	c.explainSettings()

	if f.Cluster != nil {
		c.useCluster(*f.Cluster)
	} else {
		c.Assumptions = assumptionsOf(cfg)
	}

	c.useLiveCSI(f.CSI)
	c.chooseSnapshotController(f)
	c.useProfile()

	c.Profile.Warnings = append(c.Profile.Warnings, c.ExplainMove(f.CSI.Version)...)

	return c, nil
}

// Versions are those of the platform. Each is empty if it is not known.
type Versions struct{ VSphere, Kubernetes, Distribution string }

// VersionsOf applies the precedence: what the user has set wins over the facts.
func VersionsOf(cfg *config.Config, f facts.Facts) Versions {
	return Versions{
		VSphere:      cmp.Or(cfg.VSphereVersion, f.VSphereVersion),
		Kubernetes:   cmp.Or(cfg.KubeVersion, f.KubeVersion),
		Distribution: cmp.Or(cfg.Distribution, f.Distribution),
	}
}

// requestFor joins the configuration and the facts into the question that package profiles answers.
func requestFor(cfg *config.Config, f facts.Facts) (profiles.Request, error) {
	versions := VersionsOf(cfg, f)

	switch {
	case versions.VSphere == "":
		return profiles.Request{},
			problem.New("the vSphere version is not known").WithFix("set vsphereVersion, or give facts that have it")
	case versions.Kubernetes == "":
		return profiles.Request{},
			problem.New("the Kubernetes version is not known").WithFix("set kubeVersion, or give facts that have it")
	}

	vsphere, err := profiles.ParseVSphereVersion(versions.VSphere)
	if err != nil {
		return profiles.Request{}, err
	}

	return profiles.Request{
		VSphere:      vsphere,
		Kubernetes:   versions.Kubernetes,
		Distribution: versions.Distribution,
		CPI:          driverRequest(cfg, f, driver.CPI),
		CSI:          driverRequest(cfg, f, driver.CSI),
		Handshake:    f.Handshake(),
		LiveSyncer:   f.CSI.Syncer,
		SetSyncer:    version.OfTag(cfg.Images.Syncer.Tag),
		OwnCPIImage:  hasOwnCPIImage(cfg),
	}, nil
}

func driverRequest(cfg *config.Config, f facts.Facts, d driver.Name) profiles.DriverRequest {
	live := f.Live(d)

	return profiles.DriverRequest{
		Set:  profiles.Driver{Version: cfg.PinnedVersion(d), Namespace: cfg.Section(d).Namespace},
		Live: profiles.Driver{Version: live.Version, Namespace: live.Namespace},
	}
}

func hasOwnCPIImage(cfg *config.Config) bool {
	return cfg.Images.Registry != "" || cfg.Images.CPI.Repository != ""
}

// useProfile writes the profile's choices into the configuration.
func (c *Choice) useProfile() {
	cfg, profile := c.Config, c.Profile

	cfg.VSphereVersion = profile.VSphere.String()
	cfg.KubeVersion = profile.Kubernetes
	cfg.Distribution = profile.Distribution
	cfg.CPI.Version, cfg.CPI.Namespace = profile.CPI.Version, profile.CPI.Namespace
	cfg.CSI.Version, cfg.CSI.Namespace = profile.CSI.Version, profile.CSI.Namespace
}

// explain adds a reason, or replaces the profile's on that topic.
func (c *Choice) explain(topic, choice, why string, args ...any) {
	reason := profiles.Reason{Topic: topic, Choice: choice, Why: fmt.Sprintf(why, args...)}

	for i := range c.Profile.Reasons {
		if c.Profile.Reasons[i].Topic == topic {
			c.Profile.Reasons[i] = reason
			return
		}
	}

	c.Profile.Reasons = append(c.Profile.Reasons, reason)
}

func (c *Choice) warn(format string, args ...any) {
	c.Profile.Warnings = append(c.Profile.Warnings, fmt.Sprintf(format, args...))
}

// reasonFor returns why a profile has its choice on a topic.
func reasonFor(profile profiles.Profile, topic string) string {
	for _, reason := range profile.Reasons {
		if reason.Topic == topic {
			return reason.Why
		}
	}

	return ""
}
