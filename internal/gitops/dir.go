package gitops

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// directory is a directory's old and new content. Files are kept by name.
type directory struct {
	path    string
	options Options
	// exists is false for a directory that is yet to be made, and so is neither locked nor read.
	exists bool

	oldIndex index
	oldFiles map[string][]byte

	newIndex index
	newFiles map[string]file

	warnings []string
}

// prepare works out the new content, and how it differs from the old. It writes nothing.
func (d *directory) prepare(ctx context.Context, p *plan.Plan) (Result, error) {
	storage, err := chooseStorage(d.path, d.options, d.oldIndex)
	if err != nil {
		return Result{}, err
	}

	d.newIndex = newIndex(p.Config, storage)

	omitted, err := d.render(p)
	if err != nil {
		return Result{}, err
	}

	if err := d.oldIndex.guard(p, d.path); err != nil {
		return Result{}, err
	}

	if err := d.readOldFiles(); err != nil {
		return Result{}, err
	}

	d.keepNewerCRDs()

	if storage.mode == SOPS {
		if err := d.encryptSecrets(ctx, p); err != nil {
			return Result{}, err
		}
	}

	result := d.compare()
	result.Omitted = omitted
	result.Stale = d.anySecretChanged(omitted)
	result.Warnings = append(d.oldIndex.explainMove(p), d.warnings...)

	return result, nil
}

// secretStorage is how a directory holds the Secrets.
type secretStorage struct {
	mode  Mode
	ksops bool
}

// chooseStorage takes the mode from the options. If they have none, it makes sure that this forgotten flag does not
// delete the Secrets of the previous output.
func chooseStorage(dir string, options Options, previous index) (secretStorage, error) {
	switch {
	case options.Mode != "":
		return secretStorage{mode: options.Mode, ksops: options.KSOPS}, nil
	case previous.Mode == SOPS:
		return secretStorage{mode: SOPS, ksops: previous.KSOPS}, nil
	case previous.Mode == Inline:
		return secretStorage{}, problem.New("%s holds the Secrets", dir).
			WithFix("keep them with --secrets inline --yes, or remove them with --secrets omit")
	case options.RotateSecrets:
		return secretStorage{}, problem.New("%s holds no encrypted Secrets to rotate", dir).
			WithFix("add --secrets sops")
	default:
		return secretStorage{mode: Omit, ksops: options.KSOPS}, nil
	}
}

// readOldFiles loads the files that we wrote or are about to, and refuses to overwrite anyone else's.
func (d *directory) readOldFiles() error {
	if !d.exists {
		return nil
	}

	d.oldFiles = map[string][]byte{}

	for _, name := range slices.Concat(d.oldIndex.Files, d.newIndex.Files, []string{indexName}) {
		if _, isRead := d.oldFiles[name]; isRead {
			continue
		}

		path := filepath.Join(d.path, name)
		isOurs := name == indexName || slices.Contains(d.oldIndex.Files, name)

		data, err := os.ReadFile(path)

		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return writeError(d.path, err)
		case !isOurs:
			return problem.New("%s is in the way, and vsphere-install did not write it", path).
				WithFix("move it, or choose another directory")
		}

		// Git may have checked the file out with Windows' line ends.
		d.oldFiles[name] = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}

	return nil
}
