package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
)

// findFaults looks for what ready pods do not show.
func (o *observer) findFaults(ctx context.Context, step *release.Step) ([]string, error) {
	if step.Workload(driver.RoleCPI) != nil {
		return o.checkContact(ctx, step)
	}

	if step.Workload(driver.RoleController) == nil { // a patch has changed it beyond recognition
		return nil, nil
	}

	keys, err := o.checkTopologyKeys(ctx, step)
	if err != nil {
		return nil, err
	}

	leases, err := o.checkLeases(ctx, step)

	return append(keys, leases...), err
}

// checkContact fails a run whose new CPI cannot reach vCenter. For pods that were there before, or that a rollback
// has brought back, there is nothing better to return to.
func (o *observer) checkContact(ctx context.Context, step *release.Step) ([]string, error) {
	cpi, renewed := step.Workload(driver.RoleCPI), step.Renews(driver.RoleCPI)

	var patience time.Duration
	if renewed {
		// By default, this covers the previous leader's Lease and one connection that times out.
		patience = min(4*o.Settle, o.Timeout)
		o.UI.Working("Waiting for the CPI to reach vCenter")
	}

	contact, err := rollout.AwaitContact(ctx, o.cluster.Client, cpi, patience)

	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		o.UI.Warn("did not see whether the CPI reaches vCenter: %v", err)
	case contact == driver.ContactUnseen && patience > 0:
		o.UI.Warn("did not see whether the CPI reaches vCenter: its log shows no attempt, " +
			"and it logs a success only from cpi.logLevel 2")
	case contact == driver.ContactFailed && !driver.LogsSuccess(cpi):
		o.UI.Warn("the CPI has failed to connect to vCenter, and may have recovered; " +
			"it logs a success only from cpi.logLevel 2")
	case contact == driver.ContactFailed && renewed && o.request.RollbackTo == 0:
		return nil, o.fail(ctx, errors.New("its pods run, but cannot connect to vCenter"))
	case contact == driver.ContactFailed:
		const fault = "the CPI's last attempt to connect to vCenter failed, so new nodes may keep their taint; " +
			"for the cause, run: vsphere-install doctor"

		return []string{fault}, nil
	}

	return nil, nil
}

// checkTopologyKeys compares each CSINode with the config that the driver reads.
func (o *observer) checkTopologyKeys(ctx context.Context, step *release.Step) ([]string, error) {
	client, topology := o.cluster.Client, step.Settings.Topology
	if step.Settings.CSI.ExistingSecret != "" {
		own, err := collect.ExistingSecret(ctx, client, driver.CSI, step.Settings)
		if err != nil || own.Conf == nil {
			return nil, err
		}

		topology = own.Conf.Config.Topology
	}

	nodes, err := client.Nodes(ctx)
	if err != nil {
		return nil, err
	}

	registered, err := client.Registrations(ctx)
	if err != nil {
		return nil, err
	}

	stale := driver.WithOtherKeys(nodes, registered, topology.Keys())
	if len(stale) == 0 {
		return nil, nil
	}

	restart := o.Systems.Invocation.Kubectl("-n", step.Rendered.Namespace, "rollout", "restart", "daemonset",
		"-l", "app.kubernetes.io/name="+step.Rendered.Name)
	fault := fmt.Sprintf("the topology keys in the CSINode of %s differ from the config's (nodes in all: %d), "+
		"so PVCs can fail there; restart the node plugin:\n  %s", stale[0], len(stale), restart)

	return []string{fault}, nil
}

// checkLeases says for how long the sidecars will do nothing. It is a fault only once that time has passed.
func (o *observer) checkLeases(ctx context.Context, step *release.Step) ([]string, error) {
	// This allows for a workstation whose clock is ahead of the cluster's.
	const overdueAfter = -time.Minute

	vacancies, err := rollout.Vacancies(ctx, o.cluster.Client, step.Workload(driver.RoleController))
	if err != nil {
		return nil, err
	}

	var faults, waiting []string

	longest := time.Second

	for _, v := range vacancies {
		if v.Left < overdueAfter {
			logs := o.Systems.Invocation.Kubectl("-n", step.Rendered.Namespace,
				"logs", "deployment/vsphere-csi-controller", "-c", v.Container)
			faults = append(faults, fmt.Sprintf("%s does nothing, because it has not taken its expired Lease; "+
				"for the cause, run:\n  %s", v.Container, logs))

			continue
		}

		waiting = append(waiting, v.Container)
		longest = max(longest, v.Left)
	}

	if len(waiting) > 0 {
		o.UI.Warn("the new CSI controller has not yet taken over the Leases of %s, so for up to %s "+
			"nothing is provisioned, attached or expanded; mounted volumes keep working",
			strings.Join(waiting, ", "), longest.Round(time.Second))
	}

	return faults, nil
}
