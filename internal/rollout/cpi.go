package rollout

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// AwaitContact watches the logs of a CPI until it has reached vCenter, for no longer than patience. A new leader
// looks up every node as it starts. The error is why the logs could not be read at the last attempt: the API server
// cannot reach a kubelet until the CPI has given its node an address.
func AwaitContact(ctx context.Context, c *kube.Client, cpi *driver.Workload, patience time.Duration) (driver.Contact, error) {
	var contact driver.Contact
	var unread error
	err := poll(ctx, patience, func() (bool, error) {
		contact, unread = readContact(ctx, c, cpi)
		return contact == driver.ContactMade || apierrors.IsForbidden(unread), nil
	})
	return contact, cmp.Or(err, unread)
}

func readContact(ctx context.Context, c *kube.Client, cpi *driver.Workload) (contact driver.Contact, err error) {
	pods, err := c.Pods(ctx, cpi)
	if err != nil {
		return driver.ContactUnseen, err
	}
	for _, pod := range pods {
		if !kubeapi.IsPodReady(&pod) {
			continue
		}
		log, err := c.Log(ctx, &pod, cpi.Main.Name, false)
		if err != nil {
			return driver.ContactUnseen, err
		}
		own, _ := driver.ContactIn(log)
		contact = max(contact, own)
	}
	return contact, nil
}
