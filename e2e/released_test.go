package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// recording names a directory of testdata/released, which holds what the release of that commit wrote.
type recording string

const (
	recordingsDir = "testdata/released"

	// A site is a directory of a recording with a vsphere.yaml, a facts file and what was rendered from them.
	recordedSite70 = "vsphere-7.0"
	recordedSite80 = "vsphere-8.0"

	// recordedNamespace holds both drivers of a recorded install. No profile would choose it.
	recordedNamespace = "vsphere"
	// recordedZoneKey is one of the topology keys that topology.yaml leads to.
	recordedZoneKey = "topology.csi.vmware.com/k8s-zone"
)

// recordings lists the releases that have been recorded.
func recordings(t *testing.T) []recording {
	t.Helper()

	entries, err := os.ReadDir(recordingsDir)
	if err != nil {
		t.Fatal(err)
	}

	var all []recording
	for _, entry := range entries {
		if entry.IsDir() {
			all = append(all, recording(entry.Name()))
		}
	}

	if len(all) == 0 {
		t.Fatalf("%s holds no release", recordingsDir)
	}

	return all
}

func (r recording) path(names ...string) string {
	return filepath.Join(recordingsDir, string(r), filepath.Join(names...))
}

func (r recording) read(e *env, names ...string) string {
	e.Helper()

	return string(get(os.ReadFile(r.path(names...)))(e))
}

// copySite returns an env with no cluster and no vCenter, whose directory is a copy of a site.
func (r recording) copySite(t *testing.T, site string) *env {
	t.Helper()

	e := &env{TB: t, Cluster: &lab.Cluster{}, dir: t.TempDir(), vars: map[string]string{}}
	e.must(os.CopyFS(e.dir, os.DirFS(r.path(site))))

	return e
}

// addRecordedTopology appends topology.yaml to vsphere.yaml, since "init" writes no topology.
func (e *env) addRecordedTopology() {
	e.Helper()

	e.write("vsphere.yaml", e.read("vsphere.yaml")+e.read("topology.yaml"))
}

// runFromFacts runs a command on the directory's vsphere.yaml and facts.yaml, with which it contacts nothing.
func (e *env) runFromFacts(line string) result {
	e.Helper()

	return e.runExactly(append(strings.Fields(line), "-f", e.path("vsphere.yaml"), "--facts", e.path("facts.yaml"))...)
}

// runExactly runs today's code with these arguments and no others.
func (e *env) runExactly(args ...string) result { return e.runArgs(e.Context(), args) }

// comparisonRan expects the exit code of a comparison that was made, whether or not it found differences.
func (r result) comparisonRan() result {
	r.Helper()

	if r.code != 0 && r.code != 2 {
		r.Fatalf("want exit 0 or 2, got %s", r)
	}

	return r
}

// requireFactsKept expects each recorded fact among today's, which may have more.
func (e *env) requireFactsKept(recorded, today string) {
	e.Helper()

	var want, got map[string]any
	e.must(yaml.Unmarshal([]byte(recorded), &want))
	e.must(yaml.Unmarshal([]byte(today), &got))

	// A later format may have a higher number, as long as this one is still read.
	delete(want, "formatVersion")

	if !jsonContains(got, want) {
		e.Errorf("the facts are:\n%s\nwant at least:\n%s", today, recorded)
	}
}

// jsonContains reports whether two decoded values are equal, apart from keys that only whole has.
func jsonContains(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for key, value := range part {
			if !jsonContains(fields[key], value) {
				return false
			}
		}

		return true
	case []any:
		items, _ := whole.([]any)
		if len(items) != len(part) {
			return false
		}

		for i, item := range part {
			if !jsonContains(items[i], item) {
				return false
			}
		}

		return true
	default:
		return whole == part
	}
}
