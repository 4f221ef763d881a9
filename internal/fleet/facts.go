package fleet

import (
	"context"
	"os"
	"reflect"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Detection is what "detect" has found for one member.
type Detection struct {
	facts.Facts

	Profile profiles.Profile `json:"profile"`
	// Written is false if its facts file was up to date.
	Written bool `json:"written"`
}

// Detect writes each member's facts anew. One that fails keeps its old ones.
func (f Fleet) Detect(ctx context.Context) (Report[Detection], error) {
	members, _, err := f.openChosen(needs{isOffline: isDetectedOffline})
	if err != nil {
		return Report[Detection]{}, err
	}

	v := f.visitor(ctx, members)
	defer v.Close()

	return visit(ctx, v, detect), context.Cause(ctx)
}

// isDetectedOffline is true for a cluster that may not exist yet. Facts that are from a cluster guard its live drivers,
// and so only that cluster may replace them.
func isDetectedOffline(m *Member) bool {
	old, err := m.loadFacts()

	return m.config.KubeVersion != "" && err == nil && old.Cluster == nil
}

func detect(ctx context.Context, m *Member, in *ops.Installer) (*Detection, error) {
	asked := m.config.Clone()
	if !m.isOffline() {
		asked.KubeVersion = ""
	}

	found, err := in.Discover(ctx, asked, facts.Facts{})
	if err != nil {
		return nil, err
	}

	choice, err := plan.Choose(m.config, found.Facts)
	if err != nil {
		return nil, err
	}

	text, err := yaml.Marshal(found.Facts)
	if err != nil {
		return nil, err
	}

	m.Warnings = append(m.Warnings, choice.Profile.Warnings...)

	// The same facts in another layout, perhaps with comments, stay as they are.
	old, err := m.loadFacts()
	if err == nil && reflect.DeepEqual(old, found.Facts) {
		return &Detection{Facts: found.Facts, Profile: choice.Profile}, nil
	}

	if err := replaceFile(m.FactsPath(), text); err != nil {
		return nil, problem.New("cannot write %s: %w", m.FactsPath(), err).WithFix("check its directory's permissions")
	}

	return &Detection{Facts: found.Facts, Profile: choice.Profile, Written: true}, nil
}

// replaceFile leaves either the old file or the new one. It replaces a link too, since a file that several members
// share cannot hold the facts of each.
func replaceFile(path string, data []byte) error {
	staged := path + ".new"
	defer os.RemoveAll(staged)

	if err := os.WriteFile(staged, data, 0o644); err != nil {
		return err
	}

	return os.Rename(staged, path)
}

// Images is the output of "images" on a fleet.
type Images struct {
	// Images are those of all members that have not failed.
	plan.Images
	Report[plan.Images]
}

// Images lists what every member needs, today or on the way to a target. Like Render it goes by the members' facts, but
// it asks for the versions that those leave open.
func (f Fleet) Images(ctx context.Context, target upgrade.Target) (Images, error) {
	knowsKubernetes := func(m *Member) bool {
		known, err := m.loadFacts()

		return err != nil || plan.VersionsOf(m.config, known).Kubernetes != ""
	}

	members, _, err := f.openChosen(needs{isOffline: knowsKubernetes})
	if err != nil {
		return Images{}, err
	}

	v := f.visitor(ctx, members)
	defer v.Close()

	target.MayBeBehind = true

	report := visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*plan.Images, error) {
		return imagesOf(ctx, m, in, target)
	})

	var lists []plan.Images

	for _, o := range report.Clusters {
		lists = append(lists, ptr.Deref(o.Value, plan.Images{}))
	}

	return Images{Images: plan.UnionOf(lists...), Report: report}, context.Cause(ctx)
}

func imagesOf(ctx context.Context, m *Member, in *ops.Installer, target upgrade.Target) (*plan.Images, error) {
	known, err := m.loadFacts()
	if err != nil {
		return nil, err
	}

	found, err := in.Discover(ctx, m.config, known)
	if err != nil {
		return nil, err
	}

	images, warnings, err := plan.ImagesToMirror(m.config, found.Facts, target)
	if err != nil {
		return nil, err
	}

	m.Warnings = append(m.Warnings, warnings...)

	return &images, nil
}
