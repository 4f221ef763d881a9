package main

import (
	"encoding/json"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
)

const blobsDir = ocispec.ImageBlobsDir + "/sha256/"

// layout is an OCI image layout, the standard form of an image in files.
type layout struct{ files archive }

func newLayout() layout {
	return layout{archive{ocispec.ImageBlobsDir + "/": directory(), blobsDir: directory()}}
}

func (l layout) add(mediaType string, blob []byte) ocispec.Descriptor {
	descriptor := content.NewDescriptorFromBytes(mediaType, blob)
	l.files[blobsDir+descriptor.Digest.Encoded()] = plainFile(blob)

	return descriptor
}

func (l layout) addJSON(mediaType string, value any) (ocispec.Descriptor, error) {
	blob, err := json.Marshal(value)
	if err != nil {
		return ocispec.Descriptor{}, err
	}

	return l.add(mediaType, blob), nil
}

// pack returns the layout as a tar file, in which the tag leads to root.
func (l layout) pack(root ocispec.Descriptor, tag string, modified time.Time) ([]byte, error) {
	root.Annotations = map[string]string{ocispec.AnnotationRefName: tag}

	for name, value := range map[string]any{
		ocispec.ImageLayoutFile: ocispec.ImageLayout{Version: ocispec.ImageLayoutVersion},
		ocispec.ImageIndexFile: ocispec.Index{
			Versioned: schemaVersion,
			MediaType: ocispec.MediaTypeImageIndex,
			Manifests: []ocispec.Descriptor{root},
		},
	} {
		data, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}

		l.files[name] = plainFile(data)
	}

	return l.files.tar(modified)
}
