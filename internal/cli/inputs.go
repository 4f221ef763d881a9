package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const defaultConfig = "vsphere.yaml"

func (a *app) read(name string, limit int) (file config.File, err error) {
	if name == "-" {
		file.Name, file.Dir = "standard input", "."
		file.Data, err = yamlfile.ReadFrom(a.Stdin, file.Name, limit)
		return file, err
	}
	file.Name, file.Dir = name, filepath.Dir(name)
	file.Data, err = yamlfile.Read(name, limit)
	return file, err
}

func (a *app) readAll(names []string) (files []config.File, err error) {
	for _, name := range names {
		file, err := a.read(name, yamlfile.MaxSize)
		if err != nil {
			return nil, fmt.Errorf("%w; check the path", err)
		}
		files = append(files, file)
	}
	return files, nil
}

// hasConfig reports whether there is a file to read.
func (a *app) hasConfig() bool {
	return len(a.flags.files) > 0 || yamlfile.Exists(defaultConfig)
}

func (a *app) settings() (all []config.Setting) {
	for _, assignment := range a.flags.sets {
		all = append(all, config.Setting{Flag: "--set", Assignment: assignment})
	}
	for _, flag := range [][3]string{
		{"--vsphere-version", "vsphereVersion", a.flags.vsphereVersion},
		{"--kube-version", "kubeVersion", a.flags.kubeVersion},
		{"--distribution", "distribution", a.flags.distribution},
		{"--namespace", "cpi.namespace", a.namespace()},
		{"--namespace", "csi.namespace", a.namespace()},
	} {
		if flag[2] != "" {
			all = append(all, config.Set(flag[0], flag[1], flag[2]))
		}
	}
	return all
}

// optionalConfig returns only the flags' settings if there is no file.
func (a *app) optionalConfig() (*config.Config, error) {
	names := a.flags.files
	if len(names) == 0 && a.hasConfig() {
		names = []string{defaultConfig}
	}
	files, err := a.readAll(names)
	if err != nil {
		return nil, err
	}
	return config.Load(files, a.settings())
}

func (a *app) config() (*config.Config, error) {
	if !a.hasConfig() && len(a.flags.sets) == 0 {
		return nil, errors.New("there is no vsphere.yaml here; name a file with -f, or write one with: vsphere-install init")
	}
	return a.optionalConfig()
}

func (a *app) givenFacts() (facts.Facts, error) {
	if a.flags.facts == "" {
		return facts.Facts{}, nil
	}
	file, err := a.read(a.flags.facts, facts.MaxSize)
	if err != nil {
		return facts.Facts{}, fmt.Errorf("%w; write it with: vsphere-install detect -o yaml", err)
	}
	return facts.Load(file.Name, file.Data)
}

func (a *app) access() kube.Access {
	// A server that never answers should not take the whole of the time that a rollout may.
	access := kube.Access{Kubeconfig: a.flags.kubeconfig, Timeout: min(a.flags.timeout, max(20*time.Second, a.flags.timeout/15))}
	access.Filter = &a.filter
	access.Overrides.CurrentContext = a.flags.kubeContext
	if a.isPlugin() {
		a.useHelmSettings(&access)
	}
	if a.flags.debug || a.isPlugin() && a.Getenv("HELM_DEBUG") == "true" {
		access.Wrap = func(next http.RoundTripper) http.RoundTripper { return requestLog{next, a.ui} }
	}
	return access
}

type requestLog struct {
	next http.RoundTripper
	ui   *ui
}

func (l requestLog) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := l.next.RoundTrip(request)
	outcome := fmt.Sprint(err)
	if err == nil {
		outcome = response.Status
	}
	l.ui.Say("debug: %s %s: %s in %s", request.Method, request.URL.Redacted(), outcome, time.Since(start).Round(time.Millisecond))
	return response, err
}

func (a *app) systems() *collect.Systems {
	return &collect.Systems{Access: a.access(), Announcer: a.ui, Invocation: a.invocation()}
}

func (a *app) installer() *ops.Installer {
	return &ops.Installer{Systems: a.systems(), UI: installUI{a.ui, a}, Timeout: a.flags.timeout, Settle: a.flags.settle, SkipChecks: a.flags.skipChecks}
}

type installUI struct {
	*ui
	app *app
}

func (u installUI) Profile(p profiles.Profile) {
	u.ui.Profile(p)
	u.app.explainNamespaces(p.CPI.Namespace, p.CSI.Namespace)
}

// discover asks for whatever the flags and files leave open.
func (a *app) discover(ctx context.Context, installer *ops.Installer, cfg *config.Config) (collect.Found, error) {
	given, err := a.givenFacts()
	if err != nil {
		return collect.Found{}, err
	}

	return installer.Discover(ctx, cfg, given)
}

// choose is for the commands that only show a profile.
func (a *app) choose(ctx context.Context, cfg *config.Config) (*plan.Choice, facts.Facts, error) {
	found, err := a.discover(ctx, a.installer(), cfg)
	if err != nil {
		return nil, facts.Facts{}, err
	}

	choice, err := plan.Choose(cfg, found.Facts)

	return choice, found.Facts, err
}
