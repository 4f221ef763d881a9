package ops

import (
	"context"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// This file is --credentials-only for the drivers to which no release of ours brings the new logins.

// addUnreleased plans to edit the Secret of a driver that runs our manifests. Any other that has an old password, it
// notes as missed.
func (j *Job) addUnreleased(ctx context.Context, installed *evidence.Installed, cfg *config.Config) error {
	name, conf := installed.Driver, j.cluster.Configs[installed.Driver]

	isReleased := slices.ContainsFunc(j.request.Targets, func(t release.Target) bool { return t.Driver == name })
	if isReleased && cfg.Installs(name) {
		return nil
	}

	if conf == nil || len(conf.Config.VCenters) == 0 {
		j.miss("the config of the %s cannot be read, and so neither can its password; "+
			"for the cause, run: vsphere-install doctor", name.Noun())

		return nil
	}

	compared := compareLogins(name, &conf.Config, cfg)
	isInFile := cfg.Installs(name) && cfg.Section(name).ExistingSecret == ""

	var rekey *release.Rekey

	if isInFile && !installed.Workloads[0].Foreign() {
		var err error

		rekey, err = release.PrepareRekey(ctx, j.cluster, name, compared.passwords)
		if err != nil {
			return err
		}
	}

	switch {
	case rekey != nil:
		j.rekeys = append(j.rekeys, rekey)
		j.loginsToTry = append(j.loginsToTry, compared.known...)
	case compared.isStale:
		j.miss("the %s has another password, in the %s, which this tool does not write; "+
			"change it with what installed the driver", name.Noun(), installed.Config.Value.PasswordSources()[0])
	case cfg.Installs(name):
		j.loginsToTry = slices.Concat(j.loginsToTry, compared.known, compared.unknown)
	}

	for _, l := range compared.doubtful {
		j.miss("the %s has another password for %s on %s, which vsphere.yaml does not name; if that is one of its "+
			"vCenters, write the name as the driver has it", name.Noun(), l.account.Username, l.vcenter.Address())
	}

	if isInFile && compared.differsOtherwise {
		j.miss("the %s has another user or certificate than vsphere.yaml, and those are part of its manifests; "+
			"change them there, and apply them as you did before", name.Noun())
	}

	return nil
}

func (j *Job) miss(format string, args ...any) {
	j.missed = append(j.missed, fmt.Sprintf(format, args...))
}

// tryLogins is the check for the drivers that have no release of ours.
func (j *Job) tryLogins(ctx context.Context) error {
	if j.skips(doctor.LoginCheck) {
		return nil
	}

	tried := map[config.Account]string{}

	for _, l := range j.loginsToTry {
		if !hasPassword(l.account) || tried[l.account] == l.vcenter.Address() {
			continue
		}

		tried[l.account] = l.vcenter.Address()

		if err := j.Systems.TryLogin(ctx, l.vcenter, l.account); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
	}

	return nil
}

// rekey writes the Secrets of the drivers that run our manifests. It returns a function that waits for the restart, so
// that the releases get their passwords meanwhile.
func (j *Job) rekey(ctx context.Context, o *observer) (await func(context.Context) error, err error) {
	await = func(context.Context) error { return nil }

	for _, k := range j.rekeys {
		if k.Controller != nil {
			handover, err := rollout.BeginHandover(ctx, j.cluster.Client, j.cluster.Driver(k.Driver))
			if err != nil {
				return nil, err
			}

			await = func(ctx context.Context) error { return j.awaitRestart(ctx, k.Controller, handover) }
		}

		if err := k.Execute(ctx); err != nil {
			return nil, err
		}

		for _, change := range k.Changes() {
			o.Wrote(change)
		}
	}

	return await, nil
}

func (j *Job) awaitRestart(ctx context.Context, controller *driver.Workload, handover *rollout.Handover) error {
	options := rollout.Options{
		Timeout:  j.Timeout,
		Settle:   j.Settle,
		Progress: func(*rollout.Status) { j.UI.Working("Waiting for the new CSI controller") },
	}

	if _, err := rollout.Wait(ctx, j.cluster.Client, []*driver.Workload{controller}, options); err != nil {
		return problem.New("the CSI controller has the new password, but did not come up: %w", err).
			WithFix("for the cause, run: vsphere-install doctor")
	}

	return handover.Finish(ctx, controller)
}

// rekeyChanges lists what rekey writes.
func (j *Job) rekeyChanges() []release.Change {
	var all []release.Change
	for _, k := range j.rekeys {
		all = append(all, k.Changes()...)
	}

	return all
}

// reverted says of each Secret that has just been edited what will undo that.
func (j *Job) reverted() []string {
	var all []string

	for _, k := range j.rekeys {
		if k.Reverter != "" && len(k.Changes()) > 0 {
			all = append(all, fmt.Sprintf("%s applies the %s, and will put the old password back; change it there now",
				k.Reverter, k.Secret()))
		}
	}

	return all
}

// explainReverters is for a Secret that has the password already, perhaps only from an earlier run.
func (j *Job) explainReverters() {
	for _, k := range j.rekeys {
		if k.Reverter != "" && len(k.Changes()) == 0 {
			j.UI.Warn("%s applies the %s; make sure that it has this password too", k.Reverter, k.Secret())
		}
	}
}
