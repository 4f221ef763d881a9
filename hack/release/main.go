// Command release builds a release, and pushes its charts and its image. "make dist" and "make release" run it from the
// repository's root, with helm and syft on the PATH. docs/releasing.md describes both.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
)

const defaultPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64"

// options are the flags, which stand for the Makefile's variables.
type options struct {
	version, platforms, dist, registry  string
	trimPath, checkVersions, allowDirty bool
}

func main() {
	var o options

	flag.StringVar(&o.version, "version", "", "the version that the program reports")
	flag.StringVar(&o.platforms, "platforms", "", "a list of OS/ARCH pairs; by default "+defaultPlatforms)
	flag.StringVar(&o.dist, "dist", "dist", "the directory for the files")
	flag.StringVar(&o.registry, "registry", "", "HOST/PATH to which to push the charts and the image; by default none")
	flag.BoolVar(&o.trimPath, "trimpath", true, "keep this machine's paths out of the programs")
	flag.BoolVar(&o.checkVersions, "check-versions", false, "refuse versions that differ, as -registry always does")
	flag.BoolVar(&o.allowDirty, "allow-dirty", false, "push even if some files are not committed")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()

	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// run refuses what it can before the build, which takes minutes.
func run(ctx context.Context, o options, out io.Writer) error {
	r, err := newRelease(ctx, o, out)
	if err != nil {
		return err
	}

	if o.checkVersions || o.registry != "" {
		err = checkVersions(r.number(), r.commit.tags)
		if err != nil {
			return err
		}
	}

	if o.registry != "" {
		return r.buildAndPush(ctx, o)
	}

	err = r.build(ctx)
	if err != nil {
		return err
	}

	fmt.Fprintln(out, "Nothing was pushed. To push the charts and the image, run:\n  make release REGISTRY=HOST/PATH")

	return nil
}

func (r *release) buildAndPush(ctx context.Context, o options) error {
	if !o.allowDirty {
		err := refuseUncommitted(ctx)
		if err != nil {
			return err
		}
	}

	if len(r.imagePlatforms()) == 0 {
		return errors.New("there would be no image to push; add a Linux platform to PLATFORMS")
	}

	target, err := openRegistry(ctx, o.registry)
	if err != nil {
		return err
	}

	err = r.build(ctx)
	if err != nil {
		return err
	}

	return r.push(ctx, target)
}
