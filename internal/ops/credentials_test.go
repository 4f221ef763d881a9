package ops

import (
	"reflect"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

const usersSecret = "csi: {existingSecret: mine}"

// entry returns a vCenter with a login.
func entry(server, username, password string) config.VCenter {
	return config.VCenter{Server: server, Account: config.Account{Username: username, Password: password}}
}

func pinned(vc config.VCenter, thumbprint string) config.VCenter {
	vc.Trust = config.Trust{Thumbprint: thumbprint}

	return vc
}

func withCSILogin(vc config.VCenter, username, password string) config.VCenter {
	vc.CSI = &config.Account{Username: username, Password: password}

	return vc
}

// csiCredentials has each entry in a source of its own.
func csiCredentials(entries ...config.VCenter) credentials {
	current := credentials{driver: driver.CSI}
	for _, vc := range entries {
		current.sources = append(current.sources, &config.Config{VCenters: []config.VCenter{vc}})
	}

	return current
}

func TestRecordedSettingsGetTheCurrentCredentials(t *testing.T) {
	const noLogin = "there is no current login of the CSI driver for a"

	recorded := pinned(entry("a", "old", "placeholder"), "old")
	current := pinned(entry("a", "new", "secret"), "new")

	for name, c := range map[string]struct {
		current        credentials
		existingSecret string
		want           config.VCenter
		refusal        string
	}{
		"the login and the certificate": {
			current: csiCredentials(current),
			want:    current,
		},
		"the driver's own login": {
			current: csiCredentials(withCSILogin(current, "storage", "its own")),
			want:    pinned(entry("a", "storage", "its own"), "new"),
		},
		"the first source that has the vCenter": {
			current: csiCredentials(entry("b", "other", "other"), current, entry("a", "earlier", "earlier")),
			want:    current,
		},
		"past a source without a password": {
			current: csiCredentials(entry("a", "new", ""), current),
			want:    current,
		},
		"only the certificate, with the user's Secret": {
			current:        csiCredentials(pinned(entry("a", "new", ""), "new")),
			existingSecret: "mine",
			want:           pinned(recorded, "new"),
		},
		"no source":               {current: csiCredentials(), refusal: noLogin},
		"another vCenter's login": {current: csiCredentials(entry("b", "new", "secret")), refusal: noLogin},
		"no password":             {current: csiCredentials(entry("a", "new", "")), refusal: noLogin},
	} {
		t.Run(name, func(t *testing.T) {
			settings := &config.Config{VCenters: []config.VCenter{recorded}}
			settings.CSI.ExistingSecret = c.existingSecret

			err := c.current.putInto(settings)
			checkRefusal(t, err, c.refusal)

			if got := settings.VCenters[0]; err == nil && !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestRefuseOutdatedSecret(t *testing.T) {
	const refused = "Secret storage/mine, which is gone or has an old password"

	holding := func(entries ...config.VCenter) *driverconf.Conf {
		return &driverconf.Conf{Config: config.Config{VCenters: entries}}
	}

	current := csiCredentials(entry("a", "k8s", "new"), entry("b", "k8s", "new"))
	source := evidence.Object{Kind: "Secret", Namespace: "storage", Name: "mine"}

	for name, c := range map[string]struct {
		earlier *driverconf.Conf
		want    string
	}{
		"the current password":    {holding(entry("a", "k8s", "new")), ""},
		"another user":            {holding(entry("a", "other", "old")), ""},
		"another vCenter":         {holding(entry("c", "k8s", "old")), ""},
		"it is gone":              {nil, refused},
		"an old password":         {holding(entry("a", "k8s", "old")), refused},
		"one old password of two": {holding(entry("a", "k8s", "new"), entry("b", "k8s", "old")), refused},
		"no password":             {holding(entry("a", "other", "")), refused},
	} {
		t.Run(name, func(t *testing.T) {
			checkRefusal(t, current.refuseOutdatedSecret(collect.Config{Source: source, Conf: c.earlier}), c.want)
		})
	}
}

func TestRefuseMoreThanCredentials(t *testing.T) {
	const (
		unfinished = "run 2, which changed more than credentials, has not finished"
		switched   = "csi.existingSecret: adding or removing it changes more than credentials"
	)

	for name, c := range map[string]struct {
		history []attempt
		file    attempt
		want    string
	}{
		"the driver is not installed": {},
		"a new login": {
			history: []attempt{{run: 1}},
			file:    attempt{username: "new@a"},
		},
		"other settings in the file, which are not used": {
			history: []attempt{{run: 1}},
			file:    attempt{settings: verbose},
		},
		"an unfinished change of login": {
			history: []attempt{{run: 1}, {run: 2, username: "new@a", status: failed}},
		},
		"an unfinished change of settings": {
			history: []attempt{{run: 1}, {run: 2, settings: verbose, status: pending}},
			want:    unfinished,
		},
		"a failed change of chart": {
			history: []attempt{{run: 1}, {run: 2, template: "newer", status: failed}},
			want:    unfinished,
		},
		"a failed change that was rolled back": {
			history: []attempt{{run: 1}, {run: 2, settings: verbose, status: failed}, {run: 3, rollbackTo: 1}},
		},
		"an existingSecret is added": {
			history: []attempt{{run: 1}},
			file:    attempt{settings: usersSecret},
			want:    switched,
		},
		"an existingSecret is removed": {
			history: []attempt{{run: 1, settings: usersSecret}},
			want:    switched,
		},
		"an existingSecret gets another name": {
			history: []attempt{{run: 1, settings: usersSecret}},
			file:    attempt{settings: "csi: {existingSecret: newer}"},
		},
		"the file leaves the driver out": {
			history: []attempt{{run: 1, settings: usersSecret}},
			file:    attempt{settings: "csi: {enabled: false}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			newestRun := len(c.history)

			err := refuseMoreThanCredentials(c.file.config(t), driver.CSI, historyOf(t, c.history), newestRun)
			checkRefusal(t, err, c.want)
		})
	}
}
