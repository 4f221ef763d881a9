// Package gitops writes manifests for Git: to a stream or to a directory.
package gitops

import (
	"context"
	"os"
	"path/filepath"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// Options are those of "render".
type Options struct {
	// Mode is empty to keep a directory's sops or ExternalSecrets, and otherwise to omit.
	Mode Mode
	// For is the system to wrap the objects for. It is empty for plain manifests.
	For driver.Bootstrap
	// KSOPS lists the encrypted Secrets through a KSOPS generator instead of as resources.
	KSOPS bool
	// Check compares, and writes nothing.
	Check bool
	// RotateSecrets encrypts the Secrets anew even if their settings are the same.
	RotateSecrets bool
	// Getenv reads the variables that hold passwords.
	Getenv func(string) string
	// Batch, if set, saves time among many directories.
	Batch *render.Batch
}

// Result says what Sync has done or, with Check, would do.
type Result struct {
	// Written and Removed name files. Diff is set only with Check.
	Written, Removed []string
	Diff             string
	// Omitted are the Secrets that the user must create, and Stale is true if they have changed.
	Omitted []bootstrap.Document
	Stale   bool
	// Notes and Entry are as in Output.
	Notes, Entry string
	// ReplacedSecrets are those whose files were there before, and have other content now.
	ReplacedSecrets render.Objects
	// Steps are what the user must do by hand.
	Steps []string
	// Warnings explain a CSI driver that moves down from the previous output's version, and damaged ciphertext.
	Warnings []string
}

// Changed reports whether the directory was stale.
func (r Result) Changed() bool { return len(r.Written)+len(r.Removed) > 0 }

// Sync makes a directory hold a plan's manifests. Whatever fails, the old output stays whole. Runs on one directory
// take turns.
func Sync(ctx context.Context, path string, p *plan.Plan, options Options) (Result, error) {
	if !yamlfile.Exists(path) {
		return create(ctx, path, p, options)
	}

	unlock, err := lock(ctx, path)
	if err != nil {
		return Result{}, err
	}
	defer unlock()

	return update(ctx, path, p, options)
}

// create makes a directory only once its content is ready, so that a failure leaves none behind.
func create(ctx context.Context, path string, p *plan.Plan, options Options) (Result, error) {
	d := &directory{path: path, options: options}

	result, err := d.prepare(ctx, p)
	if err != nil || options.Check {
		return result, err
	}

	if err := os.MkdirAll(path, 0o755); err != nil {
		return result, writeError(path, err)
	}

	unlock, err := lock(ctx, path)
	if err != nil {
		return result, err
	}
	defer unlock()

	anotherRunWasQuicker := yamlfile.Exists(filepath.Join(path, indexName))
	if anotherRunWasQuicker {
		return update(ctx, path, p, options)
	}

	return result, d.write(result)
}

// update rewrites a directory that exists. The caller holds its lock.
func update(ctx context.Context, path string, p *plan.Plan, options Options) (Result, error) {
	old, err := readIndex(path)
	if err != nil {
		return Result{}, err
	}

	d := &directory{path: path, options: options, exists: true, oldIndex: old}

	result, err := d.prepare(ctx, p)
	if err != nil || options.Check || !result.Changed() {
		return result, err
	}

	return result, d.write(result)
}
