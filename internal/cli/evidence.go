package cli

import (
	"os"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// refuseToOverwrite lets --save replace earlier evidence, but not a file such as vsphere.yaml.
func refuseToOverwrite(path string) error {
	info, err := os.Stat(path)

	hasContent := path != standardStream && err == nil && info.Mode().IsRegular() && info.Size() > 0
	if !hasContent {
		return nil
	}

	data, err := yamlfile.Read(path, evidence.MaxSize)
	if err == nil && evidence.IsFile(data) {
		return nil
	}

	return problem.New("%s exists, and is not saved evidence", path).WithFix("give --save another name")
}

func (x *examiner) saveEvidence(e *evidence.Evidence) error {
	if x.save == "" {
		return nil
	}

	data, err := e.Encode(x.version().Version)
	if err != nil {
		return err
	}

	if x.save == standardStream {
		x.ui.Say("The evidence goes to standard output.\n%s", evidence.Contents)

		return x.print(string(data))
	}

	// It has no secret, but it does describe the site.
	if err := os.WriteFile(x.save, data, 0o600); err != nil {
		return problem.New("cannot save the evidence: %w", err).WithFix("give --save a file that you may write")
	}

	x.ui.Say("Saved the evidence to %s.\n%s", x.save, evidence.Contents)

	return nil
}

func (x *examiner) loadEvidence() (*evidence.Evidence, error) {
	file, err := x.read(x.from, evidence.MaxSize)
	if err != nil {
		return nil, problem.New("%w", err).WithFix("give a file from: vsphere-install doctor --save FILE")
	}

	e, err := evidence.Decode(file.Name, file.Data)
	if err != nil {
		return nil, err
	}

	x.ui.Say("Evidence of %s, from %s.", e.Time.Format(time.RFC3339), file.Name)

	if e.Cluster.Server != "" {
		x.ui.Context(e.Cluster.Context, e.Cluster.Server)
	}

	x.ui.VCenters(e.VCenters())

	if len(x.flags.files)+len(x.settings()) > 0 {
		x.ui.Warn("the evidence has the settings that it was collected with, so those given now are not used")
	}

	return e, nil
}
