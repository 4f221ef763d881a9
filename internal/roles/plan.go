// Package roles works out which roles the drivers' accounts need on which of vCenter's objects, and writes that as a
// script for vCenter's administrator.
//
// New makes a Plan from the settings and the evidence, by the table in package driver. Each Format only prints it.
package roles

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Plan is all that one cluster needs from the administrators of its vCenters.
type Plan struct {
	// Context is the kubeconfig's context whose nodes were looked up. It is empty if none were.
	Context string `json:"context,omitempty"`
	// Roles are those that the grants name, except the built-in one.
	Roles    []Role     `json:"roles"`
	VCenters []*VCenter `json:"vcenters"`
}

// Role is a role to create.
type Role struct {
	Name       string   `json:"name"`
	Privileges []string `json:"privileges"`
}

// VCenter is the part of a plan for one vCenter.
type VCenter struct {
	Server string `json:"server"`
	// Address has the port too.
	Address  string     `json:"address"`
	Accounts []*Account `json:"accounts"`
	// Variables stand for what was not seen.
	Variables []Variable `json:"variables,omitempty"`
	// Notes are sentences on what the grants do not cover.
	Notes []string `json:"notes,omitempty"`

	// suffix keeps the names of variables apart if there are several vCenters.
	suffix string
}

// Account is one user of a vCenter, with its grants in the order in which to make them.
type Account struct {
	// Either Username is set, or the Variable that holds it.
	Username string        `json:"username,omitempty"`
	Variable string        `json:"variable,omitempty"`
	Drivers  []driver.Name `json:"drivers"`
	Grants   []Grant       `json:"grants"`

	// prefix starts the names of the account's variables.
	prefix string
	// rights are those that it had when the plan was made.
	rights evidence.Part[evidence.Permissions]
	// rolesOn has the roles of Grants by their object.
	rolesOn map[grantedObject][]string
}

// grantedObject is what a Grant is on.
type grantedObject struct{ path, variable string }

// Grant is a role on an object, or on each object that a variable lists.
type Grant struct {
	Role string `json:"role"`
	// Type is the object's in vCenter's API, such as "Folder".
	Type string `json:"type"`
	// Either Path is set, or Variable. A datacenter that was not seen may have its bare name for a path.
	Path     string `json:"path,omitempty"`
	Variable string `json:"variable,omitempty"`
	// Propagate is true if the role is needed on all below the object too.
	Propagate bool `json:"propagate"`

	// replacement is what setting this role in place of the account's present one would do.
	replacement replacement
}

// Variable is a value that the administrator has to fill in.
type Variable struct {
	Name string `json:"name"`
	// IsList is true for a list of inventory paths, and false for one name.
	IsList bool `json:"isList"`
	// Meaning says what to put in, and Reason why it is not known.
	Meaning string `json:"meaning"`
	Reason  string `json:"reason"`
}

// Options has what neither the settings nor the evidence may show.
type Options struct {
	// FileVolumes is true if the cluster is to have ReadWriteMany volumes.
	FileVolumes bool
}

// New makes the plan. cfg is nil if there is no vsphere.yaml.
func New(cfg *config.Config, e *evidence.Evidence, options Options) (Plan, error) {
	if len(e.Logins) == 0 {
		return Plan{}, problem.New("no enabled driver has a vCenter").
			WithFix("give a vsphere.yaml with -f that has vcenters, and enables the CPI or the CSI driver")
	}

	plan := Plan{Roles: []Role{}}
	if e.Cluster.Nodes.Seen {
		plan.Context = e.Cluster.Context
	}

	c := newCluster(cmp.Or(cfg, &config.Config{}), e, options)

	for i, s := range c.sites {
		if len(c.sites) > 1 {
			s.result.suffix = fmt.Sprint("_", i+1)
		}

		s.addAccounts()
		plan.VCenters = append(plan.VCenters, s.result)
	}

	for _, role := range driver.VCenterRoles() {
		isGranted := slices.ContainsFunc(plan.VCenters, func(vc *VCenter) bool { return vc.Uses(role.Name) })
		if isGranted && !role.IsBuiltIn() {
			plan.Roles = append(plan.Roles, Role{Name: role.Name, Privileges: role.Privileges})
		}
	}

	return plan, nil
}

// Uses reports whether some account is granted a role.
func (vc *VCenter) Uses(role string) bool {
	return slices.ContainsFunc(vc.Accounts, func(account *Account) bool {
		return slices.ContainsFunc(account.Grants, func(grant Grant) bool { return grant.Role == role })
	})
}

// GroupsVariable names the variable for an account's groups, which only the script for govc needs.
func (vc *VCenter) GroupsVariable(account *Account) string {
	return account.prefix + "GROUPS" + vc.suffix
}

// declare adds a variable unless it exists, and returns its full name.
func (vc *VCenter) declare(variable Variable) string {
	variable.Name += vc.suffix

	exists := slices.ContainsFunc(vc.Variables, func(other Variable) bool { return other.Name == variable.Name })
	if !exists {
		vc.Variables = append(vc.Variables, variable)
	}

	return variable.Name
}

func (vc *VCenter) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(vc.Notes, note) {
		vc.Notes = append(vc.Notes, note)
	}
}

// add leaves out a grant that an earlier one on the same object includes. An account has one role on an object, and
// every role includes the built-in one.
func (a *Account) add(grant Grant) {
	object := grantedObject{path: grant.Path, variable: grant.Variable}
	earlier := a.rolesOn[object]

	isBuiltInOverOther := grant.Role == driver.ReadOnlyRole && len(earlier) > 0
	if isBuiltInOverOther || slices.Contains(earlier, grant.Role) {
		return
	}

	if a.rolesOn == nil {
		a.rolesOn = map[grantedObject][]string{}
	}

	a.rolesOn[object] = append(a.rolesOn[object], grant.Role)
	a.Grants = append(a.Grants, grant)
}
