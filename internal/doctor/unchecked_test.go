package doctor

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestWhatCountsAsUnchecked(t *testing.T) {
	t.Parallel()

	noTrialPod := func(kind evidence.GapKind) change {
		return func(s site) {
			s.workload(driver.RoleCPI).Admission = evidence.Missed[evidence.Admission](evidence.NewGap(kind, refused))
		}
	}
	notCollected := func(s site) { s.login().Tags = evidence.Part[map[string]map[evidence.Ref]string]{} }
	disksUnseen := func(s site) { hide(&s.login().Disks) }

	for _, c := range []struct {
		name   string
		change change
		want   []string
	}{
		{"a healthy site", together(), nil},
		{"a failed read", noTrialPod(evidence.ReadFailed), []string{"pod-security readFailed"}},
		{"no access", noTrialPod(evidence.NoAccess), []string{"pod-security noAccess"}},
		{"what no attempt can tell", noTrialPod(evidence.CannotTell), nil},
		{"what was not collected", notCollected, []string{"topology-tags readFailed"}},
		{"a check that only advises", func(s site) { hide(&s.login().Policies) }, nil},
		{"an unavailable VM", workerVMUnavailable, []string{"provider-id vmUnavailable"}},
		{"the disks of a new driver", together(disksUnseen, notInstalled), []string{"cluster-id-unique readFailed"}},
		{"the disks of an ID that stays", disksUnseen, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string

			for _, u := range Diagnose(healthyWith(t, c.change, beforeInstall), nil).Unchecked() {
				got = append(got, u.ID+" "+string(u.Obstacle))

				if u.Why == "" {
					t.Errorf("%s has no reason", u.ID)
				}
			}

			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
