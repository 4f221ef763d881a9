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

// AwaitContact watches the logs of a CPI until it has reached vCenter, for no longer than limit. A new leader looks up
// every node as it starts. The error is why the logs could not be read at the last attempt: the API server cannot reach
// a kubelet until the CPI has given its node an address.
func AwaitContact(
	ctx context.Context, c *kube.Client, cpi *driver.Workload, limit time.Duration,
) (driver.Contact, error) {
	var (
		contact driver.Contact
		readErr error
	)

	err := poll(ctx, limit, func() (bool, error) {
		contact, readErr = readContact(ctx, c, cpi)

		return contact == driver.ContactMade || apierrors.IsForbidden(readErr), nil
	})

	return contact, cmp.Or(err, readErr)
}

// readContact returns the weightiest outcome in the logs of the ready pods.
func readContact(ctx context.Context, c *kube.Client, cpi *driver.Workload) (driver.Contact, error) {
	pods, err := c.Pods(ctx, cpi)
	if err != nil {
		return driver.ContactUnseen, err
	}

	contact := driver.ContactUnseen

	for _, pod := range pods {
		if !kubeapi.IsPodReady(&pod) {
			continue
		}

		log, err := c.Log(ctx, &pod, cpi.Main.Name)
		if err != nil {
			return driver.ContactUnseen, err
		}

		inLog, _ := driver.ContactIn(log)
		contact = max(contact, inLog)
	}

	return contact, nil
}
