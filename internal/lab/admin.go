package lab

import (
	"context"
	"net/url"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vim25/mo"
)

// administrator is the lab's own account. No test changes its password, and its logins are not counted.
const administrator = "lab@vsphere.local"

// skipVerification is for the lab's own connections to the simulator behind its front.
const skipVerification = true

// connect logs the administrator in to the simulator.
func (v *VCenter) connect(ctx context.Context) (*govmomi.Client, error) {
	address := *v.backend.URL
	address.User = url.UserPassword(administrator, Password)

	return govmomi.NewClient(ctx, &address, skipVerification)
}

func (v *VCenter) logInToREST(ctx context.Context, client *rest.Client) error {
	return client.Login(ctx, url.UserPassword(administrator, Password))
}

// EndSessions logs everyone out, as vCenter does with idle sessions and when it restarts.
func (v *VCenter) EndSessions(ctx context.Context) error {
	client, err := v.connect(ctx)
	if err != nil {
		return err
	}

	properties := []string{"sessionList", "currentSession"}

	var sessions mo.SessionManager

	err = client.RetrieveOne(ctx, *client.ServiceContent.SessionManager, properties, &sessions)
	if err != nil {
		return err
	}

	defer v.volumeSession.Store(nil)

	var others []string
	for _, session := range sessions.SessionList {
		if session.Key != sessions.CurrentSession.Key {
			others = append(others, session.Key)
		}
	}

	return client.SessionManager.TerminateSession(ctx, others)
}
