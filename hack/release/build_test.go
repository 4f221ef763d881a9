package main

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/oci"
)

func TestBadInputIsRefusedBeforeTheBuild(t *testing.T) {
	for want, change := range map[string]func(project, *options){
		`VERSION is ""`:              func(_ project, o *options) { o.version = "" },
		`VERSION is "../1"`:          func(_ project, o *options) { o.version = "../1" },
		`PLATFORMS has "linux"`:      func(_ project, o *options) { o.platforms = "linux" },
		"plugin.yaml has 1.2.3":      func(_ project, o *options) { o.version = "1.2.4" },
		"the commit's tag is v1.3.0": func(p project, _ *options) { p.git("tag", "v1.3.0") },
		"charts/vsphere-csi/Chart.yaml has 1.2.2": func(p project, _ *options) {
			p.write("charts/vsphere-csi/Chart.yaml", "version: 1.2.2\n")
		},
		"the version to release is 2.0.0": func(_ project, o *options) {
			o.version, o.checkVersions, o.registry = "2.0.0", false, "127.0.0.1:1"
		},
		"no image to push": func(_ project, o *options) { o.platforms, o.registry = "darwin/arm64", "127.0.0.1:1" },
	} {
		t.Run(want, func(t *testing.T) {
			p, o := newProject(t), releasing("")
			change(p, &o)
			p.refuses(o, want)
		})
	}
}

func TestOneFittingTagIsEnough(t *testing.T) {
	newProject(t).must(checkVersions("1.2.3", []string{"v1.2.3-rc.1", "v1.2.3"}))
}

func TestDistTakesAnyVersionAndNeedsNoGit(t *testing.T) {
	p := newProject(t).withTools()
	p.must(os.RemoveAll(".git"))
	p.write("dist/vsphere-stale", "")

	o := options{version: "9.9.9+mine", platforms: hostPlatform, dist: "dist"}
	p.succeeds(o, "vsphere-9.9.9-helm-plugin-", "vsphere-install-9.9.9-image.tar", "Nothing was pushed")

	// It sums only what it has built, and deletes nothing.
	p.must(os.Remove("dist/vsphere-stale"))

	check := command(t.Context(), "sha256sum", "--check", checksumsFile)
	check.Dir = "dist"

	checked, err := output(check)
	p.must(err)
	p.requireParts(checked, "vsphere-cpi-1.2.3.tgz: OK")

	p.write("cmd/vsphere-install/main.go", "package main\n\nfunc main() { missing() }\n")
	p.fails(o, "undefined: missing")
	p.requireNo("dist/" + checksumsFile)
}

// A compile for another platform takes too long for a test, so these programs are only their names.
func TestEveryPlatformGetsItsOwnProgram(t *testing.T) {
	p := newProject(t)
	p.write("plugin.complete", "changed")

	r, err := newRelease(t.Context(), options{version: "1.2.3", dist: "dist"}, io.Discard)
	p.must(err)

	for _, platform := range r.platforms {
		p.write(r.path(r.programFile(platform)), platform.os+"/"+platform.arch)
		p.must(r.buildPlugin(platform))
	}

	p.must(r.buildImage())
	p.requireParts(p.read("dist/vsphere-install-windows-amd64.exe"), "windows/amd64")

	for file, want := range map[string][2]string{
		"darwin-amd64":  {"vsphere-install", "darwin/amd64"},
		"darwin-arm64":  {"vsphere-install", "darwin/arm64"},
		"linux-amd64":   {"vsphere-install", "linux/amd64"},
		"linux-arm64":   {"vsphere-install", "linux/arm64"},
		"windows-amd64": {"vsphere-install.exe", "windows/amd64"},
	} {
		plugin, err := readTgz([]byte(p.read("dist/vsphere-1.2.3-helm-plugin-" + file + ".tgz")))
		p.must(err)
		p.requireParts(string(plugin["vsphere/bin/"+want[0]].data), want[1])
	}

	p.requireImage("dist/vsphere-install-1.2.3-image.tar", "linux/amd64", "linux/arm64")
}

func (p project) requireImage(file string, platforms ...string) {
	p.Helper()

	image, err := oci.NewFromTar(p.Context(), file)
	p.must(err)

	fetch := func(reference string) []byte {
		_, blob, err := oras.FetchBytes(p.Context(), image, reference, oras.DefaultFetchBytesOptions)
		p.must(err)

		return blob
	}

	var index ocispec.Index
	p.must(json.Unmarshal(fetch("1.2.3"), &index))
	p.requireParts(index.Annotations[ocispec.AnnotationRevision], p.git("rev-parse", "HEAD")+"-dirty")
	p.requireParts(index.Annotations[ocispec.AnnotationCreated], "2020-02-03T03:05:06Z")

	var found []string

	for _, descriptor := range index.Manifests {
		name := descriptor.Platform.OS + "/" + descriptor.Platform.Architecture
		found = append(found, name)

		var manifest ocispec.Manifest
		p.must(json.Unmarshal(fetch(descriptor.Digest.String()), &manifest))
		p.requireParts(string(fetch(manifest.Config.Digest.String())), descriptor.Platform.Architecture)

		files, err := readTgz(fetch(manifest.Layers[0].Digest.String()))
		p.must(err)
		p.requireParts(string(files["usr/local/bin/vsphere-install"].data), name)
	}

	if !slices.Equal(found, platforms) {
		p.Errorf("the image is for %q, want %q", found, platforms)
	}
}
