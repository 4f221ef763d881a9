package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const programName = "vsphere-install"

// versionPattern matches the versions whose part before the + is legal in a file's name and as an image's tag.
var versionPattern = regexp.MustCompile(`^\w[\w.-]{0,127}(\+[\w.-]+)?$`)

// release is one build of one version. Its methods name its files.
type release struct {
	version   string
	platforms []platform
	commit    commit
	charts    []chart
	dist      string
	trimPath  bool

	out io.Writer
	// written holds the names of the files that this build has put into dist.
	written []string
}

func newRelease(ctx context.Context, o options, out io.Writer) (*release, error) {
	if !versionPattern.MatchString(o.version) {
		return nil, fmt.Errorf("VERSION is %q; write it like 1.2.3, 1.2.3-rc.1 or 1.2.3+build", o.version)
	}

	platforms, err := parsePlatforms(ctx, cmp.Or(strings.TrimSpace(o.platforms), defaultPlatforms))
	if err != nil {
		return nil, err
	}

	charts, err := readCharts()
	if err != nil {
		return nil, err
	}

	head, err := readCommit(ctx)
	if err != nil {
		return nil, err
	}

	return &release{
		version:   o.version,
		platforms: platforms,
		commit:    head,
		charts:    charts,
		dist:      o.dist,
		trimPath:  o.trimPath,
		out:       out,
	}, nil
}

// number is the version without its build metadata, since a tag cannot hold a +.
func (r *release) number() string {
	number, _, _ := strings.Cut(r.version, "+")

	return number
}

func (r *release) programFile(p platform) string {
	return fmt.Sprintf("%s-%s-%s%s", programName, p.os, p.arch, p.extension())
}

func (r *release) sbomFile(p platform) string { return r.programFile(p) + ".spdx.json" }

func (r *release) pluginFile(p platform) string {
	return fmt.Sprintf("vsphere-%s-helm-plugin-%s-%s.tgz", r.number(), p.os, p.arch)
}

func (r *release) imageFile() string { return fmt.Sprintf("%s-%s-image.tar", programName, r.number()) }

func (r *release) path(file string) string { return filepath.Join(r.dist, file) }

func (r *release) write(file string, data []byte) error {
	err := os.WriteFile(r.path(file), data, 0o644) //nolint:gosec // The user names the directory.
	if err != nil {
		return err
	}

	r.record(file)

	return nil
}

// record notes a finished file for the checksums.
func (r *release) record(file string) {
	r.written = append(r.written, file)
	fmt.Fprintln(r.out, r.path(file))
}

// platform is a GOOS and a GOARCH.
type platform struct{ os, arch string }

func (p platform) extension() string {
	if p.os == "windows" {
		return ".exe"
	}

	return ""
}

// parsePlatforms sorts them, so that their order does not change the image.
func parsePlatforms(ctx context.Context, list string) ([]platform, error) {
	known, err := output(command(ctx, "go", "tool", "dist", "list"))
	if err != nil {
		return nil, err
	}

	var platforms []platform

	for _, name := range slices.Compact(slices.Sorted(strings.FieldsSeq(list))) {
		if !slices.Contains(strings.Fields(known), name) {
			return nil, fmt.Errorf("PLATFORMS has %q, which Go does not know; write it like linux/arm64", name)
		}

		goos, goarch, _ := strings.Cut(name, "/")
		platforms = append(platforms, platform{goos, goarch})
	}

	return platforms, nil
}
