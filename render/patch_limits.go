package render

import (
	"errors"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/resmap"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// A few lines of aliases or of JSON "copy" operations can double an object again and again. These limits are far
// above what a real patch needs.
const (
	// maxAliased bounds what aliases add to one patch. A value counts 64, so this is a thousand of them.
	maxAliased = 64 << 10
	// maxCopied bounds what one patch copies within one object. All containers of the CSI controller fit into it.
	maxCopied = 8 << 10

	// All patches together may add maxGrowth to the manifests, and growthPerByte for each byte of their own text.
	// That lets one patch reach every object.
	maxGrowth     = 64 << 10
	growthPerByte = 64
)

// Kustomize and its JSON patches keep global state, so renders take turns with them.
var kustomizing sync.Mutex

// takeTurn waits until no other render uses kustomize, and limits the copies of JSON patches until end is called.
func takeTurn() (end func()) {
	kustomizing.Lock()

	// The library has this limit only as a variable, which the program that calls us may have set too.
	callersLimit := jsonpatch.AccumulatedCopySizeLimit
	jsonpatch.AccumulatedCopySizeLimit = maxCopied

	return func() {
		jsonpatch.AccumulatedCopySizeLimit = callersLimit
		kustomizing.Unlock()
	}
}

// applyWithin applies a patch, unless that makes the objects larger than room.
func (p Patch) applyWithin(room int, objects resmap.ResMap, apply method) (patched resmap.ResMap, err error) {
	// Kustomize panics on some malformed objects, such as one whose labels are a list.
	defer func() {
		if cause := recover(); cause != nil {
			err = problem.New("kustomize cannot apply it: %v", cause).WithFix("correct it, or an earlier patch")
		}
	}()

	if err := yamlfile.CheckLimits(p.Patch, maxAliased); err != nil {
		return nil, err
	}

	patched, err = apply(p, objects)
	if _, exceeded := errors.AsType[*jsonpatch.AccumulatedCopySizeError](err); exceeded {
		return nil, problem.New("it copies more than %d KiB within one object", maxCopied>>10).
			WithFix("write the values out")
	}

	if err != nil {
		return nil, err
	}

	if sizeOf(patched) > room {
		return nil, problem.New("with it, the patches' copies and aliases add too much to the manifests").
			WithFix("write the values out")
	}

	return patched, nil
}

// sizeOf returns about the number of bytes that the objects take as YAML.
func sizeOf(objects resmap.ResMap) int {
	size := 0
	for _, object := range objects.Resources() {
		size += sizeOfNode(object.YNode(), 0)
	}

	return size
}

// sizeOfNode counts the indentation too. That is two spaces a level on each line, which has two nodes or is one of a
// longer text.
func sizeOfNode(node *kyaml.Node, depth int) int {
	size := len(node.Value) + depth + 2*depth*strings.Count(node.Value, "\n")
	for _, child := range node.Content {
		size += sizeOfNode(child, depth+1)
	}

	return size
}
