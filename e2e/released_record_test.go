//go:build record

package e2e

import (
	"cmp"
	"encoding/base64"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

var (
	releasedProgram = flag.String("program", "", "the absolute path of the released program")
	releasedCommit  = flag.String("commit", "", "the released commit, which names the new directory")
)

// TestRecordRelease writes a new directory of testdata/released. The README there says how to run it.
func TestRecordRelease(t *testing.T) {
	if *releasedProgram == "" || *releasedCommit == "" {
		t.Fatal("pass -program and -commit")
	}

	sops, err := lab.Program("go-sops", "sops")
	if err != nil {
		t.Fatal(err)
	}

	t.Setenv("PATH", filepath.Dir(sops)+string(filepath.ListSeparator)+os.Getenv("PATH"))

	// Mkdir fails on a directory that exists, so a recording is never overwritten.
	r := recording(*releasedCommit)

	err = os.Mkdir(r.path(), 0o755)
	if err != nil {
		t.Fatal(err)
	}

	e := newRecordingLab(t, "7.0U3")
	r.recordConfigAndFacts(e, recordedSite70)
	r.recordDirectory(e, recordedSite70, "manifests", "omit")

	// The adoption comes before the topology, which the old install does not have.
	e = newRecordingLab(t, "8.0U3")
	r.recordConfigAndFacts(e, recordedSite80)
	r.recordAdoption(e)

	e.write("topology.yaml", "topology: {region: k8s-region, zone: k8s-zone}\n")
	r.saveFiles(e, recordedSite80, "topology.yaml")
	e.addRecordedTopology()

	r.recordEncryptedDirectory(e)
	r.recordInstall(e)

	lines := slices.Sorted(maps.Keys(surveySurface(t, runReleased)))
	r.save(e, "surface.txt", strings.Join(lines, "\n")+"\n")
}

func runReleased(e *env, args ...string) result {
	e.Helper()

	return e.exec(e.command(*releasedProgram, args...))
}

// released runs a command line of the released program in the lab.
func (e *env) released(line string) result {
	e.Helper()

	return runReleased(e, e.args(line)...)
}

func (r recording) save(e *env, name, text string) {
	e.Helper()

	e.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	e.must(os.WriteFile(r.path(name), []byte(text), 0o644))
}

func (r recording) saveFiles(e *env, site string, names ...string) {
	e.Helper()

	for _, name := range names {
		r.save(e, filepath.Join(site, name), e.read(name))
	}
}

func (r recording) recordConfigAndFacts(e *env, site string) {
	e.withoutConfig()
	login := fmt.Sprintf("--server 127.0.0.1:%d --thumbprint %s --username %s",
		e.vc.Port(), e.vc.Thumbprint(), lab.Username)

	e.released("init " + login + " --cluster-id lab --storage-policy " + lab.Policy).exits(0)
	e.write("facts.yaml", e.released("detect -o yaml").exits(0).stdout)

	r.saveFiles(e, site, "vsphere.yaml", "vcenter-ca.pem", "facts.yaml")
}

func (r recording) recordDirectory(e *env, site, name, secrets string) {
	e.released("render --facts facts.yaml --out-dir " + name + " --secrets " + secrets).exits(0)
	e.must(os.CopyFS(r.path(site, name), os.DirFS(e.path(name))))
}

func (r recording) recordEncryptedDirectory(e *env) {
	key := get(age.GenerateX25519Identity())(e)
	e.write("age-key.txt", "# This test key protects nothing but the lab's password.\n"+key.String()+"\n")
	e.write(".sops.yaml", fmt.Sprintf("creation_rules: [{path_regex: '\\.sops\\.yaml$', age: %s}]\n", key.Recipient()))
	r.saveFiles(e, recordedSite80, "age-key.txt", ".sops.yaml")

	r.recordDirectory(e, recordedSite80, "encrypted", "sops")
}

func (r recording) recordInstall(e *env) {
	e.emptyCluster()
	e.tagRecordedZone()
	e.addZonalVolume()
	e.released("install -n " + recordedNamespace).exits(0)

	r.recordObjects(e, "install/objects.yaml")
	r.save(e, "install/facts.yaml", e.released("detect -o yaml").exits(0).stdout)
}

// recordAdoption cuts the connection between the CSI driver's two workloads. A whole run first shows where that is.
func (r recording) recordAdoption(e *env) {
	prepare := func() {
		e.emptyCluster()
		e.addVolume("data")
		e.installOld(rancherCPI)
		e.installOld(rancherCSI)
		e.proxy.Writes()
	}

	prepare()
	e.released("install --adopt").exits(0)
	first := slices.IndexFunc(e.proxy.Writes(), func(write string) bool {
		return strings.HasPrefix(write, "PUT /apis/apps/") && strings.Contains(write, "/vsphere-csi-")
	})

	prepare()
	r.recordObjects(e, "adoption/before.yaml")

	e.proxy.CutAt(first+1, lab.Delivered)
	e.released("install --adopt").exits(1)
	e.proxy.Writes()
	r.recordObjects(e, "adoption/interrupted.yaml")
}

// recordObjects saves what the installers have written, in an order in which it can be created.
func (r recording) recordObjects(e *env, file string) {
	// The lab and the controllers make these again. The Lease names the host, and would have expired by now.
	omitted := []string{
		"Pod", "ReplicaSet", "ControllerRevision", "Event", "Lease",
		"Node", "CSINode", "PersistentVolume", "PersistentVolumeClaim",
	}

	var objects render.Objects
	for _, object := range get(e.Objects(e.Context()))(e) {
		fromTheLab := object.GetName() == "default" || object.GetName() == "kubeadm-config"
		if !fromTheLab && !slices.Contains(omitted, object.GetKind()) {
			objects = append(objects, e.asWritten(object.Unstructured))
		}
	}

	ranks := map[string]int{"Namespace": -1, "Deployment": 1, "DaemonSet": 1}
	slices.SortStableFunc(objects, func(a, b render.Object) int {
		return cmp.Compare(ranks[a.GetKind()], ranks[b.GetKind()])
	})

	r.save(e, file, string(get(objects.YAML())(e)))
}

// asWritten drops what the cluster has assigned, and turns a Secret's data into text.
func (e *env) asWritten(object *unstructured.Unstructured) render.Object {
	for _, path := range [][]string{
		{"status"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"},
		{"metadata", "managedFields"}, {"metadata", "resourceVersion"}, {"metadata", "generation"},
		{"metadata", "uid"}, {"metadata", "creationTimestamp"},
		{"metadata", "annotations", "deployment.kubernetes.io/revision"},
		{"metadata", "annotations", "deprecated.daemonset.template.generation"},
	} {
		unstructured.RemoveNestedField(object.Object, path...)
	}

	if object.GetKind() == "Secret" {
		data, _, _ := unstructured.NestedStringMap(object.Object, "data")
		for key, encoded := range data {
			text := string(get(base64.StdEncoding.DecodeString(encoded))(e))
			e.must(unstructured.SetNestedField(object.Object, text, "stringData", key))
		}

		delete(object.Object, "data")
	}

	return render.Object{Unstructured: object}
}
