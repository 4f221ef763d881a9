package doctor

import (
	"fmt"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func webhookCheck() Check {
	return Check{
		ID:     "webhook",
		Title:  "the CSI driver's webhook has a ready pod and a certificate that has not expired",
		Idle:   "the CSI driver's webhook is not installed",
		Errors: []string{`failed calling webhook "validation.csi.vsphere.vmware.com"`},
		Cause: "Upstream's optional webhook gets a certificate for 179 days that nothing renews, and stays when the " +
			"driver is removed. While it does not answer, no driver's StorageClasses, PVs or PVCs can be written.",
		Fix:   remedy("Delete its ValidatingWebhookConfiguration. The driver works without it."),
		Stage: Advises,
		run:   checkWebhook,
	}
}

func checkWebhook(v *view, r *recorder) {
	const notice = 30 * 24 * time.Hour

	webhook := v.Webhook.Value
	if !r.sees(v.Webhook.Gap()) || webhook == nil {
		return
	}

	about := objectSubject(webhook.Configuration)
	fix := remedy("The driver works without the webhook. To keep it, run upstream's "+
		"deploy-vsphere-csi-validation-webhook.sh again. To remove it:",
		kubectl("delete", strings.ToLower(webhook.Configuration.Kind), webhook.Configuration.Name))

	switch fault := webhookFault(webhook, v.Time); {
	case fault != "" && webhook.IgnoresFailure:
		r.warn(about, "%s, so it validates nothing", fault).use(fix)
	case fault != "":
		r.fail(about, "%s, so the API server refuses to write StorageClasses, PVs and PVCs, whatever their driver",
			fault).use(fix)
	case webhook.Expires.IsZero(), webhook.Pods == nil:
		r.cannotTell("the certificate or the pods of the CSI driver's webhook were not found").
			advise("See whether it answers:").
			run(kubectlRead("describe", strings.ToLower(webhook.Configuration.Kind), webhook.Configuration.Name))
	case webhook.Expires.Sub(v.Time) < notice:
		r.warn(about, "its certificate expires on %s", webhook.Expires.Format(time.DateOnly)).use(fix)
	case r.sees(v.Cluster.Installed.Gap()) && v.csi == nil && v.Cluster.Driver(driver.CSI) == nil:
		r.warn(about, "it is left over from a CSI driver that no longer runs").use(fix)
	default:
		r.judged()
	}
}

// webhookFault says why the API server cannot call a webhook, or returns "".
func webhookFault(webhook *evidence.Webhook, now time.Time) string {
	service, pods := webhook.Service, webhook.Pods

	switch {
	case service.Name != "" && !webhook.ServiceExists:
		return fmt.Sprintf("it is left over: its %s does not exist", service)
	case pods != nil && pods.All == 0:
		return fmt.Sprintf("its %s has no pod", service)
	case !webhook.Expires.IsZero() && now.After(webhook.Expires):
		return "its certificate expired on " + webhook.Expires.Format(time.DateOnly)
	case pods != nil && pods.Ready == 0:
		return fmt.Sprintf("no pod of its %s is ready", service)
	default:
		return ""
	}
}
