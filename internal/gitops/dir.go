package gitops

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

type file struct {
	data   []byte
	object render.Object
}

func (f file) isSecret() bool { return f.object.Unstructured != nil && f.object.GetKind() == "Secret" }

// directory is a directory's old and new content.
type directory struct {
	path    string
	options Options
	// exists is false for a directory that is yet to be made, and so is neither locked nor read.
	exists     bool
	old, index index
	before     map[string][]byte
	files      map[string]file
	warnings   []string
}

// prepare works out the new content, and how it differs from the old. It writes nothing.
func (d *directory) prepare(ctx context.Context, p *plan.Plan) (result Result, err error) {
	path, options := d.path, d.options
	d.before, d.files = map[string][]byte{}, map[string]file{}
	d.index = index{FormatVersion: formatVersion, Mode: cmp.Or(options.Mode, Omit), KSOPS: options.KSOPS, Checksums: map[string]string{}}
	switch { // a forgotten flag must not delete the Secrets
	case options.Mode == "" && d.old.Mode == SOPS:
		d.index.Mode, d.index.KSOPS = SOPS, d.old.KSOPS
	case options.Mode == "" && d.old.Mode == Inline:
		return result, fmt.Errorf("%s holds the Secrets; keep them with --secrets inline --yes, or remove them with --secrets omit", path)
	case options.Mode == "" && options.RotateSecrets:
		return result, fmt.Errorf("%s holds no encrypted Secrets to rotate; add --secrets sops", path)
	}
	d.index.describe(p.Config)
	if result.Omitted, err = d.render(p); err != nil {
		return result, err
	}
	if err := cmp.Or(d.old.guard(p, path), d.read()); err != nil {
		return result, err
	}
	if d.index.Mode == SOPS {
		if err := d.encrypt(ctx, p); err != nil {
			return result, err
		}
	}
	d.compare(&result)
	result.Warnings = append(d.old.explainMove(p), d.warnings...)
	return result, nil
}

// fileName is stable, and valid on every system.
func fileName(o render.Object, mode Mode) string {
	name := strings.ToLower(o.GetKind()) + "-" + strings.NewReplacer(":", "-", "/", "-", `\`, "-").Replace(o.GetName())
	if mode == SOPS && o.GetKind() == "Secret" {
		return name + ".sops.yaml"
	}
	return name + ".yaml"
}

const header = "# Written by vsphere-install. Edit vsphere.yaml instead.\n"

func (d *directory) render(p *plan.Plan) (omitted render.Objects, err error) {
	mode := Omit
	if d.index.Mode == Inline {
		mode = Inline
	}
	stream, err := Render(p, mode, d.options.Getenv)
	if err != nil {
		return nil, err
	}
	var resources, encrypted []string
	for _, o := range slices.Concat(stream.Objects, stream.Omitted) {
		text, err := o.YAML()
		if err != nil {
			return nil, err
		}
		name := fileName(o, d.index.Mode)
		f := file{append([]byte(header), text...), o}
		if f.isSecret() {
			d.index.Checksums[o.GetName()] = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, o.Object["metadata"])))
		}
		switch _, taken := d.files[name]; {
		case taken:
			return nil, fmt.Errorf("two objects would be written to %s; rename one", name)
		case f.isSecret() && d.index.Mode == Omit:
			omitted = append(omitted, o)
			continue
		case f.isSecret() && d.index.KSOPS:
			encrypted = append(encrypted, name)
		default:
			resources = append(resources, name)
		}
		d.files[name] = f
	}
	list := func(key string, names []string) string {
		return key + ":\n- " + strings.Join(slices.Sorted(slices.Values(names)), "\n- ") + "\n"
	}
	kustomization := header + "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n" + list("resources", resources)
	if len(encrypted) > 0 {
		kustomization += list("generators", []string{"ksops.yaml"})
		d.files["ksops.yaml"] = file{data: []byte(header + ksopsGenerator + list("files", encrypted))}
	}
	d.files["kustomization.yaml"] = file{data: []byte(kustomization)}
	d.index.Files = slices.Sorted(maps.Keys(d.files))
	text, err := d.index.bytes()
	d.files[indexName] = file{data: text}
	return omitted, err
}

const ksopsGenerator = `apiVersion: viaduct.ai/v1
kind: ksops
metadata:
  name: vsphere-secrets
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ksops
`

// read loads the files that we wrote or are about to, and refuses to overwrite anyone else's.
func (d *directory) read() error {
	if !d.exists {
		return nil
	}

	for _, name := range slices.Concat(d.old.Files, d.index.Files, []string{indexName}) {
		if _, known := d.before[name]; known {
			continue
		}
		path := filepath.Join(d.path, name)
		data, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return writeError(d.path, err)
		case name != indexName && !slices.Contains(d.old.Files, name):
			return fmt.Errorf("%s is in the way, and vsphere-install did not write it; move it, or choose another directory", path)
		default:
			d.before[name] = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // as Git may check it out
		}
	}
	return nil
}

func (d *directory) compare(result *Result) {
	var diff strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		f, path := d.files[name], filepath.ToSlash(filepath.Join(d.path, name))
		old, there := d.before[name]
		if there && bytes.Equal(old, f.data) {
			continue
		}
		result.Written = append(result.Written, name)
		if there && f.isSecret() {
			result.ReplacedSecrets = append(result.ReplacedSecrets, f.object)
		}
		if step := immutableStep(old, f.object); step != "" {
			result.Steps = append(result.Steps, step)
		}
		if d.options.Check && f.isSecret() {
			fmt.Fprintf(&diff, "%s is missing or differs (its content is hidden)\n", path)
		} else if d.options.Check {
			diff.WriteString(udiff.Unified(path, path, string(old), string(f.data)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.before)) {
		if _, kept := d.files[name]; !kept {
			result.Removed = append(result.Removed, name)
			if step := droppedClassStep(d.before[name]); step != "" {
				result.Steps = append(result.Steps, step)
			}
			fmt.Fprintf(&diff, "%s is stale, and would be removed\n", filepath.ToSlash(filepath.Join(d.path, name)))
		}
	}
	if d.options.Check {
		result.Diff = diff.String()
	}
	for _, secret := range result.Omitted {
		old, known := d.old.Checksums[secret.GetName()]
		result.Stale = result.Stale || known && old != d.index.Checksums[secret.GetName()]
	}
}
