package release

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// maxHistory is the number of our revisions that a release keeps.
const maxHistory = 10

// History is the revisions of one release, oldest first.
type History []Revision

// Last returns the newest revision that matches.
func (h History) Last(matches func(Revision) bool) (Revision, bool) {
	for _, r := range slices.Backward(h) {
		if matches(r) {
			return r, true
		}
	}

	return Revision{}, false
}

// Newest returns the newest revision.
func (h History) Newest() (Revision, bool) {
	if len(h) == 0 {
		return Revision{}, false
	}

	return h[len(h)-1], true
}

// AsOf returns what worked at the end of a run.
func (h History) AsOf(run int) (Revision, bool) {
	return h.Last(func(r Revision) bool { return r.Ours() && r.Succeeded() && r.Run() <= run })
}

// Pruned reports whether older revisions may have been deleted.
func (h History) Pruned() bool { return len(h.ours()) >= maxHistory }

// ours returns the revisions that this tool wrote.
func (h History) ours() History {
	return slices.DeleteFunc(slices.Clone(h), func(r Revision) bool { return !r.Ours() })
}

// foreign returns the revisions that anything else wrote.
func (h History) foreign() History { return slices.DeleteFunc(slices.Clone(h), Revision.Ours) }

// appliedObjects returns the objects that may be in the cluster: those of every attempt since the last revision that
// worked, newest first, and then those of that revision.
func (h History) appliedObjects() (render.Objects, error) {
	var all render.Objects

	for _, r := range slices.Backward(h) {
		objects, err := r.objects()
		if err != nil {
			return nil, err
		}

		all = append(all, objects...)

		if r.Succeeded() {
			break
		}
	}

	return all, nil
}

// expired returns the oldest revisions, which make room for one more. The last that worked stays, for a rollback.
func (h History) expired() History {
	excess := max(len(h)+1-maxHistory, 0)
	lastWorking, _ := h.Last(Revision.Succeeded)

	return slices.DeleteFunc(slices.Clone(h[:excess]), func(r Revision) bool { return r == lastWorking })
}

// unfinishedSince returns when the record of the first attempt since the last revision that worked was created, or the
// zero time.
func (h History) unfinishedSince(records []corev1.Secret) time.Time {
	var since time.Time

	for _, revision := range slices.Backward(h) {
		if revision.Succeeded() {
			break
		}

		for _, record := range records {
			if secretRef(record.Namespace, record.Name) == revision.record() {
				since = record.CreationTimestamp.Time
			}
		}
	}

	return since
}

// Histories holds each driver's release.
type Histories map[driver.Name]History

// LoadHistories decodes the records of the releases that have our names, in the namespace of each driver.
func LoadHistories(cluster *collect.Cluster) (Histories, error) {
	all := Histories{}

	for _, d := range driver.All() {
		h, err := decodeHistory(cluster.Records, cluster.Live(d).Namespace, d.ReleaseName())
		if err != nil {
			return nil, err
		}

		all[d] = h
	}

	return all, nil
}

// Runs lists the IDs of the recorded runs, newest first.
func (all Histories) Runs() []int {
	var ids []int

	for _, h := range all {
		for _, r := range h.ours() {
			ids = appendMissing(ids, r.Run())
		}
	}

	slices.Sort(ids)
	slices.Reverse(ids)

	return ids
}
