package gitops

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/render"
)

// compare lists the files to write and to remove, and what the user must do about them.
func (d *directory) compare() Result {
	var result Result

	for _, name := range slices.Sorted(maps.Keys(d.newFiles)) {
		next := d.newFiles[name]

		previous, existed := d.oldFiles[name]
		if existed && bytes.Equal(previous, next.data) {
			continue
		}

		result.Written = append(result.Written, name)

		if existed && next.IsSecret {
			result.ReplacedSecrets = slices.Concat(result.ReplacedSecrets, render.Objects{next.Object}, next.Wrapped)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(d.oldFiles)) {
		if _, isKept := d.newFiles[name]; !isKept {
			result.Removed = append(result.Removed, name)
		}
	}

	if result.Changed() {
		result.Steps = d.steps()
	}

	if d.options.Check {
		result.Diff = d.diff(result.Written, result.Removed)
	}

	return result
}

// diff shows the changes as text. It never shows the content of a Secret.
func (d *directory) diff(written, removed []string) string {
	var text strings.Builder

	for _, name := range written {
		path, next := d.shownPath(name), d.newFiles[name]

		if next.IsSecret {
			fmt.Fprintf(&text, "%s is missing or differs (its content is hidden)\n", path)
		} else {
			text.WriteString(udiff.Unified(path, path, string(d.oldFiles[name]), string(next.data)))
		}
	}

	for _, name := range removed {
		fmt.Fprintf(&text, "%s is stale, and would be removed\n", d.shownPath(name))
	}

	return text.String()
}

func (d *directory) shownPath(name string) string {
	return filepath.ToSlash(filepath.Join(d.path, name))
}

// anySecretChanged reports whether the previous output had one of the Secrets with other settings.
func (d *directory) anySecretChanged(secrets []bootstrap.Document) bool {
	return slices.ContainsFunc(secrets, func(secret bootstrap.Document) bool {
		previous, existed := d.oldIndex.Checksums[secret.Name()]

		return existed && previous != d.newIndex.Checksums[secret.Name()]
	})
}
