package evidence

import (
	"cmp"
	"net"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Driver is one driver, as it runs or else as it is planned.
type Driver struct {
	Name driver.Name `json:"name"`
	// Version is empty if nothing shows it.
	Version string `json:"version,omitempty"`
	// Runs is true if the cluster has a workload of the driver.
	Runs bool `json:"runs,omitempty"`
	// Settings are those to check: vsphere.yaml's, or the driver's own if there is no file or it names an
	// existingSecret.
	Settings Part[Settings] `json:"settings,omitzero"`
	// Workloads are the live ones, unless there are none or an install is about to replace them.
	Workloads Part[[]*Workload] `json:"workloads,omitzero"`
	// Mounted is the config that the driver reads. It holds nil if that has yet to be rendered.
	Mounted Part[*ConfigFile] `json:"mounted,omitzero"`
	// Secret holds nil unless the driver runs with a Secret that our chart has rendered.
	Secret Part[*RenderedSecret] `json:"secret,omitzero"`
}

// MountedSettings returns what the driver's own config says. It is empty if there is none, or it was not seen.
func (d *Driver) MountedSettings() Settings {
	if d.Mounted.Value == nil {
		return Settings{}
	}

	return d.Mounted.Value.Settings
}

// Categories lists the tag categories that every node of the driver needs.
func (d *Driver) Categories() []string { return d.Settings.Value.CategoriesOf(d.Name) }

// Settings are the part of a driver's config that can be checked.
type Settings struct {
	VCenters   []VCenter            `json:"vcenters,omitempty"`
	ClusterID  string               `json:"clusterID,omitempty"`
	Topology   config.Topology      `json:"topology,omitzero"`
	IPFamilies []string             `json:"ipFamilies,omitempty"`
	Nodes      config.NodeAddresses `json:"nodes,omitzero"`

	MigrationDatastoreURL string `json:"migrationDatastoreURL,omitempty"`
}

// VCenter returns the entry for a server.
func (s Settings) VCenter(server string) (VCenter, bool) {
	for _, vc := range s.VCenters {
		if vc.Server == server {
			return vc, true
		}
	}

	return VCenter{}, false
}

// CategoriesOf lists the tag categories that a driver with these settings looks for. The CPI needs both of its two.
func (s Settings) CategoriesOf(name driver.Name) []string {
	switch topology := s.Topology; {
	case name == driver.CSI:
		return topology.AllCategories()
	case topology.Region == "" || topology.Zone == "":
		return nil
	default:
		return []string{topology.Region, topology.Zone}
	}
}

// VCenter is how a driver is set to reach one vCenter.
type VCenter struct {
	Server      string   `json:"server"`
	Port        int      `json:"port,omitempty"`
	Datacenters []string `json:"datacenters,omitempty"`
	Username    string   `json:"username,omitempty"`
	Trust       Trust    `json:"trust,omitzero"`
}

// Address returns the host and the port.
func (vc VCenter) Address() string {
	return net.JoinHostPort(vc.Server, strconv.Itoa(cmp.Or(vc.Port, 443)))
}

// Trust is how vCenter's certificate is verified. The zero value leaves that to the roots in the driver's image.
type Trust struct {
	HasCA      bool   `json:"hasCA,omitempty"`
	Thumbprint string `json:"thumbprint,omitempty"`
	Insecure   bool   `json:"insecure,omitempty"`
}

// ConfigFile is a driver's own config, as the driver reads it.
type ConfigFile struct {
	// Source holds the file, or should. It is zero if the file comes from no Secret or ConfigMap.
	Source Object `json:"source,omitzero"`
	Found  bool   `json:"found,omitempty"`
	// Settings hold what could be made out, also of a file that has a Fault.
	Settings Settings `json:"settings,omitzero"`
	// Fault, Folded, Misread and Ignored are as in driverconf.Conf.
	Fault   string   `json:"fault,omitempty"`
	Folded  bool     `json:"folded,omitempty"`
	Misread []string `json:"misread,omitempty"`
	Ignored []string `json:"ignored,omitempty"`
	// Flaws and NetPermissions are seen if the file was found. Only the CSI driver has the latter.
	Flaws          Part[[]Flaw]                 `json:"flaws,omitzero"`
	NetPermissions Part[[]config.NetPermission] `json:"netPermissions,omitzero"`
	// LoginSecrets are the Secrets in which the CPI looks for its logins.
	LoginSecrets []Object `json:"loginSecrets,omitempty"`
	// LoginFaults and CAFaults are the file's references that lead nowhere, by vCenter.
	LoginFaults map[string]string `json:"loginFaults,omitempty"`
	CAFaults    map[string]string `json:"caFaults,omitempty"`
}

// PasswordSources returns the objects that hold the driver's passwords.
func (f ConfigFile) PasswordSources() []Object {
	if len(f.LoginSecrets) > 0 {
		return f.LoginSecrets
	}

	return []Object{f.Source}
}

// Flaw is a value on which a driver exits, as in driverconf.Flaw.
type Flaw struct {
	Cause    string `json:"cause"`
	Variable string `json:"variable,omitempty"`
}

// Parses reports whether the file exists, and the driver can parse it. It may be called on nil.
func (f *ConfigFile) Parses() bool { return f != nil && f.Found && f.Fault == "" }

// RenderedSecret is how a driver's credential Secret compares with what it should have come from.
type RenderedSecret struct {
	Secret Object `json:"secret"`
	// FitsWorkload is false if the Secret and the driver's main workload were rendered from different settings.
	FitsWorkload bool `json:"fitsWorkload,omitempty"`
	// DiffersFromFile is true if vsphere.yaml renders other data. It is false where there is no such file.
	DiffersFromFile Part[bool] `json:"differsFromFile,omitzero"`
}

// Workload is one of a driver's, and what the cluster makes of it.
type Workload struct {
	driver.Workload

	Admission Part[Admission] `json:"admission,omitzero"`
	// Running is nil for a workload that is only planned.
	Running *Running `json:"running,omitempty"`
}

// Object names the workload.
func (w *Workload) Object() Object { return Object{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name} }

// Admission is the answer of Pod Security to a trial pod.
type Admission struct {
	// NoNamespace is true if there is no namespace yet in which to try.
	NoNamespace bool `json:"noNamespace,omitempty"`
	// RefusedBy is the enforced level, if that has refused the pod.
	RefusedBy string `json:"refusedBy,omitempty"`
	// MayNotTry is true if the namespace sets no level, and the user has no right to create a pod, even as a dry run.
	MayNotTry bool `json:"mayNotTry,omitempty"`
}

// Running is what a live workload shows.
type Running struct {
	Pods Part[[]corev1.Pod] `json:"pods,omitzero"`
	// Events are the warnings about the workload and its pods. They are read only while some pod is not ready.
	Events Part[[]corev1.Event] `json:"events,omitzero"`
	// MissingMounts are the Secrets and ConfigMaps that its pods wait for.
	MissingMounts Part[[]Object] `json:"missingMounts,omitzero"`
	// Denied are the rights that it needs and lacks.
	Denied Part[[]driver.Right] `json:"denied,omitzero"`
	// Logs are those of a few pods, failing ones first.
	Logs Part[[]Log] `json:"logs,omitzero"`
}

// Log is the end of one container's log. For a container that has crashed, it starts with the previous run.
type Log struct {
	Pod       string         `json:"pod"`
	Container string         `json:"container"`
	PodReady  bool           `json:"podReady,omitempty"`
	Lines     Part[[]string] `json:"lines,omitzero"`
	// OldLines counts the first lines that are dated more than OldLogAge before the evidence.
	OldLines int `json:"oldLines,omitempty"`
}

// OldLogAge is twice the longest pause between a sidecar's attempts. A fault that lasts has logged a line since then.
const OldLogAge = 10 * time.Minute

// Recent returns the lines that are not old.
func (l Log) Recent() []string { return l.Lines.Value[min(max(l.OldLines, 0), len(l.Lines.Value)):] }
