package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

const upstreamRegistry = "registry.k8s.io"

// imageKey is an image's key under "images" in vsphere.yaml.
type imageKey string

const (
	cpiImage           imageKey = "cpi"
	driverImage        imageKey = "driver"
	syncerImage        imageKey = "syncer"
	provisionerImage   imageKey = "provisioner"
	attacherImage      imageKey = "attacher"
	resizerImage       imageKey = "resizer"
	snapshotterImage   imageKey = "snapshotter"
	registrarImage     imageKey = "registrar"
	livenessProbeImage imageKey = "livenessProbe"
)

// upstreamPath returns where upstream's registry has the image.
func (k imageKey) upstreamPath() string {
	switch k {
	case cpiImage:
		return "cloud-pv-vsphere/cloud-provider-vsphere"
	case driverImage, syncerImage:
		return "csi-vsphere/" + string(k)
	case registrarImage:
		return "sig-storage/csi-node-driver-registrar"
	case livenessProbeImage:
		return "sig-storage/livenessprobe"
	default:
		return "sig-storage/csi-" + string(k)
	}
}

// in returns the image's settings.
func (k imageKey) in(images *config.Images) *config.Image {
	return map[imageKey]*config.Image{
		cpiImage:           &images.CPI,
		driverImage:        &images.Driver,
		syncerImage:        &images.Syncer,
		provisionerImage:   &images.Provisioner,
		attacherImage:      &images.Attacher,
		resizerImage:       &images.Resizer,
		snapshotterImage:   &images.Snapshotter,
		registrarImage:     &images.Registrar,
		livenessProbeImage: &images.LivenessProbe,
	}[k]
}

var (
	tagOrDigest = regexp.MustCompile(`(:[^/:@]+)?(@.*)?$`)
	// publishedPath matches the paths under which upstream and Rancher publish the images, or once did. A mirror puts
	// its own host, and perhaps a project, before them.
	publishedPath = regexp.MustCompile(`/(csi-vsphere|cloud-pv-vsphere|sig-storage|k8scsi|` +
		`cloud-provider-vsphere/(cpi|csi)/release)/[^/]+$|/rancher/(mirrored|hardened)-[^/]+$`)
)

// addImage keeps the repository of an image. Its tag is the profile's choice. Of several, a mirror's counts.
func (im *importer) addImage(key imageKey, image string) {
	kept, isKnown := im.images[key]

	isReplaceable := !isKnown || isPublic(kept)
	if image != "" && isReplaceable {
		im.images[key] = tagOrDigest.ReplaceAllString(image, "")
	}
}

// isPublic reports whether a repository is a publisher's, and not a site's mirror. Vendors publish their own builds,
// under tags that are not ours.
func isPublic(repository string) bool {
	vendors := []string{
		"public.ecr.aws", "projects.registry.vmware.com", "projects.packages.broadcom.com", "registry.redhat.io",
		"registry.suse.com", "rocks.canonical.com",
	}

	host := kubeapi.RegistryOf(repository)
	isUpstreamsTestBuild := strings.Contains(repository, "/k8s-staging-")

	return kubeapi.IsPublicRegistry(host) || slices.Contains(vendors, host) || isUpstreamsTestBuild
}

// unlessPublic returns a registry, or "" if it is upstream's own.
func unlessPublic(registry string) string {
	if kubeapi.IsPublicRegistry(registry) {
		return ""
	}

	return registry
}

// mirrorOf returns what stands before the published path of a repository, or "" if it has no such path.
func mirrorOf(repository string) string {
	match := publishedPath.FindStringIndex(repository)
	if match == nil {
		return ""
	}

	return repository[:match[0]]
}

// sharedMirror returns the registry that has all the images, or "".
func sharedMirror(repositories []string) string {
	mirror := ""
	for _, repository := range repositories {
		mirror = cmp.Or(mirror, mirrorOf(repository))
	}

	isElsewhere := func(repository string) bool {
		return isPublic(repository) || !strings.HasPrefix(repository, mirror+"/")
	}

	if slices.ContainsFunc(repositories, isElsewhere) {
		return ""
	}

	return mirror
}

// chooseImages sets one registry if that says where all images come from, and otherwise each one's repository.
func (im *importer) chooseImages() {
	images := &im.Config.Images
	images.Registry = cmp.Or(images.Registry, sharedMirror(slices.Sorted(maps.Values(im.images))))

	isMirrored := images.Registry != ""

	for _, key := range slices.Sorted(maps.Keys(im.images)) {
		repository := im.images[key]
		path, isInRegistry := strings.CutPrefix(repository, images.Registry+"/")

		switch {
		case isPublic(repository):
			continue
		case images.Registry == "":
			key.in(images).Repository, isMirrored = repository, true
		case !isInRegistry:
			im.conflict("the image %s is not in the registry %s; kept the registry", repository, images.Registry)
		case mirrorOf(repository) != images.Registry:
			key.in(images).Repository = path
		}
	}

	if isMirrored {
		im.step("images: vsphere-install may use other paths and tags than your registry has; " +
			"mirror what this prints: vsphere-install images")
	}
}
