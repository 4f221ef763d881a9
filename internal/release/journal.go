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
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	journalName  = "vsphere-install-adoption"
	journalLabel = "vsphere-install/adoption=true"
	journalKey   = "journal.json"
)

// adoption is the journal of a take-over. It is written before the first change and deleted after the
// last, so that a later run can still finish the job or put the old install back. It lives in a Secret,
// since the old objects include Secrets.
type adoption struct {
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
	saved     bool
}

func (a *adoption) ref() ref { return ref{"v1", "Secret", a.namespace, journalName} }

// remember keeps the first state that it sees of each object.
func (a *adoption) remember(c Change) {
	known := slices.Contains(a.Created, c.ref) ||
		slices.ContainsFunc(a.Originals, func(u *unstructured.Unstructured) bool { return refOf(render.Object{Unstructured: u}) == c.ref })
	switch {
	case known || c.Action == None:
	case exists(c.live):
		a.Originals = append(a.Originals, essence(c.live).Unstructured)
	default:
		a.Created = append(a.Created, c.ref)
	}
}

func (a *api) loadAdoption(ctx context.Context) (*adoption, error) {
	found, err := a.Secrets(ctx, journalLabel)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	journal := &adoption{namespace: found[0].Namespace, saved: true}
	if err := json.Unmarshal(found[0].Data[journalKey], journal); err != nil || journal.FormatVersion > formatVersion {
		return nil, fmt.Errorf("%s is damaged or from a newer release; finish the adoption with the release that began it", journal.ref())
	}
	return journal, nil
}

func (a *api) saveAdoption(ctx context.Context, journal *adoption) error {
	if journal == nil {
		return nil
	}
	data, err := json.Marshal(journal)
	if err != nil {
		return fmt.Errorf("saving the old install: %w", err)
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: journalName, Labels: map[string]string{"vsphere-install/adoption": "true"}},
		Data:       map[string][]byte{journalKey: data},
	}
	if secrets := a.CoreV1().Secrets(journal.namespace); journal.saved {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	} else {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	}
	return a.Explain("save a copy of the old install", err)
}

// restore puts the old objects back. Ours go first, since they hold the host ports.
func (a *api) restore(ctx context.Context, journal *adoption) error {
	for _, created := range slices.Backward(journal.Created) {
		if err := a.remove(ctx, created); err != nil {
			return err
		}
	}
	for _, original := range journal.Originals {
		want := render.Object{Unstructured: original}
		c := Change{ref: refOf(want), want: want, dropped: func(key string) bool { return !isCounter(key) }}
		err := a.compare(ctx, &c)
		if err == nil && c.Action != None {
			err = a.write(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
