//go:build drivers && linux

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/lab/programs"
)

// realEnv is a lab whose pods run the drivers' own programs, from the directory $LAB_DRIVERS.
type realEnv struct {
	*env
	runtime *programs.Runtime
}

// newRealEnv fails the test at its end if the API server has denied the programs anything.
func newRealEnv(t *testing.T, s setup) *realEnv {
	t.Helper()

	if os.Getenv("LAB_DRIVERS") == "" {
		t.Fatal("LAB_DRIVERS names no directory; see docs/real-drivers.md")
	}

	s.cluster = cmp.Or(s.cluster, current)
	s.cluster.Volumes, s.cluster.RealDrivers = true, true
	e := newEnv(t, s)

	logs := filepath.Join(repoPath(".lab"), "logs", t.Name())
	e.must(os.RemoveAll(logs))
	e.must(os.MkdirAll(logs, 0o755))
	options := programs.Options{Programs: os.Getenv("LAB_DRIVERS"), Scratch: t.TempDir(), Logs: logs}
	runtime := get(programs.Start(e.Cluster, e.vc, options))(e)
	t.Cleanup(func() {
		if err := runtime.Close(); err != nil {
			t.Error(err)
		}

		audit := get(e.Audit())(e)
		for _, denial := range audit.Denials {
			t.Errorf("RBAC: %s", denial)
		}

		t.Logf(
			"%d requests from the programs, %d kinds denied; their logs are in %s",
			audit.Requests,
			len(audit.Denials),
			logs,
		)
	})

	return &realEnv{env: e, runtime: runtime}
}

// requirePrograms names every program that is missing for each of these sets of flags.
func (e *realEnv) requirePrograms(settings ...string) {
	e.Helper()

	var images []string
	for _, flags := range settings {
		images = append(images, strings.Fields(e.ok("images "+flags).stdout)...)
	}

	slices.Sort(images)
	e.must(e.runtime.Require(slices.Compact(images)...))
}

// install runs the command with its real time limits.
func (e *realEnv) install(flags string) result {
	e.Helper()

	began := time.Now()
	r := e.run("install --timeout 5m --settle 10s " + flags)
	e.Logf("install %s took %s:\n%s", flags, time.Since(began).Round(time.Second), r)

	return r
}

// volume is a PVC of the default StorageClass, and a pod that uses it.
type volume struct {
	*realEnv
	name string
}

func (e *realEnv) requestVolume(name string) volume {
	e.Helper()

	e.create(fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %[1]s, namespace: kube-system}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, namespace: kube-system}
spec:
  containers: [{name: app, image: %[2]s}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: %[1]s}}]
`, name, programs.IdleImage))

	return volume{realEnv: e, name: name}
}

func (v volume) pvc() *corev1.PersistentVolumeClaim {
	pvcs := v.CoreV1().PersistentVolumeClaims("kube-system")
	return get(pvcs.Get(v.Context(), v.name, metav1.GetOptions{}))(v.env)
}

func (v volume) pv() *corev1.PersistentVolume {
	return get(v.CoreV1().PersistentVolumes().Get(v.Context(), v.pvc().Spec.VolumeName, metav1.GetOptions{}))(v.env)
}

func (v volume) disk(id string) lab.Disk { return get(v.vc.Disk(v.Context(), id))(v.env) }

// failsWith waits for an event of the PVC that has the text.
func (v volume) failsWith(text string) {
	v.Helper()

	v.eventually("the PVC "+v.name+" fails with "+text, func() bool {
		options := metav1.ListOptions{FieldSelector: "reason=ProvisioningFailed,involvedObject.name=" + v.name}
		events := get(v.CoreV1().Events("kube-system").List(v.Context(), options))(v.env).Items

		return slices.ContainsFunc(events, func(event corev1.Event) bool {
			return strings.Contains(event.Message, text)
		})
	})
}

// attached waits until vCenter has the disk on the VM of the pod's node, and Kubernetes knows it.
func (v volume) attached() volume {
	v.Helper()

	v.eventually("the PVC "+v.name+" is bound", func() bool { return v.pvc().Status.Phase == corev1.ClaimBound })

	id := v.pv().Spec.CSI.VolumeHandle
	v.eventually("the disk of "+v.name+" is attached", func() bool {
		node := get(v.CoreV1().Pods("kube-system").Get(v.Context(), v.name, metav1.GetOptions{}))(v.env).Spec.NodeName
		known := node != "" && strings.Contains(fmt.Sprint(v.node(node).Status.VolumesAttached), id)

		return known && v.disk(id) == lab.Disk{MiB: 1024, VM: node}
	})

	return v
}

// expanded goes as far as the lab can. Only a real kubelet would go on to expand the filesystem.
func (v volume) expanded() volume {
	v.Helper()

	v.patch("persistentvolumeclaims.v1./kube-system/"+v.name, `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
	v.eventually("the disk of "+v.name+" is expanded", func() bool {
		pv := v.pv()
		return pv.Spec.Capacity.Storage().String() == "2Gi" && v.disk(pv.Spec.CSI.VolumeHandle).MiB == 2048
	})

	return v
}

// deleted removes the pod and the PVC, and waits until the PV and the disk are gone.
func (v volume) deleted() {
	v.Helper()

	pv := v.pv()
	v.remove("pods.v1./kube-system/" + v.name)
	v.eventually("the disk of "+v.name+" is detached", func() bool { return v.disk(pv.Spec.CSI.VolumeHandle).VM == "" })

	v.remove("persistentvolumeclaims.v1./kube-system/" + v.name)
	v.eventually("the disk of "+v.name+" is deleted", func() bool {
		_, err := v.CoreV1().PersistentVolumes().Get(v.Context(), pv.Name, metav1.GetOptions{})
		return apierrors.IsNotFound(err) && v.disk(pv.Spec.CSI.VolumeHandle) == lab.Disk{}
	})
}
