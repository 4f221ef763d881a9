package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	defaultConfig = "vsphere.yaml"
	// standardStream is the file name that stands for standard input or output.
	standardStream = "-"
)

// input is a file, or standard input, of at most limit bytes.
type input struct {
	name  string
	limit int
}

// read returns the same content however often it is called.
func (a *app) read(name string, limit int) (config.File, error) {
	in := input{name: name, limit: limit}

	return a.inputs.Get(in, func() (config.File, error) { return in.read(a.Stdin) })
}

func (in input) read(stdin io.Reader) (config.File, error) {
	if in.name == standardStream {
		const title = "standard input"

		data, err := yamlfile.ReadFrom(stdin, title, in.limit)

		return config.File{Name: title, Dir: ".", Data: data}, err
	}

	data, err := yamlfile.Read(in.name, in.limit)

	return config.File{Name: in.name, Dir: filepath.Dir(in.name), Data: data}, err
}

func (a *app) readAll(names []string) ([]config.File, error) {
	var files []config.File

	for _, name := range names {
		file, err := a.read(name, yamlfile.MaxSize)
		if err != nil {
			return nil, problem.New("%w", err).WithFix("check the path")
		}

		files = append(files, file)
	}

	return files, nil
}

// hasConfig reports whether there is a file to read.
func (a *app) hasConfig() bool {
	return len(a.flags.files) > 0 || yamlfile.Exists(defaultConfig)
}

func (a *app) configNames() []string {
	if len(a.flags.files) == 0 && a.hasConfig() {
		return []string{defaultConfig}
	}

	return a.flags.files
}

// readConfiguredContext is for all commands, also those that take nothing else from the files: "uninstall" must not
// act on another cluster than "install".
func (a *app) readConfiguredContext() (err error) {
	var files []config.File

	for _, name := range a.configNames() {
		file, err := a.read(name, yamlfile.MaxSize)

		switch {
		case err == nil:
			files = append(files, file)
		case a.hasSeveralContexts(): // With one there is no doubt, and a command that needs the file reports this.
			return problem.New("%w", err).WithFix("check the path, since the file may name the context")
		}
	}

	a.configuredContext, err = config.ContextOf(files, a.assignments())

	return err
}

func (a *app) hasSeveralContexts() bool {
	kubeconfig, err := kube.ReadKubeconfig(a.access())

	return err == nil && len(kubeconfig.Contexts()) > 1
}

func (a *app) assignments() []config.Setting {
	var all []config.Setting
	for _, assignment := range a.flags.sets {
		all = append(all, config.Setting{Flag: "--set", Assignment: assignment})
	}

	return all
}

// settings returns what the flags set, over the files.
func (a *app) settings() []config.Setting {
	all := a.assignments()

	addIfGiven := func(flag, key, value string) {
		if value != "" {
			all = append(all, config.Set(flag, key, value))
		}
	}

	addIfGiven("--vsphere-version", "vsphereVersion", a.flags.vsphereVersion)
	addIfGiven("--kube-version", "kubeVersion", a.flags.kubeVersion)
	addIfGiven("--distribution", "distribution", a.flags.distribution)
	addIfGiven("--namespace", "cpi.namespace", a.namespace())
	addIfGiven("--namespace", "csi.namespace", a.namespace())

	return all
}

// config loads the files and the flags' settings. It fails if there is neither a file nor a --set.
func (a *app) config() (*config.Config, error) {
	if !a.hasConfig() && len(a.flags.sets) == 0 {
		return nil, problem.New("there is no vsphere.yaml here").
			WithFix("name a file with -f, or write one with: vsphere-install init")
	}

	return a.optionalConfig()
}

// optionalConfig returns only the flags' settings if there is no file.
func (a *app) optionalConfig() (*config.Config, error) {
	files, err := a.readAll(a.configNames())
	if err != nil {
		return nil, err
	}

	return config.Load(files, a.settings())
}

// configOrLive is for the commands that need the file only to find vCenter. Without one, and unless the flags make
// that needless, it takes the vCenters of the live drivers.
func (a *app) configOrLive(ctx context.Context, installer *ops.Installer) (*config.Config, error) {
	cfg, err := a.optionalConfig()
	if err != nil {
		return nil, err
	}

	flagsDescribeVSphere := len(cfg.VCenters) > 0 || cfg.VSphereVersion != "" || a.flags.facts != ""
	if a.hasConfig() || flagsDescribeVSphere {
		return cfg, nil
	}

	cfg, err = installer.LiveSettings(ctx, cfg)
	if err != nil {
		return nil, explainNoSettings(err)
	}

	return cfg, nil
}

// explainNoSettings is for a run without a file, in which the live drivers' settings could not be had either.
func explainNoSettings(live error) error {
	const fix = "name a file with -f, pass --vsphere-version, or write a file with: vsphere-install init"

	switch {
	case errors.Is(live, context.Canceled):
		return live
	case errors.Is(live, ops.ErrNoDriver):
		return problem.New("there is no vsphere.yaml here, and %w", live).WithFix(fix)
	default:
		return problem.New("there is no vsphere.yaml here, and no settings could be read from the cluster: %s",
			problem.Of(live).Cause).WithFix(fix)
	}
}

// givenFacts returns those of --facts, which are empty without that flag.
func (a *app) givenFacts() (facts.Facts, error) {
	if a.flags.facts == "" {
		return facts.Facts{}, nil
	}

	file, err := a.read(a.flags.facts, facts.MaxSize)
	if err != nil {
		return facts.Facts{}, problem.New("%w", err).WithFix("write it with: vsphere-install detect -o yaml")
	}

	return facts.Load(file.Name, file.Data)
}
