// Package driver is what we know about the drivers themselves: the table of components, how to recognise their
// workloads under any installer, who owns an object, and what their logs mean. It reads nothing.
package driver

import "slices"

// Name identifies a component. It is also its section in vsphere.yaml.
type Name string

// The components.
const (
	CPI Name = "cpi"
	CSI Name = "csi"
)

// Role is what a workload does.
type Role string

// The roles. Any other workload has none.
const (
	RoleCPI        Role = "CPI"
	RoleController Role = "CSI controller"
	RoleNode       Role = "CSI node plugin"
	RoleWindows    Role = "CSI node plugin for Windows"
	// RoleSnapshots belongs to no component. A snapshot controller serves all CSI drivers, and anyone may install it.
	RoleSnapshots Role = "snapshot controller"
)

// Names that the CSI driver fixes.
const (
	CSIDriverName      = "csi.vsphere.vmware.com"
	ClusterIDConfigMap = "vsphere-csi-cluster-id"
	CSIConfigKey       = "csi-vsphere.conf"
	// RegistrationFlag tells the registrar where the kubelet finds the node plugin's socket.
	RegistrationFlag = "kubelet-registration-path"
	// MaxClusterIDLength is in bytes.
	MaxClusterIDLength = 64
)

// component is one row of the table.
type component struct {
	name  Name
	title string
	// noun follows an article in a sentence.
	noun string
	// releaseName is that of its chart and of its Helm release.
	releaseName string
	// secretName is that of the credential Secret which the chart renders.
	secretName string
	// configInSecret is true if that Secret holds the whole config, and not only the logins.
	configInSecret bool
	// roles are its workloads. The first reads the config and talks to vCenter.
	roles []Role
	// containers are the names that our chart gives to the containers which run the component's own image.
	containers []string
}

// components returns the table in the order of installation: the CSI driver's pods wait for nodes that the CPI has
// initialized.
func components() []component {
	return []component{{
		name:        CPI,
		title:       "CPI",
		noun:        "CPI",
		releaseName: "vsphere-cpi",
		secretName:  "vsphere-cloud-secret",
		roles:       []Role{RoleCPI},
		containers:  []string{"vsphere-cloud-controller-manager"},
	}, {
		name:           CSI,
		title:          "CSI",
		noun:           "CSI driver",
		releaseName:    "vsphere-csi",
		secretName:     "vsphere-config-secret",
		configInSecret: true,
		roles:          []Role{RoleController, RoleNode, RoleWindows},
		containers:     []string{"vsphere-csi-controller", "vsphere-csi-node"},
	}}
}

// find returns the first component that matches, or the zero one.
func find(matches func(component) bool) component {
	for _, c := range components() {
		if matches(c) {
			return c
		}
	}

	return component{}
}

// All lists the components in the order of installation.
func All() []Name {
	var names []Name
	for _, c := range components() {
		names = append(names, c.name)
	}

	return names
}

func (n Name) component() component { return find(func(c component) bool { return c.name == n }) }

// Title returns the short name, for a label or before a version, as in "CSI 3.7.3".
func (n Name) Title() string { return n.component().title }

// Noun returns the name for a sentence, as in "the CSI driver did not come up".
func (n Name) Noun() string { return n.component().noun }

// ReleaseName returns the name of the component's chart and of its Helm release.
func (n Name) ReleaseName() string { return n.component().releaseName }

// SecretName returns the name of the credential Secret that the chart renders.
func (n Name) SecretName() string { return n.component().secretName }

// ConfigInSecret reports whether the credential Secret holds the whole config. An existingSecret then replaces it all.
func (n Name) ConfigInSecret() bool { return n.component().configInSecret }

// Roles lists the component's workloads, MainRole first.
func (n Name) Roles() []Role { return n.component().roles }

// MainRole is that of the workload which reads the config and talks to vCenter.
func (n Name) MainRole() Role { return n.Roles()[0] }

// OfContainer returns the component whose own image runs in a container of our charts, or "" for a sidecar.
func OfContainer(name string) Name {
	return find(func(c component) bool { return slices.Contains(c.containers, name) }).name
}

// Driver returns the component that a role belongs to, or "".
func (r Role) Driver() Name {
	return find(func(c component) bool { return slices.Contains(c.roles, r) }).name
}

// IsNodePlugin reports whether the role is the CSI driver's on Linux or Windows nodes.
func (r Role) IsNodePlugin() bool { return r == RoleNode || r == RoleWindows }
