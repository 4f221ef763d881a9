package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/render"
)

// Role is what a workload does.
type Role string

// The roles. A workload that is no vSphere driver has none.
const (
	RoleCPI        Role = "CPI"
	RoleController Role = "CSI controller"
	RoleNode       Role = "CSI node plugin"
	RoleWindows    Role = "CSI node plugin for Windows"
)

// Driver returns the driver that a role belongs to.
func (r Role) Driver() config.Driver {
	if r == RoleCPI {
		return config.DriverCPI
	}
	return config.DriverCSI
}

// IsNodePlugin reports whether the role is the CSI driver's on Linux or Windows nodes.
func (r Role) IsNodePlugin() bool { return r == RoleNode || r == RoleWindows }

// The marks on our objects.
const (
	// VersionAnnotation holds the driver's version, for images whose tag does not show it.
	VersionAnnotation = "vsphere-install/driver-version"
	// EarlierVersionLabel holds, on a release record, the version that was live before that run.
	EarlierVersionLabel = "vsphere-install/earlier-version"
	// SecretChecksum is the same on a credential Secret and on the workload that it was rendered with.
	SecretChecksum = "vsphere-install/secret-checksum"
	// FieldManager is the name under which this tool writes.
	FieldManager = "vsphere-install"

	partOfLabel, partOfValue = "app.kubernetes.io/part-of", "vsphere-install"
)

// FromOurChart reports whether one of our charts rendered an object, whoever applied it.
func FromOurChart(o metav1.Object) bool {
	return o.GetLabels()[partOfLabel] == partOfValue
}

// Workload is a Deployment or a DaemonSet.
type Workload struct {
	Kind string
	metav1.ObjectMeta
	Selector *metav1.LabelSelector
	Pod      corev1.PodTemplateSpec
	Role     Role
	// Main is the driver's own container.
	Main corev1.Container
	// Desired and Ready count pods.
	Desired, Ready int
	// RolledOut is true if every pod is new and available.
	RolledOut bool
}

// OfDeployment describes a Deployment.
func OfDeployment(d *appsv1.Deployment) *Workload {
	w := &Workload{Kind: "Deployment", ObjectMeta: d.ObjectMeta, Selector: d.Spec.Selector, Pod: d.Spec.Template}
	w.Desired, w.Ready = int(config.Or(d.Spec.Replicas, 1)), int(d.Status.ReadyReplicas)
	w.RolledOut = d.Status.ObservedGeneration == d.Generation && d.Status.UpdatedReplicas == d.Status.Replicas && d.Status.UnavailableReplicas == 0
	return w.identify()
}

// OfDaemonSet describes a DaemonSet.
func OfDaemonSet(d *appsv1.DaemonSet) *Workload {
	w := &Workload{Kind: "DaemonSet", ObjectMeta: d.ObjectMeta, Selector: d.Spec.Selector, Pod: d.Spec.Template}
	w.Desired, w.Ready = int(d.Status.DesiredNumberScheduled), int(d.Status.NumberReady)
	w.RolledOut = d.Status.ObservedGeneration == d.Generation && d.Status.UpdatedNumberScheduled == d.Status.DesiredNumberScheduled && d.Status.NumberUnavailable == 0
	return w.identify()
}

// WorkloadsIn returns the workloads among rendered objects.
func WorkloadsIn(objects render.Objects) ([]*Workload, error) {
	var all []*Workload
	for _, o := range objects {
		var err error
		switch o.GetKind() {
		case "Deployment":
			var d appsv1.Deployment
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &d)
			all = append(all, OfDeployment(&d))
		case "DaemonSet":
			var d appsv1.DaemonSet
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &d)
			all = append(all, OfDaemonSet(&d))
		}
		if err != nil {
			return nil, fmt.Errorf("%s is malformed: %w; check the patches", o, err)
		}
	}
	return all, nil
}

// identify goes by what a container runs, because every chart names things differently.
func (w *Workload) identify() *Workload {
	for _, c := range w.Pod.Spec.Containers {
		vsphere := strings.Contains(c.Name, "vsphere") || strings.Contains(c.Image, "vsphere") || Env(c, "VSPHERE_CSI_CONFIG") != ""
		switch mode := Env(c, "X_CSI_MODE"); {
		case Flag(c, "cloud-provider") == "vsphere" && Flag(c, "cloud-config") != "" && !strings.Contains(c.Name, "kube-"):
			w.Role = RoleCPI
		case vsphere && mode == "controller":
			w.Role = RoleController
		case vsphere && mode == "node" && w.Pod.Spec.NodeSelector[corev1.LabelOSStable] == "windows":
			w.Role = RoleWindows
		case vsphere && mode == "node":
			w.Role = RoleNode
		default:
			continue
		}
		w.Main = c
		break
	}
	return w
}

// String names the workload as render.Object does.
func (w *Workload) String() string { return w.Kind + " " + w.Namespace + "/" + w.Name }

// Foreign reports whether the workload is another installer's.
func (w *Workload) Foreign() bool { return w.Annotations[VersionAnnotation] == "" }

// Version returns the driver's version, or "" if nothing shows it.
func (w *Workload) Version() string {
	return cmp.Or(version.OfImage(w.Main.Image), version.Core(w.Annotations[VersionAnnotation]))
}

// Container returns the first container whose name or image has that part, such as "resizer".
func (w *Workload) Container(part string) (corev1.Container, bool) {
	for _, c := range w.Pod.Spec.Containers {
		if strings.Contains(c.Name, part) || strings.Contains(c.Image, part+":") {
			return c, true
		}
	}
	return corev1.Container{}, false
}

func (w *Workload) selecting() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(w.Selector)}
}

// DeletesNodes reports whether a CPI deletes the nodes that it finds no VM for.
func (w *Workload) DeletesNodes() bool {
	return !slices.ContainsFunc(w.Main.Env, func(v corev1.EnvVar) bool { return v.Name == "SKIP_NODE_DELETION" })
}

// KubeletDir returns the kubelet directory that a node plugin mounts, or "".
func (w *Workload) KubeletDir() string {
	for _, volume := range w.Pod.Spec.Volumes {
		if volume.HostPath == nil {
			continue
		}
		if dir, ok := strings.CutSuffix(strings.TrimSuffix(volume.HostPath.Path, "/"), "/plugins_registry"); ok {
			return strings.TrimSuffix(dir, "/")
		}
	}
	return ""
}

// Env returns the literal value of a container's variable.
func Env(c corev1.Container, name string) string {
	for _, v := range c.Env {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}

// Flag returns the value of a container's flag. Of a repeated one the last counts, except that feature gates add up.
func Flag(c corev1.Container, name string) string {
	var values []string
	args := slices.Concat(c.Command, c.Args)
	for i, arg := range args {
		if value, ok := strings.CutPrefix(strings.TrimLeft(arg, "-"), name+"="); ok {
			values = append(values, value)
		} else if arg == "--"+name && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	if name != "feature-gates" && len(values) > 0 {
		return values[len(values)-1]
	}
	return strings.Join(values, ",")
}
