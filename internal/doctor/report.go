package doctor

import (
	"slices"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
)

// Report is the result of all checks.
type Report struct {
	Cluster Identity `json:"cluster"`
	Summary Summary  `json:"summary"`
	// Checks has the worst findings first, and causes before their consequences.
	Checks []*Finding `json:"checks"`
	// Upgrade is nil unless the checks are those of a planned upgrade.
	Upgrade *upgrade.Plan `json:"upgrade,omitempty"`
}

// Identity says what was examined, and when. What is not known is left out.
type Identity struct {
	Context      string    `json:"context,omitempty"`
	Server       string    `json:"server,omitempty"`
	KubeVersion  string    `json:"kubeVersion,omitempty"`
	Distribution string    `json:"distribution,omitempty"`
	VCenters     []string  `json:"vcenters,omitempty"`
	Time         time.Time `json:"time"`
}

func identify(e *evidence.Evidence) Identity {
	return Identity{
		Context:      e.Cluster.Context,
		Server:       e.Cluster.Server,
		KubeVersion:  e.Cluster.Version(),
		Distribution: e.Cluster.Distribution.Value,
		VCenters:     e.VCenters(),
		Time:         e.Time.Truncate(time.Second),
	}
}

// Summary counts the checks by their worst finding. A check whose findings are all symptoms of others is left out.
type Summary struct {
	Fail          int `json:"fail"`
	Warn          int `json:"warn"`
	Unknown       int `json:"unknown"`
	Pass          int `json:"pass"`
	NotApplicable int `json:"notApplicable"`
}

// summarize takes the findings with the worst first.
func summarize(findings []*Finding) Summary {
	var summary Summary

	counted := map[string]bool{}

	for _, f := range findings {
		switch {
		case counted[f.ID]:
		case f.IsIdle():
			summary.NotApplicable++
		case f.Status == Fail:
			summary.Fail++
		case f.Status == Warn:
			summary.Warn++
		case f.Status == Unknown:
			summary.Unknown++
		default:
			summary.Pass++
		}

		counted[f.ID] = true
	}

	return summary
}

// Has reports whether a check, or with "" any check, has a finding of that status.
func (r Report) Has(id string, status Status) bool {
	return slices.ContainsFunc(r.Checks, func(f *Finding) bool {
		isAsked := id == "" || f.ID == id

		return isAsked && f.Status == status
	})
}

// Reaches reports whether some finding has that status, or a worse one.
func (r Report) Reaches(status Status) bool {
	return slices.ContainsFunc(r.Checks, func(f *Finding) bool { return f.Status.compare(status) <= 0 })
}

// Only returns the report of the findings that keep selects.
func (r Report) Only(keep func(*Finding) bool) Report {
	kept := slices.DeleteFunc(slices.Clone(r.Checks), func(f *Finding) bool { return !keep(f) })

	return Report{Cluster: r.Cluster, Summary: summarize(kept), Checks: kept}
}

// Of returns the report of one check.
func (r Report) Of(id string) Report { return r.Only(func(f *Finding) bool { return f.ID == id }) }

// Groups puts together the findings that are the same but for their subject.
func (r Report) Groups() [][]*Finding { return groups(r.Checks) }

func groups(findings []*Finding) [][]*Finding {
	type key struct {
		id, pattern string
		status      Status
		isIdle      bool
	}

	var all [][]*Finding

	index := map[key]int{}

	for _, f := range findings {
		k := key{id: f.ID, pattern: f.pattern, status: f.Status, isIdle: f.IsIdle()}
		if f.Status == Unknown { // one gap often blinds many checks
			k.id = ""
		}

		i, found := index[k]
		if !found {
			i = len(all)
			index[k] = i
			all = append(all, nil)
		}

		all[i] = append(all[i], f)
	}

	return all
}
