package gitops

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	header = "# Written by vsphere-install. Edit vsphere.yaml instead.\n"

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

// file is the content of one file. Its object is empty unless it is a manifest.
type file struct {
	data   []byte
	object render.Object
}

func (f file) isManifest() bool { return f.object.Unstructured != nil }

func (f file) isSecret() bool { return f.isManifest() && isSecret(f.object) }

// fileName is stable, and valid on every system.
func fileName(object render.Object, mode Mode) string {
	safeName := strings.NewReplacer(":", "-", "/", "-", `\`, "-").Replace(object.GetName())
	name := strings.ToLower(object.GetKind()) + "-" + safeName

	if mode == SOPS && isSecret(object) {
		return name + ".sops.yaml"
	}

	return name + ".yaml"
}

// render fills in the new files and completes the new index. It returns the Secrets that get no file.
func (d *directory) render(p *plan.Plan) (omitted render.Objects, err error) {
	// Only inline Secrets need the passwords here. An encrypted one holds a placeholder until encryptSecrets.
	mode := Omit
	if d.newIndex.Mode == Inline {
		mode = Inline
	}

	stream, err := Render(p, mode, d.options.Getenv)
	if err != nil {
		return nil, err
	}

	d.newFiles = map[string]file{}

	for _, object := range slices.Concat(stream.Objects, stream.Omitted) {
		if isSecret(object) {
			d.newIndex.Checksums[object.GetName()] = checksumOf(object)
		}

		if isSecret(object) && d.newIndex.Mode == Omit {
			omitted = append(omitted, object)

			continue
		}

		if err := d.addManifest(object); err != nil {
			return nil, err
		}
	}

	d.addKustomization()

	return omitted, d.addIndex()
}

// checksumOf covers only a Secret's metadata, so that nothing in Git depends on a password.
func checksumOf(secret render.Object) string {
	metadata := fmt.Sprint(secret.Object["metadata"])

	return fmt.Sprintf("%x", sha256.Sum256([]byte(metadata)))
}

func (d *directory) addManifest(object render.Object) error {
	text, err := object.YAML()
	if err != nil {
		return err
	}

	name := fileName(object, d.newIndex.Mode)
	if _, isTaken := d.newFiles[name]; isTaken {
		return problem.New("two objects would be written to %s", name).WithFix("rename one")
	}

	d.newFiles[name] = file{data: append([]byte(header), text...), object: object}

	return nil
}

// addKustomization lists the manifests. With KSOPS, it lists the Secrets through a generator.
func (d *directory) addKustomization() {
	var resources, generated []string

	for _, name := range slices.Sorted(maps.Keys(d.newFiles)) {
		if d.newFiles[name].isSecret() && d.newIndex.KSOPS {
			generated = append(generated, name)
		} else {
			resources = append(resources, name)
		}
	}

	kustomization := header + kustomizationHead + yamlList("resources", resources...)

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

	text, err := d.newIndex.marshal()
	if err != nil {
		return err
	}

	d.newFiles[indexName] = file{data: text}

	return nil
}
