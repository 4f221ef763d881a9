// Package render turns a profile and values into Kubernetes objects: Helm's engine renders the
// embedded charts, then kustomize applies the patches.
//
// Rendering is pure. It reads no network, clock, environment or randomness, so the same input gives
// the same bytes. It is safe for concurrent use.
package render

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Input is all that rendering reads.
type Input struct {
	// Profile decides the versions, the distribution and the namespaces, whatever Values says.
	Profile profiles.Profile
	// Values are the charts' values: the keys of vsphere.yaml that plain Helm takes.
	Values  map[string]any
	Patches []Patch
	// Charts replaces embedded charts by name, to render what an earlier version of them did.
	Charts map[string]*chart.Chart
	// SkipSchema saves checking Values against the charts' schemas, for a caller that has done so.
	SkipSchema bool
}

// Output is the result of rendering.
type Output struct {
	// Namespaces are those that the releases need, except kube-system and default.
	Namespaces Objects
	// CRDs are those of snapshots, if the values ask for them. They belong to no release, and patches leave them alone.
	CRDs Objects
	// Releases holds the enabled drivers, the CPI first.
	Releases []Release
}

// Release is one rendered chart.
type Release struct {
	Name, Namespace string
	// Chart is shared between calls, and must not be changed.
	Chart *chart.Chart
	// Objects are in an order in which they can be applied.
	Objects Objects
	Notes   string
}

// Objects returns everything in an order in which it can be applied.
func (o Output) Objects() Objects {
	all := slices.Concat(o.Namespaces, o.CRDs)
	for _, release := range o.Releases {
		all = append(all, release.Objects...)
	}

	return all
}

// Each embedded chart is loaded once.
var (
	cpiChart = sync.OnceValues(func() (*chart.Chart, error) { return charts.Load(charts.CPI) })
	csiChart = sync.OnceValues(func() (*chart.Chart, error) { return charts.Load(charts.CSI) })
)

// Render renders both drivers. If the values cannot work, the error is a Problems with all of them.
func Render(in Input) (Output, error) { return renderWith(direct{}, in) }

func renderWith(run stages, in Input) (Output, error) {
	var (
		cpi = Release{Name: charts.CPI, Namespace: in.Profile.CPI.Namespace}
		csi = Release{Name: charts.CSI, Namespace: in.Profile.CSI.Namespace}

		cpiErr, csiErr error
		rendering      sync.WaitGroup
	)

	rendering.Go(func() { prepareMerges(in.Patches) })
	rendering.Go(func() { cpiErr = cpi.render(run, in, in.Profile.CPI) })
	rendering.Go(func() { csiErr = csi.render(run, in, in.Profile.CSI) })
	rendering.Wait()

	if err := joinProblems(cpiErr, csiErr); err != nil {
		return Output{}, err
	}

	var out Output
	out.add(cpi)
	out.add(csi)

	if err := out.patch(in.Patches); err != nil {
		return out, err
	}

	if len(csi.Objects) == 0 {
		return out, nil
	}

	crds, err := snapshotCRDs(in)
	out.CRDs = crds

	return out, err
}

// add takes in a release and the namespace that it needs. The release of a disabled driver is empty, and is left out.
func (o *Output) add(release Release) {
	if len(release.Objects) == 0 {
		return
	}

	o.Releases = append(o.Releases, release)

	isBuiltIn := release.Namespace == metav1.NamespaceSystem || release.Namespace == metav1.NamespaceDefault

	isListed := slices.ContainsFunc(o.Namespaces, func(listed Object) bool {
		return listed.GetName() == release.Namespace
	})
	if !isBuiltIn && !isListed {
		o.Namespaces = append(o.Namespaces, namespace(release.Namespace))
	}
}

// render runs Helm's engine on the release's chart, and fills in that chart, the objects and the notes.
func (r *Release) render(run stages, in Input, driver profiles.Driver) error {
	var err error

	r.Chart, err = in.chart(r.Name)
	if err != nil {
		return err
	}

	values, err := r.values(in, driver)
	if err != nil {
		return err
	}

	release := map[string]any{"Name": r.Name, "Namespace": r.Namespace, "Service": "Helm"}

	files, err := run.execute(r.Chart, scope{Values: values, Release: release})
	if err != nil {
		return chartError(r.Name, err)
	}

	return r.read(run, files)
}

// chart returns the chart of a release.
func (in Input) chart(name string) (*chart.Chart, error) {
	switch {
	case in.Charts[name] != nil:
		return in.Charts[name], nil
	case name == charts.CPI:
		return cpiChart()
	default:
		return csiChart()
	}
}

// read takes the objects and the notes from the output of the templates.
func (r *Release) read(run stages, files map[string]string) error {
	var manifests []string

	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case path.Base(name) == "NOTES.txt":
			r.Notes = files[name]
		case strings.TrimSpace(files[name]) != "":
			manifests = append(manifests, name)
		}
	}

	parsed, err := inParallel(manifests, func(name string) (Objects, error) {
		objects, err := run.parse(files[name])
		if err != nil {
			return nil, fmt.Errorf("reading the output of %s: %w", name, err)
		}

		return objects, nil
	})

	r.Objects = slices.Concat(parsed...)
	r.Objects.sort()

	return err
}

// values lays the input's values over the chart's defaults, and the profile's choices over both.
func (r *Release) values(in Input, driver profiles.Driver) (chartutil.Values, error) {
	// The result is a deep copy, so writing to it leaves the input as it is.
	values, err := chartutil.CoalesceValues(r.Chart, in.Values)
	if err != nil {
		return nil, fmt.Errorf("merging the values of %s: %w", r.Name, err)
	}

	if !in.SkipSchema {
		if err := chartutil.ValidateAgainstSchema(r.Chart, values); err != nil {
			return nil, fmt.Errorf("checking the values: %w", err)
		}
	}

	values["vsphereVersion"] = in.Profile.VSphere.String()
	values["kubeVersion"] = in.Profile.Kubernetes
	values["distribution"] = in.Profile.Distribution

	section, err := values.Table(strings.TrimPrefix(r.Name, "vsphere-"))
	if err != nil {
		return nil, fmt.Errorf("reading the values of %s: %w", r.Name, err)
	}

	section["version"] = driver.Version
	section["namespace"] = driver.Namespace

	return values, nil
}
