package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// stagingName holds new files until all of them have been written.
const stagingName = ".vsphere-install-staging"

func writeError(dir string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write to %s: %w; give --out-dir a directory that you may write to", dir, err)
}

// write stages every file before it replaces any, so a full disk changes nothing. While it renames, the
// index lists the old files and the new, so that a killed run leaves none that the next takes for a stranger's.
func (d *directory) write(result Result) error {
	staging := filepath.Join(d.path, stagingName)
	defer os.RemoveAll(staging)
	if err := d.stage(staging, result.Written); err != nil {
		return writeError(d.path, err)
	}
	move := func(from, to string) error { return os.Rename(filepath.Join(staging, from), filepath.Join(d.path, to)) }
	if err := move("during", indexName); err != nil {
		return writeError(d.path, err)
	}
	for _, name := range result.Written {
		if name != indexName {
			if err := move(name, name); err != nil {
				return writeError(d.path, err)
			}
		}
	}
	for _, name := range result.Removed {
		if err := os.Remove(filepath.Join(d.path, name)); err != nil {
			return writeError(d.path, err)
		}
	}
	if err := move(indexName, indexName); err != nil {
		return writeError(d.path, err)
	}
	return nil
}

func (d *directory) stage(staging string, names []string) error {
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o755)); err != nil {
		return err
	}
	during := d.old
	during.FormatVersion, during.Files = formatVersion, slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.old.Files, d.index.Files))))
	text, err := during.bytes()
	if err != nil {
		return err
	}
	d.files["during"] = file{data: text}
	for _, name := range append([]string{"during", indexName}, names...) {
		f, permissions := d.files[name], fs.FileMode(0o644)
		if f.isSecret() && d.index.Mode == Inline {
			permissions = 0o600
		}
		if err := os.WriteFile(filepath.Join(staging, name), f.data, permissions); err != nil {
			return err
		}
	}
	return nil
}
