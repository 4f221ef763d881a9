package gitops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// directory is a directory's old and new content. Files are kept by name.
type directory struct {
	path    string
	options Options
	// exists is false for a directory that is yet to be made, and so is neither locked nor read.
	exists bool

	oldIndex index
	oldFiles map[string][]byte
	// oldObjects is filled in by previousObjects.
	oldObjects render.Objects

	newIndex index
	newFiles map[string]file

	warnings []string
}

// prepare works out the new content, and how it differs from the old. It writes nothing.
func (d *directory) prepare(ctx context.Context, p *plan.Plan) (Result, error) {
	target, err := bootstrap.TargetOf(d.options.For, p)
	if err != nil {
		return Result{}, err
	}

	if err := d.oldIndex.refuseOtherTarget(target, d.path); err != nil {
		return Result{}, err
	}

	storage, err := chooseStorage(d.path, d.options, d.oldIndex)
	if err != nil {
		return Result{}, err
	}

	d.newIndex = newIndex(p.Config, storage, target)

	if err := d.readOldFiles(); err != nil {
		return Result{}, err
	}

	out, err := d.render(p)
	if err != nil {
		return Result{}, err
	}

	if err := cmp.Or(d.oldIndex.guard(p, d.path), d.refuseDroppedCRDs(), d.refuseOthersFiles()); err != nil {
		return Result{}, err
	}

	if storage.mode == SOPS {
		if err := d.encryptSecrets(ctx, p); err != nil {
			return Result{}, err
		}
	}

	result := d.compare()
	result.Omitted, result.Notes, result.Entry = out.Omitted, out.Notes, out.Entry
	result.Stale = d.anySecretChanged(out.Omitted)
	result.Warnings = append(d.oldIndex.explainMove(p), d.warnings...)

	return result, nil
}

// readOldFiles loads the files that we wrote.
func (d *directory) readOldFiles() error {
	if !d.exists {
		return nil
	}

	d.oldFiles = map[string][]byte{}

	for _, name := range append([]string{indexName}, d.oldIndex.Files...) {
		data, err := os.ReadFile(filepath.Join(d.path, name))

		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return writeError(d.path, err)
		}

		// Git may have checked the file out with Windows' line ends.
		d.oldFiles[name] = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}

	return nil
}

// refuseOthersFiles keeps us from overwriting a file that we did not write.
func (d *directory) refuseOthersFiles() error {
	for _, name := range d.newIndex.Files {
		path := filepath.Join(d.path, name)

		if d.exists && !slices.Contains(d.oldIndex.Files, name) && yamlfile.Exists(path) {
			return problem.New("%s is in the way, and vsphere-install did not write it", path).
				WithFix("move it, or choose another directory")
		}
	}

	return nil
}
