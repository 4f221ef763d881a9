package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/vmware/govmomi/simulator"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

func csiMode(c corev1.Container) string { return variable(c, "X_CSI_MODE") }

func variable(c corev1.Container, name string) string {
	for _, v := range c.Env {
		if v.Name == name {
			return v.Value
		}
	}

	return ""
}

// zapLine returns a log line in the format of the CSI driver and its syncer.
func zapLine(level, format string, args ...any) string {
	return string(must(json.Marshal(map[string]string{"level": level, "msg": fmt.Sprintf(format, args...)})))
}

// atLeast reports whether the container's image has a version or a later one.
func (p *process) atLeast(v string) bool {
	return version.AtLeast(version.OfImage(p.container.Image), v)
}

// csiConfig reads the current config, since the running programs follow their Secret.
func (m *imitation) csiConfig(p *process) (cfg CSIConfig, found bool, err error) {
	text, found := m.file(p, cmp.Or(variable(p.container, "VSPHERE_CSI_CONFIG"), "/etc/cloud/csi-vsphere.conf"))
	cfg, err = ReadCSIConfig(text)

	return cfg, found, err
}

// csiController imitates the driver in the controller's pod.
type csiController struct {
	*imitation
	config CSIConfig
	// failedLogin is set for good once vCenter has rejected its password.
	failedLogin bool
}

const endedSession = "ServerFaultCode: The session is not authenticated."

var userWithDomain = regexp.MustCompile(`^(?:[a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$`)

func (c *csiController) start(ctx context.Context, p *process) string {
	if failure := c.startFailure(p); failure != "" {
		return zapLine("error", "failed to run the driver. Err: +%s", failure)
	}

	p.say(zapLine("info", `Configured: "csi.vsphere.vmware.com" with clusterFlavor: "VANILLA" and mode: "controller"`))

	contents := authorizationv1.ResourceAttributes{
		Verb:     "list",
		Group:    "snapshot.storage.k8s.io",
		Resource: "volumesnapshotcontents",
	}

	if p.atLeast("2.5") && !p.atLeast("3.6") && !c.may(ctx, p, contents) {
		const forbidden = "failed to list VolumeSnapshotContents with error " +
			"volumesnapshotcontents.snapshot.storage.k8s.io is forbidden. " +
			"Abandoning CnsVolumeOperationRequests clean up ..."

		p.say(zapLine("error", forbidden))
	}

	return ""
}

func (c *csiController) hasGeneratedClusterID(namespace string) bool {
	_, err := c.cached.Core().V1().ConfigMaps().Lister().ConfigMaps(namespace).Get("vsphere-csi-cluster-id")
	return err == nil
}

// startFailure loads the config, and returns the reason why the driver cannot start with it, or "".
func (c *csiController) startFailure(p *process) string {
	var err error

	c.config, _, err = c.csiConfig(p)
	switch {
	case err != nil:
		return "error while reading config file: " + err.Error()
	case len(c.config.VirtualCenter) == 0:
		return "no Virtual Center hosts defined"
	case c.config.Global.ClusterID != "" && c.hasGeneratedClusterID(p.pod.Namespace):
		return "Cluster ID is present in vSphere Config Secret as well as in vsphere-csi-cluster-id ConfigMap"
	}

	for _, l := range c.config.logins() {
		if p.atLeast("3.1.2") && !userWithDomain.MatchString(l.user) {
			return "username is invalid, make sure it is a fully qualified domain username"
		}

		v, failure := c.logIn(l)
		if failure != "" {
			return failure
		}

		if v.Version() == "6.7U3" && p.atLeast("3.2") {
			return "vSAN file service is not supported in one or more vCenter(s)"
		}
	}

	return ""
}

func (c *csiController) work(_ context.Context, p *process) string {
	current, found, err := c.csiConfig(p)
	if !found || err != nil {
		return "" // It keeps the config that it has.
	}

	for _, l := range current.logins() {
		if c.config.VirtualCenter[l.server] == nil && p.atLeast("3.0") {
			return zapLine("info", "Observed new vCenter server: %q in the config secret. "+
				"Exiting vSphere CSI Controller Container for re-initialization", l.server)
		}

		// The lab assumes the worst: the session has ended, so the driver has to log in.
		_, failure := c.logIn(l)
		switch {
		case failure == rejectedLogin:
			c.failedLogin = true

			const failedLogout = "failed to logout current session. still clearing idle sessions. err: %s"
			p.say(zapLine("error", failedLogout, endedSession))
			p.say(zapLine("error", "failed to create govmomi client with err: %s", failure))
		case c.failedLogin && p.atLeast("3.0"):
			p.say(zapLine("error", "CNS CreateVolume failed from vCenter %q with err: %s", l.server, endedSession))
		}
	}

	return ""
}

// syncer imitates vsphere-syncer, whose leader tells the node plugins their topology.
type syncer struct {
	*imitation
	// config is the one that it started with. It never learns of new categories.
	config CSIConfig
	leads  bool
}

func (s *syncer) start(_ context.Context, p *process) string {
	s.config, _, _ = s.csiConfig(p) // The controller's container reports a bad config.
	p.say(zapLine("info", "Starting container with operation mode: METADATA_SYNC"))

	return ""
}

func (s *syncer) work(ctx context.Context, p *process) string {
	s.leads = s.elect(ctx, p, "vsphere-syncer", p.pod.Name)
	for _, l := range s.config.logins() {
		v := s.vcenters[l.port]
		if v != nil && p.atLeast("3.6.1") && !v.OffersExtendedMasterSecret() {
			const refusal = `Post "https://%s:%d/sdk": tls: FIPS 140-3 requires the use of Extended Master Secret`
			return zapLine("error", refusal, l.server, l.port)
		}
	}

	return ""
}

// answeringConfig returns the config from which a node plugin's question is answered, or nil if no controller has
// logged in. That is the leading syncer's or, until one leads, the oldest driver's.
func (m *imitation) answeringConfig() *CSIConfig {
	var config *CSIConfig
	for _, p := range m.processes {
		switch program := p.program.(type) {
		case *csiController:
			config = cmp.Or(config, &program.config)
		case *syncer:
			if program.leads && m.hasDriver(p.pod) {
				return &program.config
			}
		}
	}

	return config
}

// hasDriver reports whether the CSI controller runs in a pod.
func (m *imitation) hasDriver(pod *corev1.Pod) bool {
	return slices.ContainsFunc(m.processesOf(pod.Name), func(p *process) bool {
		return csiMode(p.container) == "controller"
	})
}

// nodePlugin imitates the driver on a node, together with its registrar. It asks for its topology only as it starts.
type nodePlugin struct {
	*imitation
	topology   map[string]string
	registered bool
}

func (n *nodePlugin) start(ctx context.Context, p *process) string {
	config := n.answeringConfig()
	if config == nil {
		return zapLine("error", "failed to get CsiNodeTopology for the node: "+
			`no matches for kind "CSINodeTopology" in version "cns.vmware.com/v1alpha1"`)
	}

	node := p.pod.Spec.NodeName

	n.topology = map[string]string{}
	for category, key := range config.topologyKeys() {
		n.topology[key] = n.tagOf(ctx, config, node, category)
		if n.topology[key] == "" {
			return zapLine("error", "failed to retrieve topology information for Node: %q. "+
				`Error: "failed to fetch topology information for the nodeVM"`, node)
		}
	}

	p.say(zapLine("info", "NodeGetInfo response: node_id:%q", UUID(node)))

	return ""
}

// tagOf returns the tag of a category that the host of a node's VM has or inherits, or "".
func (m *imitation) tagOf(ctx context.Context, config *CSIConfig, node, category string) string {
	var all sessions
	for _, l := range config.logins() {
		if v := m.vcenters[l.port]; v != nil {
			all = append(all, session{vcenter: v, login: l})
		}
	}

	vm := all.findVM(node, func(*simulator.VirtualMachine) bool { return true })
	if vm == nil {
		return ""
	}

	found, _ := vm.tagsOf(ctx, category)

	return found[category]
}

func (n *nodePlugin) work(ctx context.Context, p *process) string {
	if !n.registered {
		node := p.pod.Spec.NodeName
		err := n.cluster.RegisterPlugin(ctx, node, UUID(node), n.topology)
		n.registered = err == nil
	}

	return ""
}
