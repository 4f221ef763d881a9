package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/oci"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
)

// upload is the image or a chart, on its way to a registry.
type upload struct {
	name string
	// matches reports whether a manifest in the registry stands for the same content.
	matches func(manifest []byte) bool
	send    func() error
}

// push sends what the registry lacks. It sends nothing if any part of this version is there with other content, so
// after an interruption the same command finishes the job.
func (r *release) push(ctx context.Context, target *registry) error {
	uploads, err := r.uploads(ctx, target)
	if err != nil {
		return err
	}

	var missing []upload

	for _, u := range uploads {
		manifest, err := fetchManifest(ctx, target, u.name, r.number())

		switch {
		case errors.Is(err, errdef.ErrNotFound):
			missing = append(missing, u)
		case err != nil:
			return target.explain(err)
		case u.matches(manifest):
			fmt.Fprintf(r.out, "%s/%s:%s is there already\n", target, u.name, r.number())
		default:
			return fmt.Errorf("%s/%s:%s exists with other content, so nothing was pushed; "+
				"release a new version, or delete that one from the registry", target, u.name, r.number())
		}
	}

	for _, u := range missing {
		err = u.send()
		if err != nil {
			return target.explain(err)
		}

		fmt.Fprintf(r.out, "Pushed %s/%s:%s\n", target, u.name, r.number())
	}

	return nil
}

func fetchManifest(ctx context.Context, target *registry, name, tag string) ([]byte, error) {
	repository := target.repository(name)

	// A registry may tell only those who can push that a repository does not exist yet.
	ctx = auth.AppendRepositoryScope(ctx, repository.Reference, auth.ActionPull, auth.ActionPush)
	_, manifest, err := oras.FetchBytes(ctx, repository, tag, oras.DefaultFetchBytesOptions)

	return manifest, err
}

func (r *release) uploads(ctx context.Context, target *registry) ([]upload, error) {
	image, err := r.imageUpload(ctx, target)
	if err != nil {
		return nil, err
	}

	uploads := []upload{image}

	for _, c := range r.charts {
		u, err := r.chartUpload(ctx, target, c)
		if err != nil {
			return nil, err
		}

		uploads = append(uploads, u)
	}

	return uploads, nil
}

func (r *release) imageUpload(ctx context.Context, target *registry) (upload, error) {
	image, err := oci.NewFromTar(ctx, r.path(r.imageFile()))
	if err != nil {
		return upload{}, err
	}

	index, err := image.Resolve(ctx, r.number())
	if err != nil {
		return upload{}, err
	}

	matches := func(manifest []byte) bool { return digest.FromBytes(manifest) == index.Digest }

	send := func() error {
		_, err := oras.Copy(ctx, image, r.number(), target.repository(programName), r.number(), oras.DefaultCopyOptions)

		return err
	}

	return upload{name: programName, matches: matches, send: send}, nil
}

func (r *release) chartUpload(ctx context.Context, target *registry, c chart) (upload, error) {
	packaged, err := os.ReadFile(r.path(c.file()))
	if err != nil {
		return upload{}, err
	}

	// Helm puts a time into the manifest, so only the layers can be compared.
	matches := func(data []byte) bool {
		var manifest ocispec.Manifest

		isOurs := func(layer ocispec.Descriptor) bool { return layer.Digest == digest.FromBytes(packaged) }

		return json.Unmarshal(data, &manifest) == nil && slices.ContainsFunc(manifest.Layers, isOurs)
	}

	send := func() error {
		plainHTTP := fmt.Sprintf("--plain-http=%t", target.plainHTTP)
		_, err := output(command(ctx, "helm", "push", plainHTTP, r.path(c.file()), "oci://"+target.String()))

		return err
	}

	return upload{name: c.name, matches: matches, send: send}, nil
}
