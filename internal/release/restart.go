package release

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/render"
)

// passwordChangeKey is the annotation that restarts the CSI controller after a new password. The controller reloads
// its Secret by itself, but if one login has failed before that, it creates no more volumes.
//
// The value says nothing about the password. Our own Secret counts its changes under this key, in the same write as
// the password, and the pods' template follows that count. So a run that was cut between the two is finished by the
// next. We do not write to the user's own Secret; there the value is the time at which its data changed.
const passwordChangeKey = "vsphere-install/password-change"

func podAnnotation(key string) []string {
	return []string{"spec", "template", "metadata", "annotations", key}
}

// planRestart makes a step restart the CSI controller if its pods may have had another password.
func (r *Run) planRestart(ctx context.Context, s *Step) error {
	workload := s.Workload(driver.RoleController)
	if workload == nil {
		return nil
	}
	controller := s.change(refOfWorkload(workload))

	var mark string
	var err error
	if s.ownSecret() {
		mark, err = r.markOwnSecret(ctx, s, controller)
	} else {
		mark, err = r.markOfExistingSecret(ctx, s, workload)
	}
	if err != nil || mark == "" {
		return err
	}

	if controller.Action == None {
		// Nothing else may change, not even the drift that --credentials-only leaves alone.
		if !exists(controller.live) || valueAt(controller.live, podAnnotation(passwordChangeKey)...) == mark {
			return nil
		}
		controller.want = essence(controller.live)
	}
	return r.amend(ctx, controller, mark, podAnnotation(passwordChangeKey)...)
}

// markOwnSecret counts a new password on the Secret, and returns the count, or "" if there has been none.
func (r *Run) markOwnSecret(ctx context.Context, s *Step, controller *Change) (string, error) {
	secret := s.change(ref{"v1", "Secret", s.Rendered.Namespace, s.Driver.SecretName()})
	path := []string{"metadata", "annotations", passwordChangeKey}
	mark := valueAt(secret.live, path...)
	if !exists(controller.live) {
		return mark, nil
	}

	was, is := vcentersIn(secret.live), vcentersIn(secret.want)
	s.noteNewServers(was, is)
	if slices.Equal(passwordsOf(was), passwordsOf(is)) {
		return mark, nil
	}

	// The template knows the count even if the Secret has been deleted.
	onSecret, _ := strconv.Atoi(mark)
	onPods, _ := strconv.Atoi(valueAt(controller.live, podAnnotation(passwordChangeKey)...))
	mark = strconv.Itoa(max(onSecret, onPods) + 1)
	return mark, r.amend(ctx, secret, mark, path...)
}

// markOfExistingSecret returns when the user's Secret changed, or "" if no pod of the controller is older than that.
func (r *Run) markOfExistingSecret(ctx context.Context, s *Step, controller *driver.Workload) (string, error) {
	secret, err := r.api.get(ctx, ref{"v1", "Secret", s.Rendered.Namespace, s.Settings.Section(s.Driver).ExistingSecret})
	if err != nil || !exists(secret) {
		return "", err
	}
	pods, err := r.api.Pods(ctx, controller)
	if err != nil {
		return "", err
	}

	changed := dataChangedAt(secret)
	isOlder := func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && pod.CreationTimestamp.Time.Before(changed)
	}
	if !slices.ContainsFunc(pods, isOlder) {
		return "", nil
	}
	return changed.UTC().Format(time.RFC3339), nil
}

// dataChangedAt returns the last write by a client that owns some of a Secret's data.
func dataChangedAt(secret render.Object) time.Time {
	changed := secret.GetCreationTimestamp().Time
	for _, entry := range secret.GetManagedFields() {
		if entry.FieldsV1 == nil || entry.Time == nil {
			continue
		}
		fields := entry.FieldsV1.GetRawBytes()
		ownsData := bytes.Contains(fields, []byte(`"f:data"`)) || bytes.Contains(fields, []byte(`"f:stringData"`))
		if ownsData && entry.Time.After(changed) {
			changed = entry.Time.Time
		}
	}
	return changed
}

// noteNewServers warns of the one change that the old pods do not survive.
func (s *Step) noteNewServers(was, is []config.VCenter) {
	for _, vc := range is {
		known := slices.ContainsFunc(was, func(old config.VCenter) bool { return old.Server == vc.Server })
		if len(was) > 0 && !known {
			s.Notes = append(s.Notes, fmt.Sprintf("the running CSI controller reads the same Secret, and exits on the new server %s; "+
				"if its pods cannot reach that, no volume is provisioned or attached until the rollback", vc.Server))
		}
	}
}

// amend sets one field of a wanted object, and compares it again.
func (r *Run) amend(ctx context.Context, c *Change, value string, path ...string) error {
	if err := unstructured.SetNestedField(c.want.Object, value, path...); err != nil {
		return fmt.Errorf("%s is malformed: %w; check the patches", c.ref, err)
	}
	return r.api.compare(ctx, c)
}

// change returns the entry of an object that the step has.
func (s *Step) change(o ref) *Change {
	return &s.Changes[slices.IndexFunc(s.Changes, func(c Change) bool { return c.ref == o })]
}

// valueAt returns "" if the object or the field does not exist.
func valueAt(o render.Object, path ...string) string {
	if !exists(o) {
		return ""
	}
	value, _, _ := unstructured.NestedString(o.Object, path...)
	return value
}

func vcentersIn(secret render.Object) []config.VCenter {
	text, _ := base64.StdEncoding.DecodeString(valueAt(secret, "data", driver.CSIConfigKey)) // the server has checked it
	return driverconf.ParseCSI(string(text)).Config.VCenters
}

func passwordsOf(vcenters []config.VCenter) (passwords []string) {
	for _, vc := range vcenters {
		passwords = append(passwords, vc.Password)
	}
	slices.Sort(passwords)
	return slices.Compact(passwords)
}
