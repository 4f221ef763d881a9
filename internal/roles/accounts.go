package roles

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// variablePrefix keeps a variable from taking a value that the administrator's environment has for something else.
const variablePrefix = "K8S_"

// addAccounts goes through the table of roles, and gives each account the grants of the drivers that use it.
func (s *site) addAccounts() {
	for _, role := range driver.VCenterRoles() {
		for _, login := range s.logins {
			for _, name := range login.Drivers {
				if slices.Contains(role.Drivers, name) {
					s.addGrants(role, name, login)
				}
			}
		}
	}

	for _, account := range s.result.Accounts {
		s.nameVariables(account)
	}
}

func (s *site) addGrants(role driver.VCenterRole, name driver.Name, login *evidence.Login) {
	account := s.accountOf(login, name)

	for _, grant := range s.objectsAt(role.On, name, login) {
		grant.Role = role.Name
		grant.replacement = judgeReplacement(account.rights.Value, s.refsOf(grant, login), grant, role)
		account.add(grant)
	}
}

// objectsAt returns a grant without its role for each object at a place.
func (s *site) objectsAt(place driver.Place, name driver.Name, login *evidence.Login) []Grant {
	switch place {
	case driver.OnDatacenters:
		return s.datacenters(login)
	case driver.OnNodeVMs:
		return s.nodeVMs(login)
	case driver.OnDatastores:
		return s.datastores(login)
	case driver.OnVSANClusters:
		return s.vsanClusters(login)
	case driver.OnRoot:
		return []Grant{{Type: evidence.TypeFolder, Path: rootPath}}
	case driver.OnAboveDatacenters:
		return s.aboveDatacenters(name, login)
	default:
		return nil
	}
}

// accountOf adds the account if it is new. Two drivers whose user names are unknown may have different ones.
func (s *site) accountOf(login *evidence.Login, name driver.Name) *Account {
	username := login.VCenter.Username

	i := slices.IndexFunc(s.result.Accounts, func(account *Account) bool {
		if username == "" {
			return slices.Contains(account.Drivers, name)
		}

		return driver.ParsePrincipal(account.Username) == driver.ParsePrincipal(username)
	})
	if i < 0 {
		i = len(s.result.Accounts)
		s.result.Accounts = append(s.result.Accounts, &Account{Username: username, rights: rightsOf(login)})
	}

	account := s.result.Accounts[i]
	if !slices.Contains(account.Drivers, name) {
		account.Drivers = append(account.Drivers, name)
	}

	return account
}

func (s *site) nameVariables(account *Account) {
	account.prefix = variablePrefix
	if len(s.result.Accounts) > 1 {
		account.prefix += strings.ToUpper(string(account.Drivers[0])) + "_"
	}

	if account.Username == "" {
		account.Variable = s.result.declare(Variable{
			Name:    account.prefix + "ACCOUNT",
			Meaning: "The account of the " + account.Drivers[0].Noun() + ", such as k8s@vsphere.local.",
			Reason:  "the settings name no user",
		})
	}
}
