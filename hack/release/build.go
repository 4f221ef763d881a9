package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const checksumsFile = "SHA256SUMS"

// build writes all files of the release. The checksums come last, so only a finished build has them.
func (r *release) build(ctx context.Context) error {
	err := os.MkdirAll(r.dist, 0o755)
	if err != nil {
		return err
	}

	err = os.Remove(r.path(checksumsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	for _, c := range r.charts {
		err = r.buildChart(ctx, c)
		if err != nil {
			return err
		}
	}

	for _, p := range r.platforms {
		err = r.buildPlatform(ctx, p)
		if err != nil {
			return err
		}
	}

	if len(r.imagePlatforms()) > 0 {
		err = r.buildImage()
		if err != nil {
			return err
		}
	}

	return r.writeChecksums()
}

func (r *release) buildPlatform(ctx context.Context, p platform) error {
	build := command(ctx, "go", "build",
		fmt.Sprintf("-trimpath=%t", r.trimPath),
		"-ldflags", "-s -w -X main.version="+r.version,
		"-o", r.path(r.programFile(p)),
		"./cmd/"+programName,
	)
	build.Env = append(build.Env, "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)

	_, err := output(build)
	if err != nil {
		return err
	}

	r.record(r.programFile(p))

	err = r.buildSBOM(ctx, p)
	if err != nil {
		return err
	}

	return r.buildPlugin(p)
}

// writeChecksums uses the format of sha256sum.
func (r *release) writeChecksums() error {
	var lines []byte

	for _, file := range slices.Sorted(slices.Values(r.written)) {
		data, err := os.ReadFile(r.path(file))
		if err != nil {
			return err
		}

		lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(data), file)
	}

	return r.write(checksumsFile, lines)
}
