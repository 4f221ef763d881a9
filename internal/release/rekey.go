package release

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// kubectlManager is the field manager of "kubectl apply --server-side", with which users write these Secrets. Under
// any other name, our write would make their next one fail with a conflict.
const kubectlManager = "kubectl"

// Rekey gives new passwords to a driver that runs our manifests, and has no release of ours. It edits the live Secret
// instead of rendering one, since the file may be ahead of the manifests in other settings.
type Rekey struct {
	Driver driver.Name
	// Reverter names what applies the Secret, and so will put the old password back. It is empty if nothing does.
	Reverter string
	// Controller is the CSI controller if it is to be restarted, and nil otherwise.
	Controller *driver.Workload

	api  *api
	live *corev1.Secret
	// data has the keys that change.
	data map[string][]byte
	// mark is as in passwordChangeAnnotation.
	mark string
}

// PrepareRekey takes the passwords by vCenter. It returns nil if the driver's Secret is not one that our chart has
// rendered, and writes nothing.
func PrepareRekey(
	ctx context.Context, cluster *collect.Cluster, name driver.Name, passwords map[string]string,
) (*Rekey, error) {
	installed := cluster.Driver(name)
	ours := evidence.Object{Kind: "Secret", Namespace: installed.Namespace, Name: name.SecretName()}

	if !slices.Equal(installed.Config.Value.PasswordSources(), []evidence.Object{ours}) {
		return nil, nil
	}

	live, err := cluster.Client.Secret(ctx, ours.Namespace, ours.Name)
	if live == nil || live.Annotations[driver.SecretChecksum] == "" {
		return nil, err
	}

	k := &Rekey{Driver: name, Reverter: reverterOf(live), api: newAPI(cluster.Client), live: live}

	k.data, err = changedData(live, name, passwords)
	if err != nil {
		return nil, err
	}

	if controller := installed.Workload(driver.RoleController); controller != nil {
		k.planRestart(controller)
	}

	return k, k.write(ctx, dryRun)
}

// changedData returns those of a Secret's keys that get another value with the passwords.
func changedData(secret *corev1.Secret, name driver.Name, passwords map[string]string) (map[string][]byte, error) {
	data := maps.Clone(secret.Data)

	for server, password := range passwords {
		if !name.ConfigInSecret() {
			_, key := driverconf.LoginKeys(data, server)
			data[key] = []byte(password)

			continue
		}

		text, isReplaced := driverconf.WithCSIPassword(string(data[driver.CSIConfigKey]), server, password)
		if !isReplaced {
			return nil, problem.New("the Secret %s/%s has been edited since it was rendered",
				secret.Namespace, secret.Name).WithFix("apply it again, from: vsphere-install render --secrets only")
		}

		data[driver.CSIConfigKey] = []byte(text)
	}

	maps.DeleteFunc(data, func(key string, value []byte) bool { return bytes.Equal(value, secret.Data[key]) })

	return data, nil
}

// planRestart also finishes a restart that was cut off after the Secret had been written.
func (k *Rekey) planRestart(controller *driver.Workload) {
	onSecret := k.live.Annotations[passwordChangeAnnotation]
	onPods := controller.Pod.Annotations[passwordChangeAnnotation]

	k.mark = onSecret
	if len(k.data) > 0 {
		k.mark = countAfter(onSecret, onPods)
	}

	if k.mark != "" && k.mark != onPods {
		k.Controller = controller
	}
}

// reverterOf goes by a Secret's marks.
func reverterOf(secret *corev1.Secret) string {
	switch owner := driver.OwnerOf(secret); {
	case owner.Controller != nil:
		return "the " + owner.Controller.Kind + " " + owner.Controller.Name
	case owner.FluxHelmRelease != "":
		return "the Flux HelmRelease " + owner.FluxHelmRelease
	case owner.FluxKustomization != "":
		return "the Flux Kustomization " + owner.FluxKustomization
	case owner.ArgoCD:
		return "Argo CD"
	case owner.Bootstrap != "":
		return owner.Bootstrap.Title()
	case owner.FromAddon:
		return "the file " + owner.AddonName + " in the servers' manifests directory"
	case owner.ReleaseName != "":
		return "the Helm release " + owner.ReleaseNamespace + "/" + owner.ReleaseName
	default:
		return ""
	}
}

// Secret names the Secret.
func (k *Rekey) Secret() string { return k.secretRef().String() }

func (k *Rekey) secretRef() ref { return secretRef(k.live.Namespace, k.live.Name) }

// Changes lists what Execute writes.
func (k *Rekey) Changes() []Change {
	var changes []Change

	if len(k.data) > 0 {
		changes = append(changes, Change{Action: Update, ref: k.secretRef(), summary: "its passwords change"})
	}

	if k.Controller != nil {
		changes = append(changes, Change{Action: Update, ref: refOfWorkload(k.Controller), summary: "its pods restart"})
	}

	return changes
}

// Execute writes the Secret, and then restarts the controller.
func (k *Rekey) Execute(ctx context.Context) error { return k.write(ctx, persist) }

func (k *Rekey) write(ctx context.Context, mode writeMode) error {
	if len(k.data) > 0 {
		if err := k.writeSecret(ctx, mode); err != nil {
			return k.api.Explain("write "+k.Secret(), err)
		}
	}

	if k.Controller == nil {
		return nil
	}

	return k.api.Explain("restart "+k.Controller.String(), k.restart(ctx, mode))
}

func (k *Rekey) writeSecret(ctx context.Context, mode writeMode) error {
	// An apply takes away what its manager has applied before, unless it repeats that.
	secret, err := corev1ac.ExtractSecret(k.live, kubectlManager)
	if err != nil {
		return err
	}

	secret.WithResourceVersion(k.live.ResourceVersion).WithData(k.data)

	if k.mark != "" {
		secret.WithAnnotations(map[string]string{passwordChangeAnnotation: k.mark})
	}

	options := metav1.ApplyOptions{FieldManager: kubectlManager, Force: true, DryRun: mode.dryRunOption()}
	_, err = k.api.CoreV1().Secrets(k.live.Namespace).Apply(ctx, secret, options)

	return err
}

// restart sets one annotation that no manifest has, so that the next sync from Git leaves it alone.
func (k *Rekey) restart(ctx context.Context, mode writeMode) error {
	patch := fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {%q: %q}}}}}`,
		passwordChangeAnnotation, k.mark)
	options := metav1.PatchOptions{FieldManager: driver.Tool, DryRun: mode.dryRunOption()}

	_, err := k.api.AppsV1().Deployments(k.Controller.Namespace).
		Patch(ctx, k.Controller.Name, types.MergePatchType, patch, options)

	return err
}
