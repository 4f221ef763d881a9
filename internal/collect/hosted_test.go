package collect

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

func TestWhoseDriverAWorkloadIs(t *testing.T) {
	const remote = "https://192.0.2.1:6443"

	var (
		fromSecret = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "kubeconfig"}}
		fromNode   = corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}
		unreadable = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	)

	for name, c := range map[string]struct {
		server, ca  string
		volume      corev1.VolumeSource
		hostNetwork bool
		hosted      bool
	}{
		"another server and CA":      {server: remote, ca: "other CA", volume: fromSecret, hosted: true},
		"no CA":                      {server: remote, volume: fromSecret, hosted: true},
		"a file that cannot be read": {volume: unreadable, hosted: true},
		"an API server in its pod": {
			server: "https://localhost:6443", ca: "other CA", volume: fromSecret, hosted: true,
		},
		"the API server of its node":  {server: "https://127.0.0.1:6443", volume: fromSecret, hostNetwork: true},
		"this cluster's Service":      {server: "https://kubernetes.default.svc", volume: fromSecret},
		"this cluster's CA":           {server: remote, ca: "own CA", volume: fromSecret},
		"a file of the control plane": {volume: fromNode},
	} {
		// In kube-system, only another CA shows that it is hosted.
		for namespace, want := range map[string]bool{"tenant": c.hosted, "kube-system": c.ca == "other CA"} {
			w := &driver.Workload{Role: driver.RoleCPI, ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}
			w.Main.Args = []string{"--kubeconfig=/etc/kube/value"}
			w.Main.VolumeMounts = []corev1.VolumeMount{{Name: "v", MountPath: "/etc/kube"}}
			w.Pod.Spec.HostNetwork = c.hostNetwork
			w.Pod.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: c.volume}}

			got, err := servesAnotherCluster(t.Context(), withKubeconfig(t, c.server, c.ca), w)
			if got != want || err != nil {
				t.Errorf("%s, in %s: got %v, %v", name, namespace, got, err)
			}
		}
	}
}

// withKubeconfig returns a cluster in which every namespace has a kubeconfig for a server, and the cluster's own CA.
func withKubeconfig(t *testing.T, server, ca string) *kube.Client {
	t.Helper()

	kubeconfig := fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %q}}]}`,
		server, base64.StdEncoding.EncodeToString([]byte(ca)))

	objects := map[string]runtime.Object{
		"kubeconfig":       &corev1.Secret{Data: map[string][]byte{"value": []byte(kubeconfig)}},
		"kube-root-ca.crt": &corev1.ConfigMap{Data: map[string]string{"ca.crt": "own CA\n"}},
	}

	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(objects[path.Base(r.URL.Path)]) // the client shows a failure
	}))
	t.Cleanup(api.Close)

	access := kube.Access{Kubeconfig: os.DevNull}
	access.Overrides.ClusterInfo.Server = api.URL

	client, err := kube.Connect(access)
	if err != nil {
		t.Fatal(err)
	}

	return client
}
