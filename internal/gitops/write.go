package gitops

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	// stagingName is the directory that holds new files until all of them have been written.
	stagingName = ".vsphere-install-staging"
	// interimIndexName is the staged index that stands in while the files are replaced.
	interimIndexName = "during"

	giveWritableDir = "give --out-dir a directory that you may write to"
)

func writeError(dir string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}

	return problem.New("cannot write to %s: %w", dir, err).WithFix(giveWritableDir)
}

// write stages every file before it replaces any, so a full disk changes nothing.
func (d *directory) write(result Result) error {
	staging := filepath.Join(d.path, stagingName)
	defer os.RemoveAll(staging)

	// The index is written in any case, and last.
	written := slices.DeleteFunc(slices.Clone(result.Written), func(name string) bool { return name == indexName })

	if err := d.stage(staging, written); err != nil {
		return writeError(d.path, err)
	}

	if err := d.replace(staging, written, result.Removed); err != nil {
		return writeError(d.path, err)
	}

	return nil
}

// stage writes both indexes and the named files into an empty staging directory.
func (d *directory) stage(staging string, names []string) error {
	if err := os.RemoveAll(staging); err != nil {
		return err
	}

	if err := os.MkdirAll(staging, 0o755); err != nil {
		return err
	}

	interim, err := d.interimIndex().marshal()
	if err != nil {
		return err
	}

	if err := os.WriteFile(filepath.Join(staging, interimIndexName), interim, 0o644); err != nil {
		return err
	}

	for _, name := range append([]string{indexName}, names...) {
		staged := d.newFiles[name]

		if err := os.WriteFile(filepath.Join(staging, name), staged.data, d.permissionsOf(staged)); err != nil {
			return err
		}
	}

	return nil
}

// interimIndex lists the old files and the new, so that a killed run leaves none that the next takes for a stranger's.
func (d *directory) interimIndex() index {
	files := slices.Concat(d.oldIndex.Files, d.newIndex.Files)
	slices.Sort(files)

	interim := d.oldIndex
	interim.FormatVersion = max(d.oldIndex.FormatVersion, d.newIndex.FormatVersion)
	interim.For, interim.Cluster = d.newIndex.For, d.newIndex.Cluster
	interim.Files = slices.Compact(files)

	return interim
}

// permissionsOf keeps other users from a file that holds a readable password.
func (d *directory) permissionsOf(f file) fs.FileMode {
	if f.IsSecret && d.newIndex.Mode == Inline {
		return 0o600
	}

	return 0o644
}

// replace moves the staged files into place and removes the stale ones, under the interim index.
func (d *directory) replace(staging string, written, removed []string) error {
	move := func(from, to string) error {
		return os.Rename(filepath.Join(staging, from), filepath.Join(d.path, to))
	}

	if err := move(interimIndexName, indexName); err != nil {
		return err
	}

	for _, name := range written {
		if err := move(name, name); err != nil {
			return err
		}
	}

	for _, name := range removed {
		if err := os.Remove(filepath.Join(d.path, name)); err != nil {
			return err
		}
	}

	return move(indexName, indexName)
}
