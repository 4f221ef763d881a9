package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// access says how to reach the cluster.
func (a *app) access() kube.Access {
	access := kube.Access{
		Kubeconfig: a.flags.kubeconfig,
		Timeout:    requestTimeout(a.flags.timeout),
		Filter:     &a.filter,
	}
	access.Overrides.CurrentContext = cmp.Or(a.namedContext(), a.configuredContext)

	if a.isPlugin() {
		a.useHelmSettings(&access)
	}

	if a.flags.debug || a.helmDebugs() {
		access.Wrap = func(next http.RoundTripper) http.RoundTripper { return requestLog{next: next, ui: a.ui} }
	}

	return access
}

// requestTimeout returns the share of --timeout that one request gets. A server that never answers should not take
// all the time that a rollout may.
func requestTimeout(timeout time.Duration) time.Duration {
	const usual, fraction = 20 * time.Second, 15

	return min(timeout, max(usual, timeout/fraction))
}

// requestLog prints a line for each request to the cluster.
type requestLog struct {
	next http.RoundTripper
	ui   *ui
}

func (l requestLog) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := l.next.RoundTrip(request)
	took := time.Since(start).Round(time.Millisecond)

	outcome := fmt.Sprint(err)
	if err == nil {
		outcome = response.Status
	}

	l.ui.Say("debug: %s %s: %s in %s", request.Method, request.URL.Redacted(), outcome, took)

	return response, err
}

func (a *app) systems() *collect.Systems {
	return &collect.Systems{Access: a.access(), Announcer: a.ui, Invocation: a.invocation()}
}

func (a *app) installer() *ops.Installer {
	return &ops.Installer{
		Systems:    a.systems(),
		UI:         installUI{ui: a.ui, app: a},
		Timeout:    a.flags.timeout,
		Settle:     a.flags.settle,
		SkipChecks: a.flags.skipChecks,
	}
}

// installUI follows a profile with what a user of the Helm plugin must know about its namespaces.
type installUI struct {
	*ui

	app *app
}

func (u installUI) Profile(p profiles.Profile) {
	u.ui.Profile(p)
	u.app.explainNamespaces(p)
}

// discover asks for whatever the flags and files leave open.
func (a *app) discover(ctx context.Context, installer *ops.Installer, cfg *config.Config) (collect.Found, error) {
	given, err := a.givenFacts()
	if err != nil {
		return collect.Found{}, err
	}

	return installer.Discover(ctx, cfg, given)
}
