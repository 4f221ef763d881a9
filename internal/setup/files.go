package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// These files are written beside vsphere.yaml.
const (
	schemaFile = "vsphere.schema.json"
	caFile     = "vcenter-ca.pem"
)

// comments returns the comment above each key that has one.
func comments() map[string]string {
	return map[string]string{
		"clusterID":              "Names this cluster's volumes in vCenter. Never change it.",
		"topology":               "Tag categories. Volumes are bound to them, so never remove one.",
		"bootstrap":              "For render --for capi and rancher.",
		"vcenters[].datacenters": "Every datacenter that holds a node.",
		"vcenters[].passwordEnv": "Export this variable before you install. This file is safe to commit.",
		"vcenters[].thumbprint":  "Update this when vCenter's certificate is renewed.",
		"vcenters[].insecure":    "Replace this by caFile or thumbprint.",
	}
}

// Text returns the commented file, checked as any other would be.
func Text(cfg *config.Config) ([]byte, error) {
	text, err := cfg.YAML(comments())
	if err != nil {
		return nil, err
	}

	if _, err := config.Load([]config.File{{Name: "the answers", Data: text}}, nil); err != nil {
		return nil, err
	}

	return text, nil
}

// Destination is where the file goes.
type Destination struct {
	Path string
	// Overwrite allows replacing the file, and those beside it.
	Overwrite bool
}

// file is one that is about to be written.
type file struct{ path, text string }

// Check refuses a path that is taken. Call it before the user has answered any question.
func (d Destination) Check() error {
	if d.mayWrite(d.Path) {
		return nil
	}

	return problem.New("%s exists", d.Path).WithFix("pass --yes to overwrite it, or name another file with -f")
}

// Write writes the file and, beside it, vCenter's CA and the schema for editors. It returns their paths in that order.
func (d Destination) Write(cfg *config.Config) ([]string, error) {
	if _, err := Text(cfg); err != nil {
		return nil, err
	}

	files, err := d.files(cfg)
	if err != nil {
		return nil, err
	}

	// The file itself comes last, so that it never refers to one that is missing.
	for _, f := range slices.Backward(files) {
		if err := os.WriteFile(f.path, []byte(f.text), 0o644); err != nil {
			return nil, problem.New("%w", err).WithFix("name a file in a directory that you may write to with -f")
		}
	}

	var paths []string
	for _, f := range files {
		paths = append(paths, f.path)
	}

	return paths, nil
}

// files returns what Write writes. If the CA gets a file of its own, it changes cfg to name that.
func (d Destination) files(cfg *config.Config) ([]file, error) {
	var beside []file

	dir, vc := filepath.Dir(d.Path), &cfg.VCenters[0]

	ca := file{path: filepath.Join(dir, caFile), text: vc.CA}
	if vc.CA != "" && d.mayWriteCA(ca) {
		beside = append(beside, ca)
		vc.CA, vc.CAFile = "", caFile
	}

	editorSchema := file{path: filepath.Join(dir, schemaFile), text: charts.EditorSchema}
	if d.mayWrite(editorSchema.path) {
		beside = append(beside, editorSchema)
	}

	text, err := cfg.YAML(comments())
	if err != nil {
		return nil, err
	}

	settings := file{path: d.Path, text: "# yaml-language-server: $schema=" + schemaFile + "\n" + string(text)}

	return append([]file{settings}, beside...), nil
}

func (d Destination) mayWrite(path string) bool {
	_, err := os.Lstat(path)

	return d.Overwrite || errors.Is(err, fs.ErrNotExist)
}

// mayWriteCA is false if another vCenter's CA is there. This one's then stays inside vsphere.yaml.
func (d Destination) mayWriteCA(ca file) bool {
	old, err := os.ReadFile(ca.path)

	return d.Overwrite || err != nil || string(old) == ca.text
}
