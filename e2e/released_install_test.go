package e2e

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestReleasedInstallIsRead(t *testing.T) {
	t.Parallel()

	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.restoreInstall(t)
			e.requireFactsKept(r.read(e, "install/facts.yaml"), e.ok("detect -o yaml").stdout)
			e.requireDeployed(1)
			e.ok("doctor").writesNothing()

			e.run("diff").comparisonRan().writesNothing()
			e.run("diff --set cpi.logLevel=3").exits(2).has("update DaemonSet " + recordedNamespace + "/" + cpiName)

			e.refuses("install --set clusterID=other", "clusterID", `"lab"`)
			e.refuses("install -n other", "cpi.namespace", "csi.namespace")
			e.refuses("install --set topology.zone=other", recordedZoneKey)
			e.refuses("install --set csi.version=3.3.1", "--allow-downgrade")

			// This renders the recorded charts, so it has nothing to do however much today's charts differ.
			e.ok("install --credentials-only").writesNothing()

			e.rotatePassword("s3cond")
			e.ok("install --credentials-only")
			e.requireIdentity(recordedNamespace, "s3cond")
		})
	}
}

func TestReleasedInstallUpgradesAndRollsBack(t *testing.T) {
	t.Parallel()

	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.restoreInstall(t)
			released := e.snapshot()
			uids := e.lastingUIDs()

			// The settings give both releases a new revision, even while today's charts equal the recorded ones.
			const settings = " --set cpi.logLevel=3 --set csi.controller.logLevel=3"

			e.ok("install" + settings)
			e.requireDeployed(2)
			e.requireWorking("cp-1", "worker-1")
			e.requireIdentity(recordedNamespace, lab.Password)
			e.requireNotRecreated(uids)

			config := e.csiConfigText(recordedNamespace)
			result{TB: t, stdout: config}.has("topology-categories", "k8s-region", "k8s-zone")

			e.ok("diff" + settings)
			e.ok("install" + settings).writesNothing()

			e.ok("rollback")
			e.requireDeployed(3)
			e.requireNotRecreated(uids)
			e.sameInstallAs(released, "after the rollback")
		})
	}
}

func TestReleasedAdoptionIsFinished(t *testing.T) {
	t.Parallel()

	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.newLab(t)
			r.restoreInterruptedAdoption(e)
			oldClass := e.class("vsphere-csi-sc")

			e.refuses("install", "--adopt")
			e.run("diff --adopt").exits(2).writesNothing()
			e.ok("install --adopt")

			e.requireOnlyOurs("kube-system", "kube-system")
			e.requireIdentity("kube-system", lab.Password)

			if e.class(oldClass.Name).ResourceVersion != oldClass.ResourceVersion {
				t.Errorf("the StorageClass %s has changed", oldClass.Name)
			}

			for key := range e.snapshot() {
				if strings.Contains(key, "rancher") {
					t.Errorf("%s is left over", key)
				}
			}

			e.ok("install").writesNothing()
		})
	}
}

// The old CPI's DaemonSet is gone by the time of the interruption, so only the recorded journal can bring it back.
func TestReleasedAdoptionIsUndone(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			e := r.newLab(t)
			e.addVolume("data")
			r.restore(e, "adoption/before.yaml")
			before := e.snapshot()

			e.emptyCluster()
			r.restoreInterruptedAdoption(e)

			e.run("install --adopt --timeout 2s --set images.cpi.tag=" + lab.MissingImage).exits(1)
			e.sameInstallAs(before, "after the failed adoption")

			for key := range e.snapshot() {
				if strings.Contains(key, "/sh.helm.release.v1.vsphere-") {
					t.Errorf("after the failed adoption, our record %s is left over", key)
				}
			}
		})
	}
}

func (r recording) restoreInterruptedAdoption(e *env) {
	e.Helper()

	e.addVolume("data")
	r.restore(e, "adoption/interrupted.yaml")
	e.settle(untilReady)
}

// sameInstallAs is sameAs for what an installer writes. It passes over our release records, which tell of the runs in
// between, and over what running pods do to the nodes.
func (e *env) sameInstallAs(snapshot map[string]string, when string) {
	e.Helper()

	ignored := regexp.MustCompile(`^(csi)?nodes/|/sh\.helm\.release\.v1\.vsphere-`)
	want := maps.Clone(snapshot)
	maps.DeleteFunc(want, func(key, _ string) bool { return ignored.MatchString(key) })

	got := e.snapshot()
	maps.DeleteFunc(got, func(key, _ string) bool { return ignored.MatchString(key) })

	for key := range got {
		if want[key] == "" {
			e.Errorf("%s, %s is left over", when, key)
		}
	}

	for key, text := range want {
		if got[key] != text {
			e.Errorf("%s, %s differs:\n%s\nwant:\n%s", when, key, got[key], text)
		}
	}
}

// requireDeployed expects both releases to be ready at a revision, in the recorded namespace and with their history.
func (e *env) requireDeployed(revision int) {
	e.Helper()

	type releaseStatus struct {
		Namespace, Status string
		Revision          int
		Ready             bool
		History           []json.RawMessage
	}

	r := e.ok("status -o json")
	releases := decode[struct{ Releases []releaseStatus }](r).Releases

	if len(releases) != 2 {
		e.Fatalf("want two releases, got %s", r)
	}

	for _, got := range releases {
		working := got.Status == "deployed" && got.Ready && got.Namespace == recordedNamespace
		if !working || got.Revision != revision || len(got.History) != revision {
			e.Fatalf("want revision %d to be deployed and ready in %s, got %s", revision, recordedNamespace, r)
		}
	}
}

// requireIdentity expects the recorded cluster ID, and a password, in the drivers' Secrets.
func (e *env) requireIdentity(namespace, password string) {
	e.Helper()

	csi := e.csiConfig(namespace)
	if csi.Global.ClusterID != "lab" {
		e.Errorf("the cluster ID is %q", csi.Global.ClusterID)
	}

	csiPassword := csi.VirtualCenter["127.0.0.1"].Password

	cpiPassword := string(e.secret(namespace, "vsphere-cloud-secret").Data["127.0.0.1.password"])
	if cpiPassword != password || csiPassword != password {
		e.Errorf("the passwords are %q and %q, want %q", cpiPassword, csiPassword, password)
	}
}

// lastingUIDs returns the UID of each object, except those that come and go with a rollout.
func (e *env) lastingUIDs() map[string]types.UID {
	e.Helper()

	uids := map[string]types.UID{}
	for _, object := range get(e.Objects(e.Context()))(e) {
		if !isTransient(object) && object.GetKind() != "CSINode" {
			uids[object.Key()] = object.GetUID()
		}
	}

	return uids
}

func (e *env) requireNotRecreated(before map[string]types.UID) {
	e.Helper()

	now := e.lastingUIDs()
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if now[key] != before[key] {
			e.Errorf("%s has been deleted or recreated", key)
		}
	}
}
