package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/render"
)

// Images lists what a plan pulls.
type Images struct {
	Images []Image `json:"images"`
}

// Image is an image, and the one to copy it from.
type Image struct {
	Image  string `json:"image"`
	Source string `json:"source"`
}

// String returns one image on each line.
func (all Images) String() string {
	var b strings.Builder
	for _, image := range all.Images {
		b.WriteString(image.Image + "\n")
	}

	return b.String()
}

// Images takes the images from the rendered objects, so it cannot disagree with them.
func (c *Choice) Images() (Images, error) {
	used, err := c.Preview()
	if err != nil {
		return Images{}, err
	}

	unmirrored, err := c.render(withoutMirror(c.Config).WithPlaceholders())
	if err != nil {
		return Images{}, err
	}

	sources := imagesByContainer(unmirrored)

	var all []Image
	for container, image := range imagesByContainer(used) {
		all = append(all, Image{Image: image, Source: cmp.Or(sources[container], image)})
	}

	return UnionOf(Images{Images: all}), nil
}

// UnionOf returns each image once, sorted.
func UnionOf(lists ...Images) Images {
	all := []Image{}
	for _, list := range lists {
		all = append(all, list.Images...)
	}

	slices.SortFunc(all, func(a, b Image) int {
		return cmp.Or(cmp.Compare(a.Image, b.Image), cmp.Compare(a.Source, b.Source))
	})

	return Images{Images: slices.CompactFunc(all, func(a, b Image) bool { return a.Image == b.Image })}
}

// withoutMirror returns a copy without the registry override or, if there is none, without the repositories'.
func withoutMirror(cfg *config.Config) *config.Config {
	cfg = cfg.Clone()

	set := &cfg.Images
	if set.Registry != "" {
		set.Registry = ""
		return cfg
	}

	for _, image := range []*config.Image{
		&set.CPI, &set.Driver, &set.Syncer,
		&set.Provisioner, &set.Attacher, &set.Resizer, &set.Snapshotter, &set.Registrar, &set.LivenessProbe,
		&set.SnapshotController,
	} {
		image.Repository = ""
	}

	return cfg
}

// imagesByContainer returns each container's image, by the workload and the container's name with a slash between.
func imagesByContainer(out render.Output) map[string]string {
	images := map[string]string{}

	for _, object := range out.Objects() {
		for _, container := range containersOf(object) {
			fields, _ := container.(map[string]any)
			name, _, _ := unstructured.NestedString(fields, "name")
			image, _, _ := unstructured.NestedString(fields, "image")

			images[object.String()+"/"+name] = image
		}
	}

	return images
}

// containersOf is empty for an object that is no workload. It takes the containers as they are, since a patch may
// have given them fields that Kubernetes' types do not accept.
func containersOf(object render.Object) []any {
	initContainers, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "spec", "initContainers")
	containers, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "spec", "containers")

	return slices.Concat(initContainers, containers)
}
