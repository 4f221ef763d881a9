package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/config"
)

const schemaFile = "vsphere.schema.json"

func comments() map[string]string {
	return map[string]string{
		"clusterID":              "Names this cluster's volumes in vCenter. Never change it.",
		"vcenters[].datacenters": "Every datacenter that holds a node.",
		"vcenters[].passwordEnv": "Export this variable before you install. This file is safe to commit.",
		"vcenters[].thumbprint":  "Update this when vCenter's certificate is renewed.",
		"vcenters[].insecure":    "Replace this by caFile or thumbprint.",
	}
}

// Text returns the commented file, checked as any other would be.
func Text(cfg *config.Config) ([]byte, error) {
	text, err := cfg.YAML(comments())
	if err == nil {
		_, err = config.Load([]config.File{{Name: "the answers", Data: text}}, nil)
	}
	return text, err
}

// CheckFree refuses a path that would be overwritten.
func CheckFree(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists; pass --yes to overwrite it, or name another file with -f", path)
	}
	return nil
}

// Write writes the file and, beside it, the schema for editors and vCenter's CA. It returns their paths.
func Write(path string, cfg *config.Config, overwrite bool) ([]string, error) {
	if _, err := Text(cfg); err != nil {
		return nil, err
	}
	dir, vc := filepath.Dir(path), &cfg.VCenters[0]
	type file struct{ path, text string }
	var files []file
	if schema := filepath.Join(dir, schemaFile); overwrite || CheckFree(schema) == nil {
		files = append(files, file{schema, charts.EditorSchema})
	}
	if vc.CA != "" {
		ca := file{filepath.Join(dir, "vcenter-ca.pem"), vc.CA}
		// Another vCenter's CA may be there. Then this one stays in the file.
		if old, err := os.ReadFile(ca.path); err != nil || string(old) == ca.text || overwrite {
			files, vc.CA, vc.CAFile = append(files, ca), "", filepath.Base(ca.path)
		}
	}
	text, err := cfg.YAML(comments())
	if err != nil {
		return nil, err
	}
	var written []string
	for _, f := range append(files, file{path, "# yaml-language-server: $schema=" + schemaFile + "\n" + string(text)}) {
		if err := os.WriteFile(f.path, []byte(f.text), 0o644); err != nil {
			return nil, fmt.Errorf("%w; name a file in a directory that you may write to with -f", err)
		}
		written = append(written, f.path)
	}
	return written, nil
}
