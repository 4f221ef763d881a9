package externalsecret

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/render"
)

// Entry is the entry of a secret manager that holds a plan's logins.
type Entry struct {
	// ExternalSecrets has its defaults filled in.
	config.ExternalSecrets

	plan *plan.Plan
	// marked is the plan's configuration with the fields' markers for its logins.
	marked *config.Config
	fields []field
}

// field is one user's name or password.
type field struct {
	// name is what the templates call it, and property what the entry does.
	name, property string
	// needsDomain is true for a user on which the CSI driver exits unless it has one.
	needsDomain bool
}

// marker stands for the field in a rendered Secret. It is a user's name that the charts accept, and no one would type.
func (f field) marker() string { return fmt.Sprintf("%x@marker", sha256.Sum256([]byte(f.name))) }

// EntryOf has one login for each account that the drivers' Secrets hold.
func EntryOf(p *plan.Plan) *Entry {
	given := p.Delivery.ExternalSecrets

	e := &Entry{plan: p, marked: p.Config.Clone(), ExternalSecrets: config.ExternalSecrets{
		Store:            cmp.Or(given.Store, "vsphere"),
		StoreKind:        cmp.Or(given.StoreKind, "ClusterSecretStore"),
		Key:              cmp.Or(given.Key, "vsphere"),
		UsernameProperty: cmp.Or(given.UsernameProperty, "username"),
		PasswordProperty: cmp.Or(given.PasswordProperty, "password"),
	}}

	for i := range e.marked.VCenters {
		for _, d := range e.marked.Enabled() {
			if e.marked.Section(d).ExistingSecret == "" {
				e.markAccount(i, d)
			}
		}
	}

	return e
}

// markAccount names the fields of a driver's account on the i-th vCenter, as in "password" or "cpi_password_2".
func (e *Entry) markAccount(i int, d driver.Name) {
	var prefix, suffix string

	account, ownKey := e.marked.VCenters[i].AccountOf(d)
	if ownKey != "" {
		prefix = string(d) + "_"
	}

	if i > 0 {
		suffix = fmt.Sprintf("_%d", i+1)
	}

	username := field{name: prefix + "username" + suffix, property: prefix + e.UsernameProperty + suffix}
	password := field{name: prefix + "password" + suffix, property: prefix + e.PasswordProperty + suffix}

	csiAccount, _ := e.marked.VCenters[i].AccountOf(driver.CSI)
	username.needsDomain = account == csiAccount && e.csiValidatesUser()

	*account = config.Account{Username: username.marker(), Password: password.marker()}

	if !slices.Contains(e.fields, username) {
		e.fields = append(e.fields, username, password)
	}
}

func (e *Entry) csiValidatesUser() bool {
	return e.marked.Installs(driver.CSI) && version.AtLeast(e.marked.CSI.Version, driver.CSIValidatesUser)
}

// String says what the entry must hold, and where.
func (e *Entry) String() string {
	var properties []string
	for _, f := range e.fields {
		properties = append(properties, f.property)
	}

	return fmt.Sprintf("the properties %s of the entry %q in the %s %s",
		strings.Join(properties, ", "), e.Key, e.StoreKind, e.Store)
}

// Render returns the plan's objects, with markers in the Secrets' data. All else is as in any other output, checksums
// included, so that a change of mode restarts no pod.
func (e *Entry) Render() (render.Objects, error) {
	if len(e.fields) == 0 && len(e.marked.VCenters) > 0 {
		return nil, problem.New("there is no Secret to build, since the drivers use an existingSecret").
			WithFix("remove that key, or leave out --secrets external")
	}

	usual, err := e.plan.Render(e.withoutMarkers())
	if err != nil {
		return nil, err
	}

	marked, err := e.plan.Render(e.marked)
	if err != nil {
		return nil, err
	}

	objects := usual.Objects()
	secrets, _ := objects.Split("Secret")
	markedSecrets, _ := marked.Objects().Split("Secret")

	for i, secret := range secrets {
		secret.Object["data"] = markedSecrets[i].Object["data"]
	}

	return objects, nil
}

// withoutMarkers has the users' names of the file. It keeps a marker where the file leaves the name to the entry.
func (e *Entry) withoutMarkers() *config.Config {
	cfg := e.marked.Clone()

	for i := range cfg.VCenters {
		for _, d := range cfg.Enabled() {
			given, _ := e.plan.Config.VCenters[i].AccountOf(d)
			account, _ := cfg.VCenters[i].AccountOf(d)
			account.Username = cmp.Or(given.Username, account.Username)
		}
	}

	return cfg
}
