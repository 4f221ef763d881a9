package release

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// The Secret that holds the journal.
const (
	journalName  = "vsphere-install-adoption"
	journalLabel = "vsphere-install/adoption"
	journalKey   = "journal.json"
)

// journal is the record of an adoption. It is written before the first change and deleted after the last, so that a
// later run can still finish the job or put the old install back. It lives in a Secret, since the old objects include
// Secrets.
type journal struct {
	FormatVersion int           `json:"formatVersion"`
	Run           int           `json:"run"`
	Drivers       []driver.Name `json:"drivers"`
	// Originals are the objects as they were, and Created those that were not there.
	Originals []*unstructured.Unstructured `json:"originals"`
	Created   []ref                        `json:"created"`
	// Leftovers and Records are deleted once ours works.
	Leftovers []ref `json:"leftovers"`
	Records   []ref `json:"records"`

	namespace string
	// resumed is true if an earlier attempt has saved the journal.
	resumed bool
}

func (j *journal) ref() ref { return secretRef(j.namespace, journalName) }

// covers reports whether a driver is adopted. It may be called on nil.
func (j *journal) covers(d driver.Name) bool { return j != nil && slices.Contains(j.Drivers, d) }

// hasLeftover may be called on nil.
func (j *journal) hasLeftover(o ref) bool { return j != nil && slices.Contains(j.Leftovers, o) }

// addDriver notes that a driver is adopted. A new journal goes to the namespace of the last one. That is the CSI
// driver's if both are adopted, since its Secret is among the copies.
func (j *journal) addDriver(d driver.Name, namespace string) {
	j.Drivers = appendMissing(j.Drivers, d)

	if !j.resumed {
		j.namespace = namespace
	}
}

// remember keeps the first state that it sees of each object that changes.
func (j *journal) remember(c Change) {
	isOriginal := func(u *unstructured.Unstructured) bool { return refOf(render.Object{Unstructured: u}) == c.ref }
	isKnown := slices.Contains(j.Created, c.ref) || slices.ContainsFunc(j.Originals, isOriginal)

	if isKnown || c.Action == None {
		return
	}

	if exists(c.live) {
		j.Originals = append(j.Originals, withoutServerFields(c.live).Unstructured)
	} else {
		j.Created = append(j.Created, c.ref)
	}
}

// isCommitted reports whether an earlier attempt got as far as marking a revision as deployed. From then on the old
// install is not put back.
func (j *journal) isCommitted(steps []*Step) bool {
	return j.resumed && slices.ContainsFunc(steps, func(s *Step) bool {
		newest, found := s.history.Newest()

		return j.covers(s.Driver) && found && newest.Ours() && newest.Succeeded() && newest.Run() >= j.Run
	})
}

// finalDeletions lists what is left to delete once all steps work. It spares what a step has made ours, and leaves out
// the workloads that a step has deleted already.
func (j *journal) finalDeletions(steps []*Step) []ref {
	isSettled := func(c Change) bool { return c.Action != Delete || c.ref.isWorkload() }

	return slices.DeleteFunc(slices.Concat(j.Records, j.Leftovers), func(o ref) bool {
		return slices.ContainsFunc(steps, func(s *Step) bool { return s.hasChange(o, isSettled) })
	})
}

// loadJournal returns nil if no adoption is unfinished.
func (a *api) loadJournal(ctx context.Context) (*journal, error) {
	secrets, err := a.Secrets(ctx, journalLabel+"=true")
	if err != nil || len(secrets) == 0 {
		return nil, err
	}

	return decodeJournal(secrets[0])
}

func decodeJournal(secret corev1.Secret) (*journal, error) {
	j := &journal{namespace: secret.Namespace, resumed: true}

	err := json.Unmarshal(secret.Data[journalKey], j)
	if err != nil || j.FormatVersion > formatVersion {
		return nil, problem.New("%s is damaged or from a newer release", j.ref()).
			WithFix("finish the adoption with the release that began it")
	}

	return j, nil
}

func (a *api) saveJournal(ctx context.Context, j *journal) error {
	data, err := json.Marshal(j)
	if err != nil {
		return fmt.Errorf("saving the old install: %w", err)
	}

	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: journalName, Labels: map[string]string{journalLabel: "true"}},
		Data:       map[string][]byte{journalKey: data},
	}

	secrets := a.CoreV1().Secrets(j.namespace)
	if j.resumed {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	} else {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	}

	return a.Explain("save a copy of the old install", err)
}

// restore puts the old objects back. Ours go first, since they hold the host ports.
func (a *api) restore(ctx context.Context, j *journal) error {
	for _, created := range slices.Backward(j.Created) {
		if err := a.remove(ctx, created); err != nil {
			return err
		}
	}

	for _, original := range j.Originals {
		if err := a.restoreObject(ctx, render.Object{Unstructured: original}); err != nil {
			return err
		}
	}

	return nil
}

func (a *api) restoreObject(ctx context.Context, original render.Object) error {
	c := Change{
		ref:        refOf(original),
		want:       original,
		isStaleKey: func(key string) bool { return !isRolloutCounter(key) },
	}

	if err := a.compare(ctx, &c); err != nil {
		return err
	}

	if c.Action == None {
		return nil
	}

	return a.write(ctx, c)
}
