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
	if err := d.oldIndex.refuseOtherSystem(d.options.For, d.path); err != nil {
		return Result{}, err
	}

	storage, err := chooseStorage(d.path, d.options, d.oldIndex)
	if err != nil {
		return Result{}, err
	}

	d.newIndex = newIndex(p.Config, storage, d.options.For)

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

// previousObjects returns what the old files bring to the cluster. Parsing them takes time, so it is done on demand.
func (d *directory) previousObjects() render.Objects {
	if d.oldObjects != nil {
		return d.oldObjects
	}

	for _, name := range d.oldIndex.Files {
		if name != notesName && name != kustomizationName && name != ksopsName {
			d.oldObjects = append(d.oldObjects, bootstrap.Unwrap(d.options.For, d.oldFiles[name])...)
		}
	}

	return d.oldObjects
}

// nextObjects returns what the new files bring to the cluster.
func (d *directory) nextObjects() render.Objects {
	var objects render.Objects

	for _, name := range d.newIndex.Files {
		next := d.newFiles[name]
		objects = append(objects, next.Wrapped...)

		if next.isManifest() && !d.options.For.HasManagementCluster() {
			objects = append(objects, next.Object)
		}
	}

	return objects
}

// find returns the object that has the kind and the name of another.
func find(objects render.Objects, like render.Object) (object render.Object, found bool) {
	i := slices.IndexFunc(objects, func(other render.Object) bool { return other.String() == like.String() })
	if i < 0 {
		return render.Object{}, false
	}

	return objects[i], true
}
