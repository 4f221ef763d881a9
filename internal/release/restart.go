package release

import (
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// passwordChangeAnnotation restarts the CSI controller after a new password. The controller reloads its Secret by
// itself, but if one login has failed before that, it creates no more volumes.
//
// The value, its mark, says nothing about the password. Our own Secret counts its changes under this key, in the same
// write as the password, and the pods' template follows that count. So a run that was cut between the two is finished
// by the next. We do not write to the user's own Secret; there the mark is the time at which its data changed.
const passwordChangeAnnotation = "vsphere-install/password-change"

// planRestart makes a step restart the CSI controller if its pods may have had another password.
func (r *Run) planRestart(ctx context.Context, s *Step) error {
	workload := s.Workload(driver.RoleController)
	if workload == nil {
		return nil
	}

	controller := s.change(refOfWorkload(workload))

	var (
		mark string
		err  error
	)

	if s.hasOwnSecret() {
		mark, err = r.markOwnSecret(ctx, s, controller.live)
	} else {
		mark, err = r.markOfExistingSecret(ctx, s, workload)
	}

	if err != nil || !needsMark(*controller, mark) {
		return err
	}

	// Nothing else may change, not even the drift that --credentials-only leaves alone.
	if controller.Action == None {
		controller.want = withoutServerFields(controller.live)
	}

	return r.api.amend(ctx, controller, mark, podAnnotationPath(passwordChangeAnnotation))
}

// needsMark reports whether a mark must be put on the controller's planned template.
func needsMark(controller Change, mark string) bool {
	if mark == "" {
		return false
	}

	if controller.Action != None {
		return true
	}

	return exists(controller.live) && markOnPods(controller.live) != mark
}

func markOnPods(controller render.Object) string {
	return stringAt(controller, podAnnotationPath(passwordChangeAnnotation)...)
}

func markOnSecret(secret render.Object) string {
	return stringAt(secret, annotationPath(passwordChangeAnnotation)...)
}

// markOwnSecret counts a new password on the Secret, and returns the count, or "" if there has been none.
func (r *Run) markOwnSecret(ctx context.Context, s *Step, liveController render.Object) (string, error) {
	secret := s.change(s.ownSecretRef())
	if !exists(liveController) {
		return markOnSecret(secret.live), nil
	}

	before, after := vcentersIn(secret.live), vcentersIn(secret.want)
	s.Notes = append(s.Notes, newServerNotes(before, after)...)

	if !changesPasswords(before, after) {
		return markOnSecret(secret.live), nil
	}

	mark := countAfter(markOnSecret(secret.live), markOnPods(liveController))

	return mark, r.api.amend(ctx, secret, mark, annotationPath(passwordChangeAnnotation))
}

// countAfter also takes the mark of the controller's template, which knows the count even if the Secret has been
// deleted.
func countAfter(onSecret, onPods string) string {
	secretCount, _ := strconv.Atoi(onSecret)
	podsCount, _ := strconv.Atoi(onPods)

	return strconv.Itoa(max(secretCount, podsCount) + 1)
}

// vcentersIn reads the CSI driver's Secret, which may not exist.
func vcentersIn(secret render.Object) []config.VCenter {
	// The server has checked the encoding.
	text, _ := base64.StdEncoding.DecodeString(stringAt(secret, "data", driver.CSIConfigKey))

	return driverconf.ParseCSI(string(text)).Config.VCenters
}

func changesPasswords(before, after []config.VCenter) bool {
	return !passwordsOf(before).Equal(passwordsOf(after))
}

func passwordsOf(vcenters []config.VCenter) sets.Set[string] {
	passwords := sets.New[string]()
	for _, vc := range vcenters {
		passwords.Insert(vc.Password)
	}

	return passwords
}

// newServerNotes warn of the one change that the old pods do not survive.
func newServerNotes(before, after []config.VCenter) []string {
	if len(before) == 0 {
		return nil
	}

	var notes []string

	for _, vc := range after {
		if slices.ContainsFunc(before, func(old config.VCenter) bool { return old.Server == vc.Server }) {
			continue
		}

		notes = append(notes, "the running CSI controller reads the same Secret, and exits on the new server "+
			vc.Server+"; if its pods cannot reach that, no volume is provisioned or attached until the rollback")
	}

	return notes
}

func (r *Run) markOfExistingSecret(ctx context.Context, s *Step, controller *driver.Workload) (string, error) {
	secret, err := r.api.get(ctx, s.existingSecretRef())
	if err != nil || !exists(secret) {
		return "", err
	}

	pods, err := r.api.Pods(ctx, controller)
	if err != nil {
		return "", err
	}

	return markIfPodsAreOlder(secret, pods), nil
}

// markIfPodsAreOlder returns when the data of the user's Secret changed, or "" if no running pod is older than that.
func markIfPodsAreOlder(secret metav1.Object, pods []corev1.Pod) string {
	changed := dataChangedAt(secret)

	for _, pod := range pods {
		isRunning := pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil
		if isRunning && pod.CreationTimestamp.Time.Before(changed) {
			return changed.UTC().Format(time.RFC3339)
		}
	}

	return ""
}

// dataChangedAt returns the time of the last write by a client that owns some of a Secret's data.
func dataChangedAt(secret metav1.Object) time.Time {
	changed := secret.GetCreationTimestamp().Time

	for _, entry := range secret.GetManagedFields() {
		if entry.FieldsV1 == nil || entry.Time == nil {
			continue
		}

		ownsData := containsAny(string(entry.FieldsV1.GetRawBytes()), `"f:data"`, `"f:stringData"`)
		if ownsData && entry.Time.After(changed) {
			changed = entry.Time.Time
		}
	}

	return changed
}

// amend sets one field of a wanted object, and compares it again.
func (a *api) amend(ctx context.Context, c *Change, value string, path []string) error {
	if err := unstructured.SetNestedField(c.want.Object, value, path...); err != nil {
		return problem.New("%s is malformed: %w", c.ref, err).WithFix("check the patches")
	}

	return a.compare(ctx, c)
}
