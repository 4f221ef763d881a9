package main

import (
	"encoding/pem"
	"os"
	"slices"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// imageUser is numeric, so that the kubelet can check runAsNonRoot, and the image needs no /etc/passwd.
const imageUser = "65532:65532"

var schemaVersion = specs.Versioned{SchemaVersion: 2}

func (r *release) imagePlatforms() []platform {
	return slices.DeleteFunc(slices.Clone(r.platforms), func(p platform) bool { return p.os != "linux" })
}

// buildImage writes one image for all Linux platforms. It has no base, so nothing is pulled.
func (r *release) buildImage() error {
	image := newLayout()
	index := ocispec.Index{Versioned: schemaVersion, MediaType: ocispec.MediaTypeImageIndex, Annotations: r.labels()}

	for _, p := range r.imagePlatforms() {
		manifest, err := r.addPlatform(image, p)
		if err != nil {
			return err
		}

		index.Manifests = append(index.Manifests, manifest)
	}

	root, err := image.addJSON(index.MediaType, index)
	if err != nil {
		return err
	}

	packed, err := image.pack(root, r.number(), r.commit.time)
	if err != nil {
		return err
	}

	return r.write(r.imageFile(), packed)
}

// addPlatform adds a platform's layer, config and manifest, and returns the manifest's descriptor.
func (r *release) addPlatform(image layout, p platform) (ocispec.Descriptor, error) {
	program, err := os.ReadFile(r.path(r.programFile(p)))
	if err != nil {
		return ocispec.Descriptor{}, err
	}

	files, err := imageFiles(program).tar(r.commit.time)
	if err != nil {
		return ocispec.Descriptor{}, err
	}

	layer, err := compress(files)
	if err != nil {
		return ocispec.Descriptor{}, err
	}

	runsOn := ocispec.Platform{OS: p.os, Architecture: p.arch}

	config, err := image.addJSON(ocispec.MediaTypeImageConfig, ocispec.Image{
		Created:  &r.commit.time,
		Platform: runsOn,
		Config: ocispec.ImageConfig{
			User:       imageUser,
			Entrypoint: []string{"/usr/local/bin/" + programName},
			Env:        []string{"PATH=/usr/local/bin"},
			WorkingDir: "/",
			Labels:     r.labels(),
		},
		RootFS: ocispec.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(files)}},
	})
	if err != nil {
		return ocispec.Descriptor{}, err
	}

	manifest, err := image.addJSON(ocispec.MediaTypeImageManifest, ocispec.Manifest{
		Versioned: schemaVersion,
		MediaType: ocispec.MediaTypeImageManifest,
		Config:    config,
		Layers:    []ocispec.Descriptor{image.add(ocispec.MediaTypeImageLayerGzip, layer)},
	})
	manifest.Platform = &runsOn

	return manifest, err
}

// imageFiles is all that the static program needs. It reads the public roots for a vCenter with no CA or thumbprint in
// its config. Only "render --out-dir" uses /tmp, for a lock.
func imageFiles(program []byte) archive {
	var roots []byte
	for root := range bundle.Roots() {
		roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
	}

	return archive{
		"etc/":                              directory(),
		"etc/ssl/":                          directory(),
		"etc/ssl/certs/":                    directory(),
		"etc/ssl/certs/ca-certificates.crt": plainFile(roots),
		"tmp/":                              {mode: 0o1777},
		"usr/":                              directory(),
		"usr/local/":                        directory(),
		"usr/local/bin/":                    directory(),
		"usr/local/bin/" + programName:      executable(program),
	}
}

func (r *release) labels() map[string]string {
	labels := map[string]string{
		ocispec.AnnotationTitle:       programName,
		ocispec.AnnotationDescription: "Installs and checks the vSphere cloud provider (CPI) and storage driver (CSI)",
		ocispec.AnnotationVersion:     r.version,
		ocispec.AnnotationCreated:     r.commit.time.Format(time.RFC3339),
	}

	if r.commit.revision != "" {
		labels[ocispec.AnnotationRevision] = r.commit.revision
	}

	return labels
}
