package kube

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestWhoseDriverAWorkloadIs(t *testing.T) {
	const remote = "https://192.0.2.1:6443"

	fromSecret := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "kubeconfig"}}

	for name, c := range map[string]struct {
		server, ca  string
		volume      corev1.VolumeSource
		hostNetwork bool
		hosted      bool
	}{
		"another server and CA":       {remote, "other CA", fromSecret, false, true},
		"no CA":                       {remote, "", fromSecret, false, true},
		"a file that cannot be read":  {"", "", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}, false, true},
		"an API server in its pod":    {"https://localhost:6443", "other CA", fromSecret, false, true},
		"the API server of its node":  {"https://127.0.0.1:6443", "", fromSecret, true, false},
		"this cluster's Service":      {"https://kubernetes.default.svc", "", fromSecret, false, false},
		"this cluster's CA":           {remote, "own CA", fromSecret, false, false},
		"a file of the control plane": {"", "", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}, false, false},
	} {
		kubeconfig := fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %q}}]}`, c.server, base64.StdEncoding.EncodeToString([]byte(c.ca)))

		objects := map[string]any{
			"kubeconfig":       corev1.Secret{Data: map[string][]byte{"value": []byte(kubeconfig)}},
			"kube-root-ca.crt": corev1.ConfigMap{Data: map[string]string{"ca.crt": "own CA\n"}},
		}
		client := connectAs(t, "{token: t}", Access{}, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(objects[path.Base(r.URL.Path)]) // the client shows a failure
		})

		w := &driver.Workload{Role: driver.RoleCPI, ObjectMeta: metav1.ObjectMeta{Namespace: "tenant"}, Main: corev1.Container{
			Args:         []string{"--kubeconfig=/etc/kube/value"},
			VolumeMounts: []corev1.VolumeMount{{Name: "v", MountPath: "/etc/kube"}},
		}}
		w.Pod.Spec = corev1.PodSpec{HostNetwork: c.hostNetwork, Volumes: []corev1.Volume{{Name: "v", VolumeSource: c.volume}}}

		if hosted, err := client.servesAnotherCluster(t.Context(), w); hosted != c.hosted || err != nil {
			t.Errorf("%s: got %v, %v", name, hosted, err)
		}

		// In kube-system, only another CA shows that it is hosted.
		w.Namespace = metav1.NamespaceSystem
		if hosted, err := client.servesAnotherCluster(t.Context(), w); hosted != (c.ca == "other CA") || err != nil {
			t.Errorf("%s, in kube-system: got %v, %v", name, hosted, err)
		}
	}
}
