package upgrade

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// siteOf takes the versions of Kubernetes, vSphere, the CPI and the CSI driver. A driver that is left out has "-".
func siteOf(t *testing.T, versions string) Site {
	t.Helper()

	words := strings.Split(strings.ReplaceAll(versions, "-", ""), " ")

	vsphere, err := profiles.ParseVSphereVersion(words[1])
	if err != nil {
		t.Fatal(err)
	}

	return Site{State: State{Kubernetes: words[0], VSphere: vsphere, CPI: words[2], CSI: words[3]}}
}

func planOf(site Site, kubernetes, vsphere string) (*Plan, error) {
	target, err := ParseTarget(kubernetes, vsphere)
	if err != nil {
		return nil, err
	}

	return New(site, target)
}

// outline has the versions that each step leads to.
func outline(p *Plan) string {
	var steps []string

	for _, step := range p.Steps {
		switch after := step.After; step.Component {
		case Kubernetes:
			steps = append(steps, "k8s "+after.Kubernetes)
		case VCenter:
			steps = append(steps, "vCenter "+after.VSphere.String())
		case Hosts:
			steps = append(steps, "hosts")
		case Drivers:
			steps = append(steps, "drivers "+after.CPI+"/"+after.CSI)
		}
	}

	return strings.Join(steps, ", ")
}

func blockers(p *Plan) string {
	var causes []string

	for _, obstacle := range p.Obstacles {
		if obstacle.Blocks {
			causes = append(causes, obstacle.Cause+". "+obstacle.Fix)
		}
	}

	return strings.Join(causes, "\n")
}

// The ranges behind these are upstream's: CSI 3.3 runs on Kubernetes 1.27 to 1.30, 3.4 on 1.30 to 1.32, 3.5 on 1.31 to
// 1.33, 3.6 on 1.32 to 1.34, and 3.7 on 1.33 to 1.35.
func TestPlans(t *testing.T) {
	for name, tc := range map[string]struct {
		from, toKube, toVSphere, pinnedCSI string
		// steps is not compared if it is empty. blocker is a part of what blocks the plan.
		steps, blocker string
		gained         []string
	}{
		"Kubernetes goes first if the driver lasts": {
			from: "1.34 8.0U3 1.34.0 3.7.3", toKube: "next",
			steps: "k8s 1.35, drivers 1.35.1/3.7.3",
		},
		"a driver that would not last goes first": {
			from: "1.32 8.0U3 1.32.3 3.4.0", toKube: "1.33",
			steps: "drivers 1.32.3/3.6.3, k8s 1.33, drivers 1.33.1/3.7.3",
		},
		"a CPI that lags goes first": {
			from: "1.34 8.0U3 1.33.1 -", toKube: "1.35",
			steps: "drivers 1.34.0/, k8s 1.35, drivers 1.35.1/",
		},
		"a jump stops at each minor, and takes a bridge where no profile spans two": {
			from: "1.29 8.0U3 - 3.3.1", toKube: "v1.31.4",
			steps: "k8s 1.30, drivers /3.4.0, k8s 1.31, drivers /3.5.1",
		},
		"vSphere 9 is reached through 8": {
			from: "1.30 7.0U3 1.30.2 3.3.1", toVSphere: "9",
			steps: "vCenter 8.0U3, hosts, vCenter 9.0, hosts",
		},
		"a new sidecar needs an install": {
			from: "1.30 7.0U2 1.30.2 3.3.1", toVSphere: "7.0U3",
			steps:  "vCenter 7.0U3, hosts, drivers 1.30.2/3.3.1",
			gained: []string{"snapshots"},
		},
		"vSphere 9 has no driver for an old Kubernetes": {
			from: "1.24 8.0U3 1.24.6 3.0.3", toVSphere: "9.0",
			blocker: "Upgrade Kubernetes to 1.26 first",
		},
		"the syncer needs the TLS of vCenter 8": {
			from: "1.34 7.0U3 1.34.0 3.6.0", toKube: "1.35",
			blocker: "could not connect",
		},
		"which goes first if both move": {
			from: "1.34 7.0U3 1.34.0 3.6.0", toKube: "1.35", toVSphere: "8.0U3",
			steps: "vCenter 8.0U3, hosts, drivers 1.34.0/3.7.3, k8s 1.35, drivers 1.35.1/3.7.3",
		},
		"a pinned driver that fits stays": {
			from: "1.32 8.0U3 - 3.6.0", pinnedCSI: "3.6.0", toKube: "1.34",
			steps: "k8s 1.33, k8s 1.34",
		},
		"one that does not blocks": {
			from: "1.34 8.0U3 - 3.6.0", pinnedCSI: "3.6.0", toKube: "1.35",
			blocker: "Remove csi.version",
		},
		"no driver is known for the newest Kubernetes": {
			from: "1.36 8.0U3 1.36.0 3.7.3", toKube: "1.37",
			blocker: "knows no later version",
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := siteOf(t, tc.from)
			site.PinnedCSI = tc.pinnedCSI

			p, err := planOf(site, tc.toKube, tc.toVSphere)
			if err != nil {
				t.Fatal(err)
			}

			if tc.steps != "" && outline(p) != tc.steps {
				t.Errorf("the steps are %s, want %s", outline(p), tc.steps)
			}

			if got := blockers(p); !strings.Contains(got, tc.blocker) || (got == "") != (tc.blocker == "") {
				t.Errorf("it is blocked by %q, want %q", got, tc.blocker)
			}

			if tc.gained != nil && !slices.Equal(p.Gained, tc.gained) {
				t.Errorf("it gains %q, want %q", p.Gained, tc.gained)
			}
		})
	}
}

func TestTheInTreePluginIsLost(t *testing.T) {
	p, err := planOf(siteOf(t, "1.26 7.0U3 - -"), "1.27", "")
	if err != nil || !slices.Equal(p.Lost, []string{"in-tree volumes without the CSI driver"}) {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestRefusedTargets(t *testing.T) {
	for _, tc := range []struct{ from, toKube, toVSphere, want string }{
		{from: "1.34 8.0 - -", toKube: "1.99", want: `"1.99" is not a version that this release knows`},
		{from: "1.34 8.0 - -", toKube: "latest", want: `"latest" is not a version`},
		{from: "1.37 8.0 - -", toKube: "next", want: `"1.38" is not a version`},
		{from: "1.34 8.0 - -", toVSphere: "8.0U9", want: "8.0U9 is not a version"},
		{from: "1.34 8.0 - -", toVSphere: "12", want: "12.0 is not a version"},
		{from: "1.34 8.0 - -", toVSphere: "newest", want: "newest"},
		{from: "1.34 8.0 - -", toKube: "1.33", want: "cannot be downgraded"},
		{from: "1.34 8.0 - -", toVSphere: "7.0U3", want: "cannot be downgraded"},
	} {
		_, err := planOf(siteOf(t, tc.from), tc.toKube, tc.toVSphere)
		if !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%+v gives %v", tc, err)
		}
	}
}

// TestEveryPlanIsSafe starts from each profile of the support table, and goes to random targets.
func TestEveryPlanIsSafe(t *testing.T) {
	rows, err := profiles.Table()
	if err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It is seeded on purpose.
	minors, releases := profiles.KubernetesMinors(), profiles.VSphereVersions()

	for _, from := range slices.Concat(rows...) {
		for range 10 {
			site := Site{State: State{
				Kubernetes: from.Kubernetes, VSphere: from.VSphere, CPI: from.CPI.Version, CSI: from.CSI.Version,
			}}
			target := Target{
				kubernetes:  minors[random.IntN(len(minors))],
				vsphere:     releases[random.IntN(len(releases))],
				MayBeBehind: true,
			}

			p, err := New(site, target)
			if err != nil {
				t.Fatal(err)
			}

			if fault := faultOf(p, target); fault != "" {
				t.Errorf("from %+v to %+v %s: %s", site.State, target, fault, outline(p))
			}
		}
	}
}

// faultOf returns the first rule that a plan breaks, or "".
func faultOf(p *Plan, target Target) string {
	before := p.From

	for _, step := range p.Steps {
		after := step.After
		movesKubernetes := after.Kubernetes != before.Kubernetes

		switch {
		case movesKubernetes && after.Kubernetes != minorAfter(before.Kubernetes):
			return "skips a minor"
		case !version.AtLeast(after.CPI, before.CPI), !version.AtLeast(after.CSI, before.CSI):
			return "takes a driver down"
		case !after.VSphere.AtLeast(before.VSphere):
			return "takes vSphere down"
		case !version.AtLeast(after.Kubernetes, version.Minor(after.CPI)):
			return "has a CPI that is newer than the API server"
		case movesKubernetes && blockers(p) == "" && outgrows(after.Kubernetes, after.CSI):
			return "is not blocked, but takes Kubernetes past CSI " + after.CSI
		}

		before = after
	}

	if before != p.To || !version.AtLeast(p.To.Kubernetes, target.kubernetes) || !p.To.VSphere.AtLeast(target.vsphere) {
		return "does not arrive"
	}

	return ""
}
