package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	header = "# Written by vsphere-install. Edit vsphere.yaml instead.\n"

	// notesName has no .yaml, so that no tool takes it for a manifest.
	notesName = "NOTES.txt"

	kustomizationName = "kustomization.yaml"
	kustomizationHead = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
`

	ksopsName = "ksops.yaml"
	ksopsHead = `apiVersion: viaduct.ai/v1
kind: ksops
metadata:
  name: vsphere-secrets
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ksops
`
)

// file is the content of one file. Its document is empty unless it is a manifest or a patch.
type file struct {
	bootstrap.Document

	data []byte
}

func (f file) isManifest() bool { return f.Unstructured != nil && f.Patch == "" }

// fileName is stable, and valid on every system.
func fileName(document bootstrap.Document, mode Mode) string {
	safeName := strings.NewReplacer(":", "-", "/", "-", `\`, "-").Replace(document.GetName())
	name := cmp.Or(document.Patch, strings.ToLower(document.GetKind())+"-"+safeName)

	if mode == SOPS && document.IsSecret {
		return name + ".sops.yaml"
	}

	return name + ".yaml"
}

// render fills in the new files and completes the new index.
func (d *directory) render(p *plan.Plan) (Output, error) {
	// An encrypted Secret holds a placeholder until encryptSecrets, and so needs no password here.
	mode := d.newIndex.Mode
	if mode == SOPS {
		mode = Omit
	}

	out, err := renderer{plan: p, options: d.options, previous: d.previousObjects}.render(mode)
	if err != nil {
		return Output{}, err
	}

	for _, document := range slices.Concat(out.Documents, out.Omitted) {
		if document.IsSecret {
			d.newIndex.Checksums[document.Name()] = checksumOf(document)
		}
	}

	if d.newIndex.Mode == SOPS {
		out.Documents, out.Omitted = slices.Concat(out.Documents, out.Omitted), nil
	}

	return out, d.addFiles(out)
}

// checksumOf covers only the metadata of a Secret and of those inside it, so that nothing in Git depends on a password.
func checksumOf(secret bootstrap.Document) string {
	metadata := fmt.Sprint(secret.Object.Object["metadata"])
	for _, wrapped := range secret.Wrapped {
		metadata += fmt.Sprint(wrapped.Object["metadata"])
	}

	return fmt.Sprintf("%x", sha256.Sum256([]byte(metadata)))
}

func (d *directory) addFiles(out Output) error {
	d.newFiles = map[string]file{}

	for _, document := range out.Documents {
		if err := d.addDocument(document); err != nil {
			return err
		}
	}

	// k0s would take a kustomization for a manifest.
	if d.options.For != driver.K0s {
		d.addKustomization()
	}

	if out.Notes != "" {
		d.newFiles[notesName] = file{data: []byte(out.Notes)}
	}

	return d.addIndex()
}

func (d *directory) addDocument(document bootstrap.Document) error {
	text, err := d.options.Batch.YAML(document.Object)
	if err != nil {
		return err
	}

	name := fileName(document, d.newIndex.Mode)
	if _, isTaken := d.newFiles[name]; isTaken {
		return problem.New("two objects would be written to %s", name).WithFix("rename one")
	}

	d.newFiles[name] = file{Document: document, data: append([]byte(header), text...)}

	return nil
}

// addKustomization lists the manifests, if there are any. With KSOPS, it lists the Secrets through a generator.
func (d *directory) addKustomization() {
	var resources, generated []string

	for _, name := range slices.Sorted(maps.Keys(d.newFiles)) {
		switch next := d.newFiles[name]; {
		case !next.isManifest():
			continue
		case next.IsSecret && d.newIndex.KSOPS:
			generated = append(generated, name)
		default:
			resources = append(resources, name)
		}
	}

	if len(resources)+len(generated) == 0 {
		return
	}

	kustomization := header + kustomizationHead

	if len(resources) > 0 {
		kustomization += yamlList("resources", resources...)
	}

	if len(generated) > 0 {
		kustomization += yamlList("generators", ksopsName)
		d.newFiles[ksopsName] = file{data: []byte(header + ksopsHead + yamlList("files", generated...))}
	}

	d.newFiles[kustomizationName] = file{data: []byte(kustomization)}
}

func yamlList(key string, items ...string) string {
	return key + ":\n- " + strings.Join(items, "\n- ") + "\n"
}

// addIndex comes last, since the index lists all the other files.
func (d *directory) addIndex() error {
	d.newIndex.Files = slices.Sorted(maps.Keys(d.newFiles))

	if bootstrap.PruningOf(d.options.For) == bootstrap.PrunesAll {
		d.newIndex.Vital = vitalAmong(d.nextObjects())
	}

	text, err := d.newIndex.marshal()
	if err != nil {
		return err
	}

	d.newFiles[indexName] = file{data: text}

	return nil
}
