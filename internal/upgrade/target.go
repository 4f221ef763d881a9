// Package upgrade plans the way from today's versions of Kubernetes and vSphere to later ones, so that the drivers fit
// at every stop. It is a function of the version tables.
package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// nextMinor stands for the Kubernetes minor after the current one.
const nextMinor = "next"

// Target is where an upgrade leads. The zero value asks for none.
type Target struct {
	// kubernetes is a minor, nextMinor, or empty if it stays.
	kubernetes string
	vsphere    profiles.VSphereVersion
	// MayBeBehind lets a site stay where it is if that is past the target, as some of a fleet may be.
	MayBeBehind bool
}

// ParseTarget refuses a version that the tables do not know. Either may be empty.
func ParseTarget(kubernetes, vsphere string) (Target, error) {
	var (
		t                   Target
		kubeErr, vsphereErr error
	)

	t.kubernetes, kubeErr = parseKubernetes(strings.TrimSpace(kubernetes))
	t.vsphere, vsphereErr = parseVSphere(vsphere)

	return t, cmp.Or(kubeErr, vsphereErr)
}

// IsSet reports whether there is an upgrade to plan.
func (t Target) IsSet() bool { return t.kubernetes != "" || t.vsphere != profiles.VSphereVersion{} }

func parseKubernetes(text string) (string, error) {
	switch minor := version.Minor(text); {
	case text == "", strings.EqualFold(text, nextMinor):
		return strings.ToLower(text), nil
	case slices.Contains(profiles.KubernetesMinors(), minor):
		return minor, nil
	default:
		return "", unknownKubernetes(text)
	}
}

func unknownKubernetes(text string) error {
	minors := profiles.KubernetesMinors()

	return problem.New("Kubernetes %q is not a version that this release knows", text).
		WithFix("name one from %s to %s, or upgrade vsphere-install", minors[0], minors[len(minors)-1])
}

func parseVSphere(text string) (profiles.VSphereVersion, error) {
	if text == "" {
		return profiles.VSphereVersion{}, nil
	}

	parsed, err := profiles.ParseVSphereVersion(text)
	if err != nil || profiles.IsKnownRelease(parsed) {
		return parsed, err
	}

	versions := profiles.VSphereVersions()

	return parsed, problem.New("vSphere %s is not a version that this release knows", parsed).
		WithFix("name one from %s to %s, such as 8.0U3, or upgrade vsphere-install",
			versions[0], versions[len(versions)-1])
}

// resolve returns the versions that a site has once it has reached the target.
func (t Target) resolve(now State) (State, error) {
	goal := State{Kubernetes: cmp.Or(t.kubernetes, now.Kubernetes), VSphere: cmp.Or(t.vsphere, now.VSphere)}

	if t.kubernetes == nextMinor {
		goal.Kubernetes = minorAfter(now.Kubernetes)
		if !slices.Contains(profiles.KubernetesMinors(), goal.Kubernetes) {
			return State{}, unknownKubernetes(goal.Kubernetes)
		}
	}

	const fix = "name a later version, since it cannot be downgraded"

	kubeIsPast, vsphereIsPast := !version.AtLeast(goal.Kubernetes, now.Kubernetes), !goal.VSphere.AtLeast(now.VSphere)

	switch {
	case t.MayBeBehind:
	case kubeIsPast:
		return State{}, problem.New("Kubernetes is %s already, which is after %s", now.Kubernetes, goal.Kubernetes).
			WithFix(fix)
	case vsphereIsPast:
		return State{}, problem.New("vSphere is %s already, which is after %s", now.VSphere, goal.VSphere).WithFix(fix)
	}

	if kubeIsPast {
		goal.Kubernetes = now.Kubernetes
	}

	if vsphereIsPast {
		goal.VSphere = now.VSphere
	}

	return goal, nil
}

// minorAfter takes a minor such as "1.34".
func minorAfter(minor string) string {
	major, number, _ := strings.Cut(minor, ".")
	n, _ := strconv.Atoi(number) // version.Minor has written it

	return fmt.Sprintf("%s.%d", major, n+1)
}
