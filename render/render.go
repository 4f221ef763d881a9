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
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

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
	// Charts replaces embedded charts by name, to render what an earlier release of them did.
	Charts map[string]*chart.Chart
	// SkipSchema saves checking Values against the charts' schemas, for a caller that has done so.
	SkipSchema bool
}

// Output is the result of rendering.
type Output struct {
	// Namespaces are those that the releases need, except kube-system and default.
	Namespaces Objects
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
	all := slices.Clone(o.Namespaces)
	for _, release := range o.Releases {
		all = append(all, release.Objects...)
	}
	return all
}

// Problem is a value that cannot work.
type Problem struct {
	// Key is a path such as "vcenters[0].username".
	Key, Message string
	// Cause and Fix are the two parts of Message. Fix may be empty.
	Cause, Fix string
}

func newProblem(key, message string) Problem {
	cause, fix, _ := strings.Cut(message, "; ")

	return Problem{Key: key, Message: message, Cause: cause, Fix: fix}
}

// Problems is the error for values that cannot work.
type Problems []Problem

func (all Problems) Error() string {
	lines := make([]string, len(all))
	for i, p := range all {
		lines[i] = p.Key + ": " + p.Message
	}
	return strings.Join(lines, "\n")
}

var embedded = sync.OnceValues(func() (map[string]*chart.Chart, error) {
	loaded := map[string]*chart.Chart{}
	for _, name := range []string{charts.CPI, charts.CSI} {
		var err error
		if loaded[name], err = charts.Load(name); err != nil {
			return nil, err
		}
	}
	return loaded, nil
})

// Render renders both drivers. If the values cannot work, the error is a Problems with all of them.
func Render(in Input) (Output, error) {
	builtin, err := embedded()
	if err != nil {
		return Output{}, err
	}
	releases := []Release{{Name: charts.CPI}, {Name: charts.CSI}}
	errs := make([]error, len(releases))
	var wg sync.WaitGroup
	for i, driver := range []profiles.Driver{in.Profile.CPI, in.Profile.CSI} {
		r := &releases[i]
		r.Namespace, r.Chart = driver.Namespace, cmp.Or(in.Charts[r.Name], builtin[r.Name])
		wg.Go(func() { errs[i] = r.render(in, driver) })
	}
	wg.Wait()
	if err := joinProblems(errs); err != nil {
		return Output{}, err
	}

	var out Output
	for _, r := range releases {
		if len(r.Objects) == 0 {
			continue
		}
		out.Releases = append(out.Releases, r)
		known := slices.ContainsFunc(out.Namespaces, func(o Object) bool { return o.GetName() == r.Namespace })
		if !known && r.Namespace != "kube-system" && r.Namespace != "default" {
			out.Namespaces = append(out.Namespaces, namespace(r.Namespace))
		}
	}
	return out, out.patch(in.Patches)
}

func (r *Release) render(in Input, driver profiles.Driver) error {
	values, err := chartutil.CoalesceValues(r.Chart, in.Values) // a deep copy
	if err != nil {
		return fmt.Errorf("merging the values of %s: %w", r.Name, err)
	}
	if !in.SkipSchema {
		if err := chartutil.ValidateAgainstSchema(r.Chart, values); err != nil {
			return fmt.Errorf("checking the values: %w", err)
		}
	}
	values["vsphereVersion"] = in.Profile.VSphere.String()
	values["kubeVersion"] = in.Profile.Kubernetes
	values["distribution"] = in.Profile.Distribution
	section, err := values.Table(strings.TrimPrefix(r.Name, "vsphere-"))
	if err != nil {
		return fmt.Errorf("reading the values of %s: %w", r.Name, err)
	}
	section["version"], section["namespace"] = driver.Version, driver.Namespace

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

// The charts fail with one line for each problem: see "vsphere.refuse" in the library chart.
var problemLine = regexp.MustCompile(`(?m)^- (\S+): (.*)$`)

func chartError(name string, err error) error {
	var problems Problems
	for _, m := range problemLine.FindAllStringSubmatch(err.Error(), -1) {
		problems = append(problems, newProblem(m[1], m[2]))
	}
	if len(problems) == 0 {
		return fmt.Errorf("rendering %s: %w", name, err)
	}
	return problems
}

// joinProblems reports a problem that both charts find once.
func joinProblems(errs []error) error {
	var all Problems
	for _, err := range errs {
		problems, ok := err.(Problems) //nolint:errorlint // chartError does not wrap it
		if err != nil && !ok {
			return err
		}
		for _, p := range problems {
			if !slices.ContainsFunc(all, func(seen Problem) bool { return seen.Key == p.Key && sameCause(seen, p) }) {
				all = append(all, p)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

func sameCause(a, b Problem) bool {
	causeA, _, _ := strings.Cut(a.Message, ";")
	causeB, _, _ := strings.Cut(b.Message, ";")
	return causeA == causeB
}
