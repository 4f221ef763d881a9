package render_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

func input() render.Input {
	profile, _ := profiles.Choose(profiles.Request{VSphere: profiles.VSphereVersion{Major: 8}, Kubernetes: "1.34"})
	return render.Input{Profile: profile, Values: map[string]any{
		"clusterID": "prod-1",
		"vcenters":  []any{map[string]any{"server": "vc.example.com", "datacenters": []any{"dc"}, "username": "k8s@vsphere.local", "password": "example"}},
	}}
}

func ExampleRender() {
	out, err := render.Render(input())
	workloads, _ := out.Objects().Split("DaemonSet")
	fmt.Println(workloads, err)
	// Output: [DaemonSet kube-system/vsphere-cloud-controller-manager DaemonSet vmware-system-csi/vsphere-csi-node] <nil>
}

func TestValuesAreChecked(t *testing.T) {
	in := input()
	delete(in.Values, "clusterID")
	_, err := render.Render(in)
	if problems, ok := errors.AsType[render.Problems](err); !ok || len(problems) != 1 || problems[0].Key != "clusterID" {
		t.Errorf("without an ID: %v", err)
	}
	in.Values["clusterId"] = "x"
	if _, err := render.Render(in); err == nil || !strings.Contains(err.Error(), "clusterId") {
		t.Errorf("with an unknown key: %v", err)
	}
}

func TestPatchesHitTheirTargets(t *testing.T) {
	const patch = "{apiVersion: v1, kind: any, metadata: {name: any, labels: {patched: yes-indeed}}}"
	for _, c := range []struct {
		target render.Target
		want   string
	}{
		{render.Target{Kind: "Namespace"}, "[Namespace vmware-system-csi]"},
		{render.Target{Group: "apps", Version: "v1", Namespace: "kube-.*"}, "[DaemonSet kube-system/vsphere-cloud-controller-manager]"},
		{render.Target{Name: "csi\\..*"}, "[CSIDriver csi.vsphere.vmware.com]"},
		{render.Target{LabelSelector: "app=vsphere-csi-controller"}, "[Service vmware-system-csi/vsphere-csi-controller]"},
		{render.Target{Kind: "DaemonSet", AnnotationSelector: "vsphere-install/driver-version=3.7.3"}, "[DaemonSet vmware-system-csi/vsphere-csi-node]"},
	} {
		in := input()
		in.Patches = []render.Patch{{Patch: patch, Target: &c.target}}
		out, err := render.Render(in)
		var patched render.Objects
		for _, o := range out.Objects() {
			if o.GetLabels()["patched"] != "" {
				patched = append(patched, o)
			}
		}
		if err != nil || fmt.Sprint(patched) != c.want {
			t.Errorf("%+v patched %v, %v; want %s", c.target, patched, err, c.want)
		}
	}
}

func TestAPatchCannotCopyAPassword(t *testing.T) {
	secretsOf := func(out render.Output, err error) render.Objects {
		if err != nil {
			t.Fatal(err)
		}
		secrets, _ := out.Objects().Split("Secret")

		return secrets
	}

	plain := secretsOf(render.Render(input()))
	patched := secretsOf(renderPatched(render.Target{Name: "vsphere-config-secret"},
		"- {op: copy, from: /data/csi-vsphere.conf, path: /metadata/annotations/copy}"))

	for i := range plain {
		if !reflect.DeepEqual(patched[i].Object["data"], plain[i].Object["data"]) {
			t.Errorf("%s has the data %v", patched[i], patched[i].Object["data"])
		}
	}
	if got := patched[1].GetAnnotations()["copy"]; got != "withheld" {
		t.Errorf("the patch has copied %q", got)
	}
}
