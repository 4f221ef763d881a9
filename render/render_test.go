package render_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

func input() render.Input { return inputWithLogin("k8s@vsphere.local", "example") }

func inputWithLogin(username, password string) render.Input {
	profile, _ := profiles.Choose(profiles.Request{VSphere: profiles.VSphereVersion{Major: 8}, Kubernetes: "1.34"})
	vcenter := map[string]any{
		"server":      "vc.example.com",
		"datacenters": []any{"dc"},
		"username":    username,
		"password":    password,
	}

	return render.Input{Profile: profile, Values: map[string]any{"clusterID": "prod-1", "vcenters": []any{vcenter}}}
}

// problemsOf renders an input that must be refused.
func problemsOf(t *testing.T, in render.Input) render.Problems {
	t.Helper()

	_, err := render.Render(in)

	problems, areProblems := errors.AsType[render.Problems](err)
	if !areProblems {
		t.Fatalf("got %v, want problems", err)
	}

	return problems
}

func ExampleRender() {
	out, err := render.Render(input())
	if err != nil {
		fmt.Println(err)
		return
	}

	daemonSets, _ := out.Objects().Split("DaemonSet")
	for _, daemonSet := range daemonSets {
		fmt.Println(daemonSet)
	}

	// Output:
	// DaemonSet kube-system/vsphere-cloud-controller-manager
	// DaemonSet vmware-system-csi/vsphere-csi-node
}

func TestAnUnknownKeyIsRefused(t *testing.T) {
	in := input()
	in.Values["clusterId"] = "x"

	_, err := render.Render(in)
	if !strings.Contains(fmt.Sprint(err), "clusterId") {
		t.Errorf("got %v", err)
	}
}

func TestEveryProblemIsReportedOnce(t *testing.T) {
	// Both charts miss the password, and each has its own fix for it.
	in := inputWithLogin("k8s@vsphere.local", "")
	delete(in.Values, "clusterID")

	var keys []string
	for _, p := range problemsOf(t, in) {
		keys = append(keys, p.Key)
	}

	if want := []string{"vcenters[0].password", "clusterID"}; !slices.Equal(keys, want) {
		t.Errorf("got %q, want %q", keys, want)
	}
}

func TestTheUsersTextCannotEndTheCause(t *testing.T) {
	got := problemsOf(t, inputWithLogin("a; fix: b", "example"))[0]

	if !strings.HasPrefix(got.Cause, `"a; fix: b" is not`) || got.Fix != "use an account with such a name" {
		t.Errorf("the cause is %q, and the fix is %q", got.Cause, got.Fix)
	}

	if got.Message != got.Cause+"; "+got.Fix {
		t.Errorf("the message is %q", got.Message)
	}
}

func TestAnOlderChartKeepsItsMessage(t *testing.T) {
	older, err := charts.Load(charts.CSI)
	if err != nil {
		t.Fatal(err)
	}
	older.Templates = []*chart.File{{
		Name: "templates/secret.yaml",
		Data: []byte(`{{ fail "these values cannot work:\n- a: it is missing; set it\n- b: it is long; shorten it" }}`),
	}}

	in := input()
	in.Charts = map[string]*chart.Chart{charts.CSI: older}

	const want = "a: it is missing; set it\nb: it is long; shorten it"
	if got := problemsOf(t, in).Error(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPatchesHitTheirTargets(t *testing.T) {
	const patch = "{apiVersion: v1, kind: any, metadata: {name: any, labels: {patched: yes-indeed}}}"

	for want, target := range map[string]render.Target{
		"Namespace vmware-system-csi":                      {Kind: "Namespace"},
		"CSIDriver csi.vsphere.vmware.com":                 {Name: `csi\..*`},
		"Service vmware-system-csi/vsphere-csi-controller": {LabelSelector: "app=vsphere-csi-controller"},
		"DaemonSet kube-system/vsphere-cloud-controller-manager": {
			Group: "apps", Version: "v1", Namespace: "kube-.*",
		},
		"DaemonSet vmware-system-csi/vsphere-csi-node": {
			Kind: "DaemonSet", AnnotationSelector: "vsphere-install/driver-version=3.7.3",
		},
	} {
		out, err := renderPatched(target, patch)
		if err != nil {
			t.Fatalf("%+v: %v", target, err)
		}

		var patched []string
		for _, o := range out.Objects() {
			if o.GetLabels()["patched"] != "" {
				patched = append(patched, o.String())
			}
		}

		if !slices.Equal(patched, []string{want}) {
			t.Errorf("%+v patched %q, want %s", target, patched, want)
		}
	}
}

func TestAFailedPatchHasAFix(t *testing.T) {
	in := input()
	in.Patches = []render.Patch{{Patch: "{apiVersion: v1, kind: Service, metadata: {name: 'a; b'}}"}}

	got := problemsOf(t, in)[0]
	if got.Key != "patches[0]" || got.Fix != "correct the patch, or give it a target" {
		t.Errorf("got %+v", got)
	}
}

func TestAFailureNamesThePatchAtFault(t *testing.T) {
	const (
		pod    = "{kind: any, metadata: {name: any}, spec: {template: {spec: {%s}}}}"
		rename = "- {op: replace, path: /metadata/name, value: renamed}"
	)

	for _, malformed := range []string{"volumes: text", "tolerations: [{key: a, key: b}]"} {
		for _, later := range []string{fmt.Sprintf(pod, "hostPID: true"), rename} {
			_, err := renderPatched(render.Target{Kind: "Deployment"}, fmt.Sprintf(pod, malformed), later)

			if text := fmt.Sprint(err); !strings.HasPrefix(text, "patches[0]: ") || strings.Contains(text, "\n") {
				t.Errorf("%s before %s gave %.300s", malformed, later, text)
			}
		}
	}
}

func TestAPanicOfKustomizeIsAnError(t *testing.T) {
	in := input()
	in.Patches = []render.Patch{
		{Patch: "- {op: replace, path: /metadata/labels, value: [a]}", Target: &render.Target{Kind: "Service"}},
		{Patch: "- {op: remove, path: /spec}", Target: &render.Target{LabelSelector: "a=b"}},
	}

	if got := problemsOf(t, in)[0]; !strings.HasPrefix(got.Cause, "kustomize cannot apply it") {
		t.Errorf("got %+v", got)
	}
}

func TestAPatchCannotCopyAPassword(t *testing.T) {
	const copyConfig = "- {op: copy, from: /data/csi-vsphere.conf, path: /metadata/annotations/copy}"

	secretsOf := func(out render.Output, err error) render.Objects {
		if err != nil {
			t.Fatal(err)
		}
		secrets, _ := out.Objects().Split("Secret")

		return secrets
	}

	plain := secretsOf(render.Render(input()))
	patched := secretsOf(renderPatched(render.Target{Name: "vsphere-config-secret"}, copyConfig))

	for i := range plain {
		if !reflect.DeepEqual(patched[i].Object["data"], plain[i].Object["data"]) {
			t.Errorf("%s has the data %v", patched[i], patched[i].Object["data"])
		}
	}

	if got := patched[1].GetAnnotations()["copy"]; got != "withheld" {
		t.Errorf("the patch has copied %q", got)
	}
}
