package doctor

import (
	"cmp"
	"context"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// Right is something that a driver does in the cluster.
type Right authorizationv1.ResourceAttributes

func (r Right) String() string {
	text := r.Verb + " " + strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/")
	if r.Namespace != "" {
		text += " in " + r.Namespace
	}
	return text
}

const authenticationConfigMap = "extension-apiserver-authentication"

// rightsOf lists the rights without which a workload cannot start or do its main job.
func rightsOf(w *driver.Workload, d *Driver) []Right {
	var rights []Right
	switch w.Role {
	case driver.RoleCPI:
		lock := cmp.Or(kubeapi.Flag(w.Main, "leader-elect-resource-namespace"), metav1.NamespaceSystem)
		rights = []Right{
			{Verb: "list", Resource: "nodes"}, {Verb: "patch", Resource: "nodes"}, {Verb: "patch", Resource: "nodes", Subresource: "status"},
			{Verb: "update", Group: "coordination.k8s.io", Resource: "leases", Namespace: lock, Name: "cloud-controller-manager"},
		}
		if kubeapi.Flag(w.Main, "authentication-skip-lookup") != "true" {
			rights = append(rights, Right{Verb: "get", Resource: "configmaps", Namespace: metav1.NamespaceSystem, Name: authenticationConfigMap})
		}
		if in := d.Mounted.Value; in != nil && in.Conf != nil {
			for _, ref := range in.Conf.Secrets {
				if d.Version != "" && !version.AtLeast(d.Version, "1.32") {
					ref.Namespace = ""
				}
				rights = append(rights, Right{Verb: "list", Resource: "secrets", Namespace: ref.Namespace})
			}
		}
	case driver.RoleController:
		rights = []Right{
			{Verb: "create", Resource: "persistentvolumes"}, {Verb: "list", Resource: "persistentvolumeclaims"}, {Verb: "list", Resource: "nodes"}, {Verb: "list", Resource: "pods"},
			{Verb: "list", Group: "storage.k8s.io", Resource: "storageclasses"}, {Verb: "list", Group: "storage.k8s.io", Resource: "csinodes"},
			{Verb: "list", Group: "storage.k8s.io", Resource: "volumeattachments"},
			{Verb: "patch", Group: "storage.k8s.io", Resource: "volumeattachments", Subresource: "status"},
			{Verb: "update", Group: "coordination.k8s.io", Resource: "leases", Namespace: w.Namespace},
			{Verb: "list", Resource: "configmaps", Namespace: w.Namespace},
		}
		if _, resizes := w.Container("resizer"); resizes {
			rights = append(rights, Right{Verb: "patch", Resource: "persistentvolumeclaims", Subresource: "status"})
		}
		if version.AtLeast(d.Version, "2.4") {
			rights = append(rights, Right{Verb: "create", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
				Right{Verb: "update", Group: "cns.vmware.com", Resource: "csinodetopologies"})
		}
	default:
		if version.AtLeast(d.Version, "2.4") {
			rights = []Right{{Verb: "list", Resource: "configmaps", Namespace: w.Namespace}, {Verb: "create", Group: "cns.vmware.com", Resource: "csinodetopologies"}}
		}
	}
	return rights
}

func deniedRights(ctx context.Context, c *kube.Client, w *driver.Workload, d *Driver) (denied []Right, err error) {
	for _, right := range rightsOf(w, d) {
		allowed, err := c.May(ctx, w, authorizationv1.ResourceAttributes(right))
		if err != nil {
			return nil, err
		}
		if !allowed {
			denied = append(denied, right)
		}
	}
	return denied, nil
}
