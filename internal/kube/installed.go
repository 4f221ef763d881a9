package kube

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Installed is a driver that the cluster has, from any installer.
type Installed struct {
	Driver    driver.Name
	Namespace string
	// Workloads starts with the one that reads the config, if that exists.
	Workloads []*driver.Workload
	// Conf is the config with the logins and CAs that it refers to. It is nil if the file does not exist.
	Conf *driverconf.Conf
	// Source names the object that holds the config, or should.
	Source string
	// Faults are references in the config that lead nowhere, by vCenter.
	SecretFaults, CAFaults map[string]string
}

// Workload returns the workload that has a role, or nil. It may be called on nil.
func (i *Installed) Workload(role driver.Role) *driver.Workload {
	if i == nil {
		return nil
	}
	for _, w := range i.Workloads {
		if w.Role == role {
			return w
		}
	}
	return nil
}

// Version returns the driver's version, or "".
func (i *Installed) Version() string {
	if i == nil || len(i.Workloads) == 0 {
		return ""
	}
	return i.Workloads[0].Version()
}

// installed returns nil if no workload belongs to the driver.
func (c *Client) installed(ctx context.Context, d driver.Name, all []*driver.Workload) (*Installed, error) {
	own := slices.DeleteFunc(slices.Clone(all), func(w *driver.Workload) bool { return w.Role.Driver() != d })
	if len(own) == 0 {
		return nil, nil
	}
	rank := func(w *driver.Workload) int {
		order := slices.Index([]driver.Role{driver.RoleCPI, driver.RoleController, driver.RoleNode, driver.RoleWindows}, w.Role) * 2
		if w.Foreign() {
			order++ // ours first, while an adoption has both
		}
		return order
	}
	slices.SortStableFunc(own, func(a, b *driver.Workload) int { return cmp.Compare(rank(a), rank(b)) })
	in := &Installed{Driver: d, Namespace: own[0].Namespace, Workloads: own, SecretFaults: map[string]string{}, CAFaults: map[string]string{}}
	err := c.readConf(ctx, in)
	c.learnPasswords(in.Conf)
	return in, c.Explain("read the "+d.Title()+"'s config", err)
}

// learnPasswords is HidePasswords for a config that may be nil.
func (c *Client) learnPasswords(conf *driverconf.Conf) {
	if conf != nil {
		c.HidePasswords(&conf.Config)
	}
}

// HidePasswords keeps the passwords of some settings out of what is quoted from the cluster.
func (c *Client) HidePasswords(cfg *config.Config) {
	for _, vc := range cfg.VCenters {
		for _, d := range driver.All() {
			account, _ := vc.AccountOf(d)
			c.Filter.Add(account.Password)
		}
	}
}

func (c *Client) readConf(ctx context.Context, in *Installed) error {
	w := in.Workloads[0]
	file, parse := cmp.Or(kubeapi.Env(w.Main, "VSPHERE_CSI_CONFIG"), "/etc/cloud/"+driver.CSIConfigKey), driverconf.ParseCSI
	if in.Driver == driver.CPI {
		file, parse = kubeapi.Flag(w.Main, "cloud-config"), driverconf.ParseCPI
	}
	text, source, err := c.mountedFile(ctx, w, file)
	if source == "" && in.Driver == driver.CSI { // the controller is gone, but its Secret may be there
		text, source, err = c.secretKey(ctx, in.Namespace, in.Driver.SecretName(), driver.CSIConfigKey)
	}
	if in.Source = source; err != nil || text == nil {
		return err
	}
	in.Conf = parse(string(text))

	for i := range in.Conf.Config.VCenters {
		vc := &in.Conf.Config.VCenters[i]
		if vc.CAFile != "" {
			var ca []byte
			controllerIsGone := w.Role == driver.RoleNode || w.Role == driver.RoleWindows
			if controllerIsGone {
				ca, _, err = c.configMapKey(ctx, in.Namespace, "vsphere-csi-ca", "ca.pem") // where our chart keeps it
			} else {
				ca, _, err = c.mountedFile(ctx, w, vc.CAFile)
			}
			if err != nil {
				return err
			}
			if ca == nil && !controllerIsGone {
				in.CAFaults[vc.Server] = fmt.Sprintf("no Secret or ConfigMap of %s holds the CA file %s", w, vc.CAFile)
			}
			vc.CA, vc.CAFile = string(ca), ""
		}
		if ref, ok := in.Conf.Secrets[vc.Server]; ok && in.Driver == driver.CPI {
			if in.SecretFaults[vc.Server], err = c.readLogin(ctx, ref, vc); err != nil {
				return err
			}
		}
	}
	return nil
}

// ExistingSecret returns the config that a driver would have with the user's own Secret.
func (c *Client) ExistingSecret(ctx context.Context, d driver.Name, cfg *config.Config) (*Installed, error) {
	ref := driverconf.SecretRef{Namespace: cfg.Section(d).Namespace, Name: cfg.Section(d).ExistingSecret}
	in := &Installed{Driver: d, Namespace: ref.Namespace, SecretFaults: map[string]string{}}
	text, source, err := c.secretKey(ctx, ref.Namespace, ref.Name, driver.CSIConfigKey)
	if in.Source = source; d == driver.CPI {
		in.Conf = &driverconf.Conf{Config: *cfg.Clone()}
	} else if text != nil {
		in.Conf = driverconf.ParseCSI(string(text))
	}
	for i := 0; err == nil && in.Conf != nil && i < len(in.Conf.Config.VCenters); i++ {
		switch vc := &in.Conf.Config.VCenters[i]; {
		case d == driver.CPI:
			vc.Account, vc.CPI = config.Account{}, nil
			in.SecretFaults[vc.Server], err = c.readLogin(ctx, ref, vc)
		case vc.CAFile != "": // the chart mounts the CAs of vsphere.yaml
			for _, own := range cfg.VCenters {
				vc.CA, vc.CAFile = vc.CA+own.CA, ""
			}
		}
	}
	c.learnPasswords(in.Conf)
	return in, c.Explain("read "+source, err)
}

// readLogin fills in a vCenter's account from the CPI's Secret, or says why the CPI cannot.
func (c *Client) readLogin(ctx context.Context, ref driverconf.SecretRef, vc *config.VCenter) (fault string, err error) {
	if ref.Namespace == "" {
		return "the config names the Secret " + ref.Name + " without secretNamespace", nil
	}
	name := "Secret " + ref.Namespace + "/" + ref.Name
	secret, err := Optional(c.CoreV1().Secrets(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}))
	if secret == nil {
		return name + " does not exist", err
	}
	account, fault := CPILogin(secret, vc.Server)
	if account.Password != "" {
		vc.Account = account
	}
	return fault, nil
}

// CPILogin returns the login that the CPI finds in its Secret, or why it finds none.
func CPILogin(secret *corev1.Secret, server string) (account config.Account, fault string) {
	name := "Secret " + secret.Namespace + "/" + secret.Name
	account, found := driverconf.SecretLogin(secret.Data, server)
	if !found {
		return account, fmt.Sprintf("%s lacks the keys %s.username and %[2]s.password", name, server)
	}
	if stray := driverconf.StrayKeys(secret.Data); len(stray) > 0 {
		return account, fmt.Sprintf("%s has the key %s, and the CPI rejects a Secret with any key but logins", name, strings.Join(stray, ", "))
	}
	return account, ""
}

// mountedFile returns a file as the main container sees it, or nil, and the object that should hold it.
func (c *Client) mountedFile(ctx context.Context, w *driver.Workload, file string) (data []byte, source string, err error) {
	for _, mount := range w.Main.VolumeMounts {
		name, below := strings.CutPrefix(file, strings.TrimSuffix(mount.MountPath, "/")+"/")
		i := slices.IndexFunc(w.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if i < 0 || !below && mount.MountPath != file {
			continue
		}
		if name = path.Join(mount.SubPath, name); !below {
			name = mount.SubPath
		}
		switch volume := w.Pod.Spec.Volumes[i]; {
		case volume.Secret != nil:
			data, source, err = c.secretKey(ctx, w.Namespace, volume.Secret.SecretName, keyOf(volume.Secret.Items, name))
		case volume.ConfigMap != nil:
			data, source, err = c.configMapKey(ctx, w.Namespace, volume.ConfigMap.Name, keyOf(volume.ConfigMap.Items, name))
		}
		if data != nil || err != nil {
			break
		}
	}
	return data, source, err
}

func keyOf(items []corev1.KeyToPath, file string) string {
	for _, item := range items {
		if item.Path == file {
			return item.Key
		}
	}
	return file
}

func (c *Client) secretKey(ctx context.Context, namespace, name, key string) (data []byte, source string, err error) {
	secret, err := Optional(c.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{}))
	if secret != nil {
		if value, ok := secret.Data[key]; ok {
			data = append([]byte{}, value...)
		}
	}
	return data, "Secret " + namespace + "/" + name, err
}

func (c *Client) configMapKey(ctx context.Context, namespace, name, key string) (data []byte, source string, err error) {
	configMap, err := Optional(c.CoreV1().ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{}))
	if configMap != nil {
		if value, ok := configMap.Data[key]; ok {
			data = append([]byte{}, value...)
		}
	}
	return data, "ConfigMap " + namespace + "/" + name, err
}

// Runs reports whether the CSI controller has a sidecar, such as "resizer". It may be called on nil.
func (i *Installed) Runs(sidecar string) bool {
	controller := i.Workload(driver.RoleController)
	if controller == nil {
		return false
	}
	_, found := controller.Container(sidecar)
	return found
}
