package ops

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// Two settings that differ from the default, and from each other.
const (
	verbose = "csi: {controller: {logLevel: 5}}"
	quiet   = "csi: {controller: {logLevel: 1}}"
)

func TestRollbackToThePreviousRun(t *testing.T) {
	const nothingEarlier = "nothing to roll back to"

	for name, c := range map[string]struct {
		cpi, csi []attempt
		want     int
		refusal  string
	}{
		"no release":        {refusal: "no release from vsphere-install"},
		"only plain Helm's": {csi: []attempt{{byHelm: true}}, refusal: "no release from vsphere-install"},
		"one run":           {csi: []attempt{{run: 1}}, refusal: nothingEarlier},
		"other settings": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose}, {run: 3, settings: quiet}},
			want: 2,
		},
		"another chart": {
			csi:  []attempt{{run: 1}, {run: 2, template: "newer"}},
			want: 1,
		},
		"a change to one driver": {
			cpi:  []attempt{{run: 1}, {run: 2, settings: "cpi: {logLevel: 9}"}},
			csi:  []attempt{{run: 1}},
			want: 1,
		},
		"past a new login": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose}, {run: 3, settings: verbose, username: "new@a"}},
			want: 1,
		},
		"only a new login": {
			csi:     []attempt{{run: 1}, {run: 2, username: "new@a"}},
			refusal: nothingEarlier,
		},
		"only another existingSecret": {
			csi: []attempt{
				{run: 1, settings: "csi: {existingSecret: old}"},
				{run: 2, settings: "csi: {existingSecret: new}"},
			},
			refusal: nothingEarlier,
		},
		"past a failed run": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose, status: failed}, {run: 3, settings: quiet}},
			want: 1,
		},
		"past a run that failed for one driver": {
			cpi:  []attempt{{run: 1}, {run: 2}},
			csi:  []attempt{{run: 1}, {run: 2, status: failed}, {run: 3, settings: quiet}},
			want: 1,
		},
		"from a failed run": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose}, {run: 3, settings: quiet, status: failed}},
			want: 2,
		},
		"no run has succeeded": {
			csi:     []attempt{{run: 1, status: failed}, {run: 2, settings: verbose, status: failed}},
			refusal: nothingEarlier,
		},
		"a rollback that was cut off": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose}, {run: 3, rollbackTo: 1, status: pending}},
			want: 1,
		},
		"a rollback that has finished": {
			csi:  []attempt{{run: 1}, {run: 2, settings: verbose}, {run: 3, rollbackTo: 1}},
			want: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			histories := release.Histories{driver.CPI: historyOf(t, c.cpi), driver.CSI: historyOf(t, c.csi)}

			got, err := rollbackTarget(histories, 0)
			checkRefusal(t, err, c.refusal)

			if got != c.want {
				t.Errorf("got run %d, want %d", got, c.want)
			}
		})
	}
}

func TestRollbackToANamedRun(t *testing.T) {
	const refused = "not among the recorded runs that succeeded"

	histories := release.Histories{
		driver.CPI: historyOf(t, []attempt{{run: 1}, {run: 2}}),
		driver.CSI: historyOf(t, []attempt{
			{run: 1},
			{run: 1, byHelm: true, status: failed},
			{run: 2, status: failed},
			{run: 3},
			{run: 4, status: pending},
		}),
	}

	for name, c := range map[string]struct {
		asked, want int
		refusal     string
	}{
		"one that has succeeded":       {3, 3, ""},
		"one after which Helm failed":  {1, 1, ""},
		"one that failed for a driver": {2, 0, refused},
		"one that is unfinished":       {4, 0, refused},
		"one that is not recorded":     {5, 0, refused},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rollbackTarget(histories, c.asked)
			checkRefusal(t, err, c.refusal)

			if got != c.want {
				t.Errorf("got run %d, want %d", got, c.want)
			}
		})
	}
}
