package main

import (
	"bytes"
	"fmt"
	"os"
)

const (
	pluginManifest = "plugin.yaml"
	// buildHooksMark starts the part of the manifest that compiles a checkout.
	buildHooksMark = "# A checkout is built"
)

// buildPlugin packs a program as a Helm plugin.
//
// Helm 3 wants plugin.yaml at the archive's root. Helm 4 wants a local archive to have it in a directory that is named
// like the archive up to its version. So there are two, and both lead to the one program. Helm 3 also creates only
// the directories that have an entry of their own.
func (r *release) buildPlugin(p platform) error {
	program, err := os.ReadFile(r.path(r.programFile(p)))
	if err != nil {
		return err
	}

	completion, err := os.ReadFile("plugin.complete")
	if err != nil {
		return err
	}

	source, err := os.ReadFile(pluginManifest)
	if err != nil {
		return err
	}

	inner, _, found := bytes.Cut(source, []byte(buildHooksMark))
	if !found {
		return fmt.Errorf("%s lacks the comment %q before its hooks", pluginManifest, buildHooksMark)
	}

	outer := bytes.ReplaceAll(inner, []byte("}/bin/"), []byte("}/vsphere/bin/"))

	files := archive{
		"plugin.yaml":             plainFile(outer),
		"plugin.complete":         executable(completion),
		"vsphere/":                directory(),
		"vsphere/plugin.yaml":     plainFile(inner),
		"vsphere/plugin.complete": executable(completion),
		"vsphere/bin/":            directory(),
	}
	files["vsphere/bin/"+programName+p.extension()] = executable(program)

	packed, err := files.tgz(r.commit.time)
	if err != nil {
		return err
	}

	return r.write(r.pluginFile(p), packed)
}
