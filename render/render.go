// Package render turns a profile and values into Kubernetes objects: Helm's engine renders the
// embedded charts, then kustomize applies the patches.
//
// Rendering is pure. It reads no network, clock, environment or randomness, so the same input gives
// the same bytes. It is safe for concurrent use.
package render

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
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

// embeddedCharts loads the charts once, and returns them by name.
var embeddedCharts = sync.OnceValues(func() (map[string]*chart.Chart, error) {
	byName := map[string]*chart.Chart{}

	for _, name := range []string{charts.CPI, charts.CSI} {
		loaded, err := charts.Load(name)
		if err != nil {
			return nil, err
		}

		byName[name] = loaded
	}

	return byName, nil
})

// Render renders both drivers. If the values cannot work, the error is a Problems with all of them.
func Render(in Input) (Output, error) {
	embedded, err := embeddedCharts()
	if err != nil {
		return Output{}, err
	}

	cpi := Release{Name: charts.CPI, Chart: cmp.Or(in.Charts[charts.CPI], embedded[charts.CPI])}
	csi := Release{Name: charts.CSI, Chart: cmp.Or(in.Charts[charts.CSI], embedded[charts.CSI])}

	var (
		cpiErr, csiErr error
		rendering      sync.WaitGroup
	)
	rendering.Go(func() { cpiErr = cpi.render(in, in.Profile.CPI) })
	rendering.Go(func() { csiErr = csi.render(in, in.Profile.CSI) })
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

	if len(csi.Objects) > 0 {
		out.CRDs, err = snapshotCRDs(in)
	}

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

// render runs Helm's engine on the release's chart, and fills in its namespace, objects and notes.
func (r *Release) render(in Input, driver profiles.Driver) error {
	r.Namespace = driver.Namespace

	values, err := r.values(in, driver)
	if err != nil {
		return err
	}

	files, err := engine.Render(r.Chart, chartutil.Values{
		"Values":       values,
		"Capabilities": &chartutil.Capabilities{},
		"Release":      map[string]any{"Name": r.Name, "Namespace": r.Namespace, "Service": "Helm"},
	})
	if err != nil {
		return chartError(r.Name, err)
	}

	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) == "NOTES.txt" {
			r.Notes = files[name]
			continue
		}

		objects, err := Parse([]byte(files[name]))
		if err != nil {
			return fmt.Errorf("reading the output of %s: %w", name, err)
		}

		r.Objects = append(r.Objects, objects...)
	}

	r.Objects.sort()

	return nil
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
