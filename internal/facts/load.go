package facts

import (
	"fmt"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

var fileSchema = sync.OnceValue(func() *schema.Type { return schema.Of[Facts](config.Formats()) })

// Load reads a facts file, as "detect -o yaml" or "detect -o json" prints it.
func Load(name string, data []byte) (Facts, error) {
	root, err := yamlfile.ParseOne(name, data)
	if err != nil {
		return Facts{}, err
	}

	formatVersion, _ := yamlfile.FormatVersion(root)
	if err := checkFormatVersion(name, formatVersion); err != nil {
		return Facts{}, err
	}

	// "detect -o json" adds what follows from the facts, or is of no use for rendering.
	root = yamlfile.Without(yamlfile.Without(root, "profile"), "snapshots")

	value, problems := fileSchema().Read(root, schema.Source{Name: name})
	problems = append(problems, fileSchema().Missing(value, "")...)

	if len(problems) > 0 {
		return Facts{}, problems
	}

	var loaded Facts
	if err := value.Decode(&loaded); err != nil {
		return Facts{}, fmt.Errorf("reading %s: %w", name, err)
	}

	return loaded, nil
}

func checkFormatVersion(name string, formatVersion int) error {
	const writeAgain = "write it again with:\n  vsphere-install detect -o yaml"

	switch {
	case formatVersion == 0:
		return problem.New("%s is not a facts file, since it has no formatVersion", name).WithFix(writeAgain)
	case formatVersion > FormatVersion:
		return problem.New("%s has formatVersion %d, from a newer release", name, formatVersion).
			WithFix("upgrade vsphere-install, or " + writeAgain)
	default:
		return nil
	}
}
