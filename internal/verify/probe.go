package verify

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// probe asks one vCenter from where one pod of a driver runs.
type probe struct {
	collect.Vantage

	vcenter config.VCenter
	// adviceIfUnreachable may be empty.
	adviceIfUnreachable string
}

func (p probe) String() string {
	route := "directly"
	if p.proxy() != "" {
		route = "through the proxy"
	}

	return fmt.Sprintf("%s %s from where the %s runs", p.vcenter.Address(), route, p.Role)
}

// proxy returns the one that the driver uses for this vCenter, or "". curl reads NO_PROXY differently, so it is not
// left to decide.
func (p probe) proxy() string {
	if p.Proxy.Bypasses(p.vcenter.Address()) {
		return ""
	}

	return p.Proxy.HTTPS.Value
}

// probeVCenters takes the steps that were done with volumes.
func (b *sandbox) probeVCenters(ctx context.Context, trials []*Step) []*Step {
	if slices.Contains(b.plan.Skip, VCenter) {
		return b.conclude(ctx, &Step{ID: VCenter}, skip(skippedByFlag))
	}

	var (
		steps  []*Step
		probes []probe
	)

	for _, name := range slices.Backward(driver.All()) {
		found, err := b.probesOf(ctx, name)
		if err != nil {
			steps = append(steps, b.conclude(ctx, &Step{ID: VCenter}, err)...)
		}

		probes = append(probes, found...)
	}

	return append(steps, inParallel(probes, func(i int, p probe) []*Step {
		if p.Role == driver.RoleController && hasPassed(trials, Provision) {
			p.adviceIfUnreachable = "the controller has just made a volume, perhaps over an old connection. " +
				"If only a network policy keeps the test pod's namespace from vCenter, pass --skip vcenter"
		}

		return b.perform(ctx, &Step{ID: VCenter, Node: p.Pod.NodeName}, func() (string, error) {
			return b.runProbe(ctx, fmt.Sprint("vcenter-", i+1), p)
		})
	})...)
}

// probesOf returns an error if there is no place from which to ask.
func (b *sandbox) probesOf(ctx context.Context, name driver.Name) ([]probe, error) {
	if b.Cluster.Driver(name) == nil {
		return nil, skip("the cluster has no vSphere %s", name.Noun())
	}

	vantages, err := b.Cluster.Vantages(ctx, name)
	if err != nil {
		return nil, err
	}

	var probes []probe

	for _, vantage := range vantages {
		isDown := slices.ContainsFunc(b.Cluster.Nodes.Value, func(node corev1.Node) bool {
			return node.Name == vantage.Pod.NodeName && !kubeapi.IsNodeReady(&node)
		})
		if isDown {
			continue
		}

		for _, vc := range vantage.VCenters {
			probes = append(probes, probe{Vantage: vantage, vcenter: vc})
		}
	}

	if len(probes) == 0 {
		return nil, skip("the %s has no pod on a Ready node, or no config that can be read", name.MainRole())
	}

	return probes, nil
}

func (b *sandbox) runProbe(ctx context.Context, name string, p probe) (string, error) {
	settings := map[string][]byte{"ca.pem": []byte(p.vcenter.CA), "proxy": []byte(p.proxy())}
	if err := b.createSecret(ctx, &corev1.Secret{ObjectMeta: b.meta(name), Data: settings}); err != nil {
		return "", err
	}

	// It may hold the proxy's login, which --keep must not leave about. If this fails, it goes with the namespace.
	defer func() {
		_ = b.client.CoreV1().Secrets(b.name).Delete(context.WithoutCancel(ctx), name, metav1.DeleteOptions{})
	}()

	level := restricted
	if p.Pod.HostNetwork {
		level = privileged
	}

	err := b.createPod(ctx, b.probePod(name, p), level)
	if kube.IsRefusal(err) && p.Pod.HostNetwork {
		return "", skip("the %s uses the host's network, which a policy denies the test pod", p.Role).
			quoting(err.Error())
	}

	if err != nil {
		return "", err
	}

	ended, err := b.awaitEnd(ctx, name, func() (*unmet, error) {
		warnings, err := b.warningsAbout(ctx, b.name, "Pod", name)

		return explainedBy(inability("the test pod for vCenter has not finished"), warnings), err
	})
	if err != nil {
		return "", err
	}

	return p.judge(ended)
}

// probePod has the node, the network, the DNS settings and the proxy of the driver's pod.
func (b *sandbox) probePod(name string, p probe) *corev1.Pod {
	const settingsDir = "/settings"

	target := url.URL{Scheme: "https", Host: p.vcenter.Address(), Path: "/sdk/vimServiceVersions.xml"}

	args := []string{target.String()}
	if p.vcenter.CA != "" { // The driver then trusts no other root.
		args = append(args, "--cacert", settingsDir+"/ca.pem", "--capath", settingsDir)
	}

	pod := b.newPod(name, vcenterScript, args...)

	spec := &pod.Spec
	spec.NodeName, spec.HostNetwork = p.Pod.NodeName, p.Pod.HostNetwork
	spec.DNSPolicy, spec.DNSConfig, spec.HostAliases = p.Pod.DNSPolicy, p.Pod.DNSConfig, p.Pod.HostAliases
	spec.Volumes = []corev1.Volume{{
		Name:         "settings",
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}},
	}}

	// A webhook may add a proxy to this pod too. These two variables win over their upper-case twins.
	exceptions := corev1.EnvVar{Name: "no_proxy", Value: "*"}
	if p.proxy() != "" {
		exceptions.Value = "none.invalid"
	}

	proxy := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: "proxy"}

	container := &spec.Containers[0]
	container.VolumeMounts = []corev1.VolumeMount{{Name: "settings", MountPath: settingsDir, ReadOnly: true}}
	container.Env = append(container.Env, exceptions,
		corev1.EnvVar{Name: "https_proxy", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: proxy}})

	return pod
}
