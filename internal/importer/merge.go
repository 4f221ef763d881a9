package importer

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

func (im *importer) conflict(format string, args ...any) {
	im.Conflicts = appendNew(im.Conflicts, fmt.Sprintf(format, args...))
}

// merge joins the sources. Where they disagree the CSI driver's wins, since its volumes depend on it.
func (im *importer) merge() (*Result, error) {
	slices.SortStableFunc(im.sources, func(a, b source) int { return cmp.Compare(b.driver, a.driver) })
	im.Config = &config.Config{}
	for _, s := range im.sources {
		if id := s.cfg.ClusterID; id != "" && im.Config.ClusterID != "" && id != im.Config.ClusterID {
			return nil, fmt.Errorf("the sources have two cluster IDs, %q and %q; give only one cluster's files, or use --from-cluster", im.Config.ClusterID, id)
		}
		for _, vc := range s.cfg.VCenters {
			if im.clean(s, &vc) {
				im.mergeVCenter(s, vc)
			}
		}
		im.mergeTopology(s)
		rest := *s.cfg
		rest.VCenters, rest.Topology = nil, config.Topology{}
		fill(reflect.ValueOf(im.Config).Elem(), reflect.ValueOf(rest))
	}
	if len(im.Config.VCenters) == 0 {
		return nil, errors.New(strings.Join(append(im.Faults, "no source names a vCenter; give the file that holds the driver's config, or use --from-cluster"), "\n"))
	}
	im.settleClusterID()
	im.settleAccounts()
	return &im.Result, nil
}

// fill sets each field of into that is not yet set.
func fill(into, from reflect.Value) {
	for i := range into.NumField() {
		switch field := into.Field(i); {
		case !field.CanSet():
		case field.Kind() == reflect.Struct:
			fill(field, from.Field(i))
		case field.IsZero():
			field.Set(from.Field(i))
		}
	}
}

// clean brings a vCenter into the form of vsphere.yaml, and reports whether it is usable at all.
func (im *importer) clean(s source, vc *config.VCenter) bool {
	server, port, err := config.SplitServer(strings.TrimSpace(vc.Server))
	if err != nil {
		im.fault(s.name, "it has no usable vCenter host")
		return false
	}
	if vc.Server, vc.Port = server, cmp.Or(vc.Port, port); vc.Port == 443 {
		vc.Port = 0
	}
	for _, data := range im.logins {
		if account, found := driverconf.SecretLogin(data, server); found && s.driver == driver.CPI && vc.Password == "" {
			vc.Account = account
		}
	}
	if vc.Thumbprint != "" {
		clean, err := config.CleanThumbprint(vc.Thumbprint)
		if err != nil || clean != vc.Thumbprint {
			im.fault(s.name, "the thumbprint is not upper-case pairs joined by colons, so the driver never matches it")
		}
		vc.Thumbprint = clean
	}
	if vc.CAFile != "" {
		if vc.CA = strings.Join(im.cas, ""); vc.CA == "" {
			im.drop(s.name, "the CA file "+vc.CAFile+", which is inside the container; set caFile to your copy")
		} else {
			vc.Thumbprint = ""
		}
		vc.CAFile = ""
	}
	if s.driver == driver.CSI && vc.Username != "" && !doctor.AcceptsUser(vc.Username) {
		im.fault(s.name, "the user %q has no valid domain, and CSI exits at start on that from 3.1.2; write it as name@domain", vc.Username)
	}
	return true
}

func (im *importer) mergeVCenter(s source, vc config.VCenter) {
	all := im.Config.VCenters
	i := slices.IndexFunc(all, func(have config.VCenter) bool { return strings.EqualFold(have.Server, vc.Server) })
	if first := im.sources[0]; i < 0 && s.driver != first.driver && len(all) > 0 {
		if len(all) == 1 && len(s.cfg.VCenters) == 1 {
			im.conflict("%s uses the vCenter %s, but %s uses %s; kept the former", first.name, all[0].Server, s.name, vc.Server)
			return
		}
		im.conflict("only %s has the vCenter %s; both drivers now get it", s.name, vc.Server)
	}
	if i < 0 {
		im.Config.VCenters = append(im.Config.VCenters, vc)
		return
	}
	have := &all[i]
	if have.Port != vc.Port {
		im.conflict("%s: the port is %d, but %d in %s; kept the former", vc.Server, cmp.Or(have.Port, 443), cmp.Or(vc.Port, 443), s.name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(have.Datacenters)), slices.Sorted(slices.Values(vc.Datacenters))) {
		im.conflict("%s: the datacenters are %q, but %q in %s; kept all", vc.Server, have.Datacenters, vc.Datacenters, s.name)
		for _, name := range vc.Datacenters {
			have.Datacenters = appendNew(have.Datacenters, name)
		}
	}
	if strings.TrimSpace(have.CA) != strings.TrimSpace(vc.CA) || have.Thumbprint != vc.Thumbprint || have.Insecure != vc.Insecure {
		strength := func(t config.Trust) int {
			return slices.Index([]bool{t.Insecure, true}, true) + 2*len(t.CA) + min(len(t.Thumbprint), 1)
		}
		im.conflict("%s: the drivers trust its certificate in different ways (insecure, thumbprint or CA); kept the safer", vc.Server)
		if strength(vc.Trust) > strength(have.Trust) {
			have.Trust = vc.Trust
		}
	}
	switch {
	case have.Username == "":
		have.Account = vc.Account
	case vc.Username == "":
	case have.Username != vc.Username && s.driver == driver.CPI:
		im.conflict("%s: the user is %s, but %s in %s; kept both, as separate accounts", vc.Server, have.Username, vc.Username, s.name)
		have.CPI = &vc.Account
	case have.Username != vc.Username:
		im.conflict("%s: the user is %s, but %s in %s; kept the former", vc.Server, have.Username, vc.Username, s.name)
	case have.Password != vc.Password && have.Password != "" && vc.Password != "":
		im.conflict("%s: %s has another password in %s, so one of the drivers cannot log in", vc.Server, vc.Username, s.name)
	}
}

// mergeTopology keeps the CSI driver's keys whatever the CPI has.
func (im *importer) mergeTopology(s source) {
	have, theirs := &im.Config.Topology, s.cfg.Topology
	categories, first := have.AllCategories(), im.sources[0]
	switch {
	case len(theirs.AllCategories()) == 0:
	case len(categories) == 0:
		if *have = theirs; s.driver != first.driver {
			im.conflict("%s has zones, but %s has no topology; both drivers now get them", s.name, first.name)
		}
	case slices.Contains(categories, theirs.Region) && slices.Contains(categories, theirs.Zone):
		have.Region, have.Zone = theirs.Region, theirs.Zone
		have.Categories = slices.DeleteFunc(categories, func(c string) bool { return c == theirs.Region || c == theirs.Zone })
	case !slices.Equal(categories, theirs.AllCategories()):
		im.conflict("the topology categories are %q, but %q in %s; kept the former", categories, theirs.AllCategories(), s.name)
	}
}

func (im *importer) settleClusterID() {
	cfg, first := im.Config, im.sources[0]
	switch {
	case im.generatedID != "":
		if cfg.ClusterID != "" {
			im.fault(first.name, "it sets the cluster ID %q beside a generated one, which stops the driver; kept the generated one", cfg.ClusterID)
		}
		cfg.ClusterID, cfg.CSI.GeneratedClusterID = im.generatedID, new(true)
	case first.driver != driver.CSI:
		cfg.ClusterID, cfg.CSI.Enabled = im.rancherID, new(false)
		im.Read = append(im.Read, "no CSI source: csi.enabled is false; for a new driver, remove that and set clusterID; for one that runs, use --from-cluster")
	case first.lost:
		im.fault(first.name, "the cluster ID went with it; do not make one up, but take it from a volume's details in vCenter")
	case cfg.ClusterID == "" && cfg.CSI.ExistingSecret == "":
		im.fault(first.name, "it has no cluster ID, so the driver has probably generated one; do not make one up, but use --from-cluster")
	}
}

// settleAccounts replaces every password by the name of a variable.
func (im *importer) settleAccounts() {
	for i := range im.Config.VCenters {
		vc := &im.Config.VCenters[i]
		suffix := ""
		if i > 0 {
			suffix = fmt.Sprintf("_%d", i+1)
		}
		use := func(account *config.Account, variable string) {
			if account != nil && account.Username != "" {
				*account = config.Account{Username: account.Username, PasswordEnv: variable + suffix}
				im.Variables = append(im.Variables, fmt.Sprintf("%s (%s on %s)", account.PasswordEnv, account.Username, vc.Server))
			}
		}
		use(&vc.Account, "VSPHERE_PASSWORD")
		use(vc.CPI, "VSPHERE_CPI_PASSWORD")
		if vc.Username == "" && slices.ContainsFunc(im.Config.Enabled(), func(d driver.Name) bool { return im.Config.Section(d).ExistingSecret == "" }) {
			vc.PasswordEnv = "VSPHERE_PASSWORD" + suffix
			im.fault(vc.Server, "no source has its login; add username, or import the CPI's Secret too")
		}
		if len(vc.Datacenters) == 0 {
			vc.Datacenters = []string{}
			im.fault(vc.Server, "no source lists datacenters, which to the drivers means all; list those that hold the nodes")
		}
		if vc.Insecure {
			im.fault(vc.Server, "its certificate is not verified; replace insecure by caFile or thumbprint")
		}
	}
}
