package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/gcfg.v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

// cpi imitates the cloud provider. It stays up whether or not it can reach vCenter.
type cpi struct {
	*imitation
	text   string
	config cpiConfig
	// connected is whether its last attempt reached every vCenter.
	connected bool
}

// cpiConfig is the part of vsphere.conf that the lab reads.
type cpiConfig struct {
	Global  cpiVCenter
	VCenter map[string]*cpiVCenter
	Labels  struct{ Region, Zone string }
}

type cpiVCenter struct {
	Server, User, Password, Thumbprint string
	Port                               int
	Datacenters                        []string
	SecretName                         string `gcfg:"secret-name"`
	SecretNamespace                    string `gcfg:"secret-namespace"`
}

// readCPIConfig tries YAML and then INI, as the CPI does.
func readCPIConfig(text string) (cpiConfig, error) {
	var fromYAML cpiConfig
	if err := yaml.Unmarshal([]byte(text), &fromYAML); err == nil {
		return fromYAML, nil
	}

	var ini struct {
		Global        cpiVCenter
		VirtualCenter map[string]*cpiVCenter
		Labels        struct{ Region, Zone string }
	}

	err := gcfg.FatalOnly(gcfg.ReadStringInto(&ini, text))

	return cpiConfig{Global: ini.Global, VCenter: ini.VirtualCenter, Labels: ini.Labels}, err
}

// klogLine returns a log line in the format of the CPI and the sidecars.
func klogLine(severity, source, format string, args ...any) string {
	return fmt.Sprintf("%s1225 10:00:00.000000       1 %s] %s", severity, source, fmt.Sprintf(format, args...))
}

func (c *cpi) start(ctx context.Context, p *process) string {
	authentication := authorizationv1.ResourceAttributes{
		Verb:      "get",
		Resource:  "configmaps",
		Namespace: metav1.NamespaceSystem,
		Name:      "extension-apiserver-authentication",
	}

	if !c.may(ctx, p, authentication) {
		return "unable to load configmap based request-header-client-ca-file: " +
			`configmaps "extension-apiserver-authentication" is forbidden: User cannot get resource`
	}

	const notInitialized = `Cloud provider could not be initialized: could not init cloud provider "vsphere": %v`

	var err error
	c.text, _ = c.file(p, p.flag("cloud-config"))

	c.config, err = readCPIConfig(c.text)
	if err != nil {
		return klogLine("F", "main.go:265", notInitialized, err)
	}

	if len(c.config.VCenter) == 0 {
		return klogLine("F", "main.go:265", notInitialized, "No Virtual Center hosts defined")
	}

	// A healthy CPI logs these errors as it starts.
	p.say(klogLine("E", "cloud.go:79", "ReadNsxtConfig failed: 1:1: expected section header"))
	p.say(klogLine("E", "cloud.go:88", "ReadRouteConfig failed: 1:1: expected section header"))
	p.say(klogLine("E", "connection.go:65", "Failed to create govmomi client. err: %s", rejectedLogin))
	p.say(klogLine("I", "search.go:56", "WhichVCandDCByNodeID called but nodeID is empty"))

	return ""
}

func (c *cpi) work(ctx context.Context, p *process) string {
	// The CPI exits when its config changes, and is back at once.
	text, found := c.file(p, p.flag("cloud-config"))
	if found && text != c.text {
		c.start(ctx, p)
	}

	nodes, _ := c.cached.Core().V1().Nodes().Lister().List(labels.Everything())

	sessions := c.connect(p, nodes)
	if sessions == nil {
		return ""
	}

	for _, node := range nodes {
		vm := sessions.find(node)
		lost := vm == nil && node.Spec.ProviderID != "" && !isNodeReady(node)

		switch {
		case lost && deletesNodes(p.container):
			_ = c.cluster.CoreV1().Nodes().Delete(ctx, node.Name, metav1.DeleteOptions{})
		case vm != nil && slices.ContainsFunc(node.Spec.Taints, isUninitialized):
			c.initialize(ctx, p, node, vm)
		}
	}

	return ""
}

func deletesNodes(c corev1.Container) bool {
	return !slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == "SKIP_NODE_DELETION" })
}

func isUninitialized(taint corev1.Taint) bool { return taint.Key == uninitializedTaint }

// connect returns a session with each vCenter, or nil unless it can log in to all of them.
func (c *cpi) connect(p *process, nodes []*corev1.Node) sessions {
	var all sessions
	for name, own := range c.config.VCenter {
		l := c.loginOf(name, own)

		v, failure := c.logIn(l)
		switch {
		case failure == rejectedLogin:
			p.say(klogLine("E", "search.go:130", "WhichVCandDCByNodeID error vc:%s", failure))
		case failure != "":
			p.say(klogLine("E", "connectionmanager.go:147", "Cannot connect to vCenter with err: %s", failure))
		}

		if v == nil {
			c.connected = false
			return nil
		}

		all = append(all, session{vcenter: v, login: l})
	}

	if !c.connected {
		logFoundNodes(p, all, nodes)
	}

	c.connected = true

	return all
}

// logFoundNodes writes the lines that show a working connection. The CPI writes them from log level 2.
func logFoundNodes(p *process, all sessions, nodes []*corev1.Node) {
	const found = "Found node %s as vm=VirtualMachine:vm-%s in vc=%s and datacenter=%s"

	if level := p.flag("v"); level == "0" || level == "1" {
		return
	}

	for _, node := range nodes {
		if vm := all.find(node); vm != nil {
			p.say(klogLine("I", "search.go:208", found, vm.uuid, node.Name, vm.server, vm.datacenter))
		}
	}
}

// loginOf fills in a vCenter's settings from the global ones, and from the current content of the Secret.
func (c *cpi) loginOf(name string, own *cpiVCenter) login {
	global := c.config.Global
	l := login{
		server:      cmp.Or(own.Server, name),
		port:        cmp.Or(own.Port, global.Port, 443),
		user:        cmp.Or(own.User, global.User),
		password:    cmp.Or(own.Password, global.Password),
		thumbprint:  cmp.Or(own.Thumbprint, global.Thumbprint),
		datacenters: splitList(strings.Join(slices.Concat(own.Datacenters, global.Datacenters), ",")),
	}

	secrets := c.cached.Core().V1().Secrets().Lister().Secrets(cmp.Or(own.SecretNamespace, global.SecretNamespace))
	if secret, err := secrets.Get(cmp.Or(own.SecretName, global.SecretName)); err == nil {
		l.user = string(secret.Data[l.server+".username"])
		l.password = string(secret.Data[l.server+".password"])
	}

	return l
}

// initialize gives a node its providerID and its zone, and takes the taint off.
func (c *cpi) initialize(ctx context.Context, p *process, node *corev1.Node, vm *machine) {
	node = node.DeepCopy()
	if categories := c.config.Labels; categories.Region != "" && categories.Zone != "" {
		tags, missing := vm.tagsOf(ctx, categories.Region, categories.Zone)
		if missing != "" {
			const untagged = "vSphere category %s does not match any tags for mo: %s"
			p.say(klogLine("E", "zones.go:399", untagged, missing, vm.host))

			return
		}

		node.Labels[corev1.LabelTopologyRegion] = tags[categories.Region]
		node.Labels[corev1.LabelTopologyZone] = tags[categories.Zone]
	}

	node.Spec.ProviderID = cmp.Or(node.Spec.ProviderID, "vsphere://"+vm.uuid)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isUninitialized)
	_, _ = c.cluster.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
}
