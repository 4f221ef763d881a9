package render

import (
	"errors"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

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

// Kustomize and its JSON patches keep global state, so builds take turns.
var kustomizing sync.Mutex

// applyWithin applies a patch, unless that makes the manifest larger than room.
func (p Patch) applyWithin(manifest []byte, room int) ([]byte, error) {
	if err := yamlfile.CheckLimits(p.Patch, maxAliased); err != nil {
		return nil, err
	}

	kustomizing.Lock()
	defer kustomizing.Unlock()

	// The library has this limit only as a variable, which the program that calls us may have set too.
	callersLimit := jsonpatch.AccumulatedCopySizeLimit
	jsonpatch.AccumulatedCopySizeLimit = maxCopied
	defer func() { jsonpatch.AccumulatedCopySizeLimit = callersLimit }()

	patched, err := p.apply(manifest)
	if _, exceeded := errors.AsType[*jsonpatch.AccumulatedCopySizeError](err); exceeded {
		return nil, problem.New("it copies more than %d KiB within one object", maxCopied>>10).
			WithFix("write the values out")
	}

	if err != nil {
		return nil, err
	}

	if len(patched) > room {
		return nil, problem.New("with it, the patches' copies and aliases add too much to the manifests").
			WithFix("write the values out")
	}

	return patched, nil
}
