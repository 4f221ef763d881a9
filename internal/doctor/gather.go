package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/render"
)

// Sources is where evidence comes from.
type Sources struct {
	// Client and State are nil if the cluster cannot be reached; ClusterErr then says why.
	Client     *kube.Client
	State      *kube.State
	ClusterErr error
	// LiveClusterID is as in Evidence.
	LiveClusterID string
	// Settings are those of the file for each enabled driver, with the passwords that could be read.
	// It is empty if there is no file.
	Settings map[driver.Name]*config.Config
	// Planned is what the settings render to. SettingsErr is why they do not.
	Planned     []render.Release
	SettingsErr error
	// PasswordErr is why the file's passwords could not be read.
	PasswordErr error
	// NoLogin, if set, is why no password may be tried.
	NoLogin   error
	Preflight bool
	Dial      func(context.Context, config.VCenter) (*vcenter.Client, error)
}

// Gather collects all that it can. What it cannot see, the checks report as unknown.
func Gather(ctx context.Context, from Sources) (*Evidence, error) {
	e := &Evidence{Now: time.Now(), Preflight: from.Preflight, Settings: from.SettingsErr, Cluster: from.State, Drivers: map[driver.Name]*Driver{}}
	e.LiveClusterID = from.LiveClusterID
	if e.Cluster == nil {
		e.Cluster = kube.Unreachable(from.ClusterErr)
	}
	for _, name := range driver.All() {
		if err := e.addDriver(ctx, from, name); err != nil {
			return nil, err
		}
	}
	e.addLogins(from.PasswordErr)

	if from.Client != nil {
		for _, settings := range from.Settings {
			from.Client.HidePasswords(settings)
		}
		e.filter = from.Client.Filter
	}

	// Only the storage checks in vCenter depend on the cluster, through its claims.
	claims := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() { e.gatherCluster(ctx, from, claims) })
	for _, l := range e.Logins {
		wg.Go(func() { e.gatherVCenter(ctx, from, l, claims) })
	}
	wg.Wait()
	return e, context.Cause(ctx)
}

func (e *Evidence) addDriver(ctx context.Context, from Sources, name driver.Name) error {
	live, settings := e.Cluster.Drivers[name], from.Settings[name]
	if settings == nil && (live == nil || from.Preflight) {
		return nil
	}
	d := &Driver{Name: name, Config: settings, Runs: live != nil}
	e.Drivers[name] = d
	if i := slices.IndexFunc(from.Planned, func(r render.Release) bool { return r.Name == name.ReleaseName() }); i >= 0 {
		if err := e.addPlanned(d, from.Planned[i].Objects); err != nil {
			return err
		}
		d.Version = settings.Section(name).Version
	}
	switch {
	case live != nil && !from.Preflight:
		d.Workloads, d.Version, d.Mounted = live.Workloads, live.Version(), seen(live, e.unseen(kube.PartConfig))
	case settings.Section(name).ExistingSecret == "":
	case from.Client == nil:
		d.Mounted.Err = from.ClusterErr
	case settings.Section(name).Namespace != "":
		d.Mounted = seen(from.Client.ExistingSecret(ctx, name, settings))
	}

	// The file says what to check, except what it leaves to an existing Secret.
	if mounted := d.Mounted.Value; settings == nil || settings.Section(name).ExistingSecret != "" {
		if mounted != nil && mounted.Conf != nil && len(mounted.Conf.Config.VCenters) > 0 {
			d.Config = mounted.Conf.Config.Clone()
		}
	}
	d.Config = cmp.Or(d.Config, &config.Config{})
	if name == driver.CSI {
		for _, class := range e.Cluster.Classes {
			planned := slices.ContainsFunc(e.Classes, func(c storagev1.StorageClass) bool { return c.Name == class.Name })
			if class.Provisioner == driver.CSIDriverName && !planned && !from.Preflight {
				e.Classes = append(e.Classes, class)
			}
		}
	}
	return nil
}

func (e *Evidence) addPlanned(d *Driver, objects render.Objects) (err error) {
	for _, o := range objects {
		switch o.GetKind() {
		case "Secret":
			d.Rendered = o
		case "StorageClass":
			if d.Runs && !e.Preflight {
				continue
			}
			var class storagev1.StorageClass
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &class); err != nil {
				return fmt.Errorf("%s is malformed: %w; check the patches", o, err)
			}
			e.Classes = append(e.Classes, class)
		}
	}
	d.Workloads, err = driver.WorkloadsIn(objects)
	return err
}

// addLogins makes one login for each account, however many drivers use it.
func (e *Evidence) addLogins(passwordErr error) {
	for d := range e.drivers() {
		if passwordErr != nil {
			d.Rendered = render.Object{}
		}
		for _, vc := range d.Config.VCenters {
			own, _ := vc.AccountOf(d.Name)
			l := &Login{Target: vc, Account: config.Account{Username: own.Username, Password: own.Password}, Drivers: []driver.Name{d.Name}}
			if l.Account.Password == "" {
				l.Account = d.liveAccount(vc.Server)
			}
			if l.Account.Password == "" || d.passwordIsDoubtful() {
				l.Err = cmp.Or(passwordErr, errors.New("there is no usable password for "+vc.Server+"; give a vsphere.yaml with -f"))
			}
			if i := slices.IndexFunc(e.Logins, l.sameAs); i >= 0 {
				e.Logins[i].Drivers = append(e.Logins[i].Drivers, d.Name)
			} else {
				e.Logins = append(e.Logins, l)
			}
		}
	}
}

func (l *Login) sameAs(other *Login) bool {
	return l.Target.Address() == other.Target.Address() && l.Account == other.Account && l.Target.Trust == other.Target.Trust &&
		slices.Equal(l.Target.Datacenters, other.Target.Datacenters) && (l.Err == nil) == (other.Err == nil)
}

func (d *Driver) conf() *config.Config {
	if in := d.Mounted.Value; in != nil && in.Conf != nil {
		return &in.Conf.Config
	}
	return &config.Config{}
}

func (d *Driver) liveAccount(server string) config.Account {
	for _, vc := range d.conf().VCenters {
		if vc.Server == server {
			return vc.Account
		}
	}
	return config.Account{}
}

// A password that was guessed from a broken file must not be tried: it would count against the account.
func (d *Driver) passwordIsDoubtful() bool {
	in := d.Mounted.Value
	return !exists(d.Rendered) && in != nil && in.Conf != nil && (in.Conf.Fault != nil && !in.Conf.Folded || len(in.Conf.Misread) > 0)
}

func exists(o render.Object) bool { return o.Unstructured != nil }
