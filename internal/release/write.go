package release

import (
	"context"

	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// write makes the object equal to what is wanted, whatever state it is in by then. A refusal is a *Failure.
func (a *api) write(ctx context.Context, c Change) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return a.writeOnce(ctx, c) })
	if kube.IsRefusal(err) {
		// The server's error is not wrapped, since it may quote a Secret.
		return &Failure{Err: a.Refused("the cluster refused "+c.ref.String(), err)}
	}

	return a.Explain("write "+c.ref.String(), err)
}

func (a *api) writeOnce(ctx context.Context, c Change) error {
	live, err := a.get(ctx, c.ref)
	if err != nil {
		return err
	}

	c.live = live

	switch {
	case !exists(live):
		_, err = a.create(ctx, c.want, persist)
	case c.Action == Replace:
		err = a.replace(ctx, c)
	default:
		_, err = a.update(ctx, c.forUpdate(), persist)
	}

	return err
}

func (a *api) replace(ctx context.Context, c Change) error {
	if err := a.remove(ctx, c.ref); err != nil {
		return err
	}

	_, err := a.create(ctx, c.forReplace(), persist)

	return err
}
