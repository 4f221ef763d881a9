package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

// restoreInstall returns a lab in which the recorded install runs, with one volume that is bound to a zone.
// Its vsphere.yaml is the one that the install was made from.
func (r recording) restoreInstall(t *testing.T) *env {
	t.Helper()

	e := r.newLab(t)
	e.write("topology.yaml", r.read(e, recordedSite80, "topology.yaml"))
	e.addRecordedTopology()
	e.tagRecordedZone()

	r.restore(e, "install/objects.yaml")
	e.settle(untilReady)
	e.addZonalVolume()

	return e
}

// newLab returns an empty lab like the one of the recording, with the recorded vsphere.yaml pointed at its vCenter.
func (r recording) newLab(t *testing.T) *env {
	t.Helper()

	e := newRecordingLab(t, "8.0U3")
	e.write("vsphere.yaml", r.relocationTo(e).text(r.read(e, recordedSite80, "vsphere.yaml")))
	e.write("vcenter-ca.pem", e.vc.CA.PEM)

	return e
}

func newRecordingLab(t *testing.T, vsphere string) *env {
	t.Helper()

	return newEnv(t, setup{vsphere: vsphere, cluster: lab.Options{Minor: "1.34"}})
}

// emptyCluster returns the cluster to its fresh nodes, and keeps the vCenter with its port and certificate.
func (e *env) emptyCluster() {
	e.Helper()

	e.must(e.Reset(e.Context()))
	e.must(e.Populate(e.Context(), e.vc, "kubeadm", 1, 1))
}

func (e *env) tagRecordedZone() {
	e.Helper()

	e.must(e.vc.Tag(e.Context(), "k8s-region", "region-1", 0, 1))
	e.must(e.vc.Tag(e.Context(), "k8s-zone", "zone-1", 0, 1))
}

func (e *env) addZonalVolume() {
	e.Helper()

	term := "{matchExpressions: [{key: " + recordedZoneKey + ", operator: In, values: [zone-1]}]}"
	e.addVolume("data", "#volume", "nodeAffinity: {required: {nodeSelectorTerms: ["+term+"]}}")
}

// restore creates the objects of a recorded file, as the release would have written them for this lab's vCenter.
func (r recording) restore(e *env, file string) {
	e.Helper()

	recorded := r.read(e, file)

	move := r.relocationTo(e)
	for _, object := range get(render.Parse([]byte(recorded)))(e) {
		if packed := secretText(object, helmRecordKey); packed != "" {
			move.learnChecksums(e.unpackRecord(packed))
		}
	}

	objects := get(render.Parse([]byte(move.text(recorded))))(e)
	for _, object := range objects {
		if packed := secretText(object, helmRecordKey); packed != "" {
			moved := e.packRecord(move.text(e.unpackRecord(packed)))
			e.must(unstructured.SetNestedField(object.Object, moved, "stringData", helmRecordKey))
		}

		if journal := secretText(object, adoptionJournalKey); journal != "" {
			moved := move.base64Strings(journal)
			e.must(unstructured.SetNestedField(object.Object, moved, "stringData", adoptionJournalKey))
		}
	}

	e.create(string(get(objects.YAML())(e)))
}

// These keys of a Secret hold objects in an encoding that hides them from a search of the file.
const (
	helmRecordKey      = "release"
	adoptionJournalKey = "journal.json"
)

func secretText(object render.Object, key string) string {
	text, _, _ := unstructured.NestedString(object.Object, "stringData", key)

	return text
}

// unpackRecord returns the JSON of a Helm release record.
func (e *env) unpackRecord(packed string) string {
	e.Helper()

	reader := get(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed))))(e)

	return string(get(io.ReadAll(reader))(e))
}

func (e *env) packRecord(record string) string {
	e.Helper()

	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	get(io.WriteString(writer, record))(e)
	e.must(writer.Close())

	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// relocation rewrites recorded text for the lab's vCenter, which has another port and certificate on every run.
type relocation struct {
	e            *env
	recordedPort *regexp.Regexp
	// checksums maps the checksum of each recorded config to that of the rewritten one.
	checksums map[string]string
}

var (
	configuredPort = regexp.MustCompile(`port: (\d+)`)
	sha1Thumbprint = regexp.MustCompile(`(?:[0-9A-F]{2}:){19}[0-9A-F]{2}`)
	sha256Checksum = regexp.MustCompile(`\b[0-9a-f]{64}\b`)
	quotedBase64   = regexp.MustCompile(`"[A-Za-z0-9+/]+=*"`)
	// The group is what separates the lines: a newline or its escape in JSON, and then YAML's indentation.
	pemCertificate = regexp.MustCompile(`-----BEGIN CERTIFICATE-----((?:\n|\\n) *)(?s:.*?)-----END CERTIFICATE-----`)
)

func (r recording) relocationTo(e *env) relocation {
	e.Helper()

	port := configuredPort.FindStringSubmatch(r.read(e, recordedSite80, "vsphere.yaml"))[1]

	return relocation{e: e, recordedPort: regexp.MustCompile(`\b` + port + `\b`), checksums: map[string]string{}}
}

func (m relocation) text(text string) string {
	vcenter := m.e.vc
	text = m.recordedPort.ReplaceAllString(text, strconv.Itoa(vcenter.Port()))
	text = sha1Thumbprint.ReplaceAllString(text, vcenter.Thumbprint())
	text = pemCertificate.ReplaceAllString(text, strings.ReplaceAll(strings.TrimSpace(vcenter.CA.PEM), "\n", "${1}"))

	for recorded, rewritten := range m.checksums {
		text = strings.ReplaceAll(text, recorded, rewritten)
	}

	return text
}

// base64Strings rewrites the data of the Secrets in a JSON document.
func (m relocation) base64Strings(document string) string {
	return quotedBase64.ReplaceAllStringFunc(document, func(quoted string) string {
		decoded, err := base64.StdEncoding.Strict().DecodeString(strings.Trim(quoted, `"`))
		if err != nil {
			return quoted
		}

		return strconv.Quote(base64.StdEncoding.EncodeToString([]byte(m.text(string(decoded)))))
	})
}

// learnChecksums renders a record's own chart with its values as recorded and as rewritten, and pairs the checksums.
func (m relocation) learnChecksums(record string) {
	m.e.Helper()

	rewritten := m.e.renderedChecksums(m.text(record))
	for i, recorded := range m.e.renderedChecksums(record) {
		m.checksums[recorded] = rewritten[i]
	}
}

// renderedChecksums uses only Helm's engine, so that no fault in today's code can reach the restored install.
func (e *env) renderedChecksums(record string) []string {
	e.Helper()

	var revision release.Release
	e.must(json.Unmarshal([]byte(record), &revision))

	options := chartutil.ReleaseOptions{Name: revision.Name, Namespace: revision.Namespace}
	values := get(chartutil.ToRenderValues(revision.Chart, revision.Config, options, nil))(e)
	files := get(engine.Render(revision.Chart, values))(e)

	var checksums []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		checksums = append(checksums, sha256Checksum.FindAllString(files[name], -1)...)
	}

	return checksums
}
