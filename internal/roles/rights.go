package roles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// This file is about the rights that an account had when the plan was made. The govc script uses them to rule out
// groups. Terraform cannot read a permission, so it has nothing else to go by. The PowerCLI script does not need them.

// rightsOf knows that an account without a role has none, although it could not log in to ask.
func rightsOf(login *evidence.Login) evidence.Part[evidence.Permissions] {
	if login.Rejection != nil && login.Rejection.NoRole {
		return evidence.Saw(evidence.Permissions{})
	}

	return login.AllPermissions
}

// HasUnseenRights reports whether the rights of some account could not be read.
func (p Plan) HasUnseenRights() bool {
	return slices.ContainsFunc(p.VCenters, func(vc *VCenter) bool {
		return slices.ContainsFunc(vc.Accounts, func(account *Account) bool { return !account.rights.Seen })
	})
}

// SeenPrivileges returns, as words, all that the account had on some object. It is "unknown" if they were not seen.
func (a *Account) SeenPrivileges() string {
	if !a.rights.Seen {
		return "unknown"
	}

	return strings.Join(sets.List(heldAnywhere(a.rights.Value)), " ")
}

func heldAnywhere(rights evidence.Permissions) sets.Set[string] {
	held := sets.New[string]()
	for _, access := range rights.On {
		held.Insert(access.Privileges...)
	}

	return held
}

// replacement is the effect of a propagating permission that has exactly a grant's role.
type replacement int

const (
	takesNothingAway replacement = iota
	// isNeedless may take other rights away, and the account has the role's privileges already.
	isNeedless
	// isHarmful may take other rights away, and the account may lack some of the role's privileges.
	isHarmful
)

// refsOf returns the object of a grant. For a variable, it returns all that the administrator may choose from.
func (s *site) refsOf(grant Grant, login *evidence.Login) []evidence.Ref {
	switch {
	case grant.Variable != "":
		return s.inDatacenters(login, s.inventory().OfType(grant.Type))
	case grant.Path == rootPath:
		return []evidence.Ref{s.inventory().Root}
	default:
		return s.byPath(grant.Type)[grant.Path]
	}
}

// judgeReplacement says what a grant would do to the account's rights. The first object that may lose some decides.
func judgeReplacement(
	rights evidence.Permissions, objects []evidence.Ref, grant Grant, role driver.VCenterRole,
) replacement {
	for _, object := range objects {
		access := rights.On[object]
		held := sets.New(access.Privileges...)

		// A permission that stops at the object hides from us what those below inherit.
		isLeaf := grant.Type == evidence.TypeVM || grant.Type == evidence.TypeDatastore
		isInDoubtBelow := !isLeaf && access.HasPermissions && !access.Propagates
		mayLackItBelow := grant.Propagate && isInDoubtBelow
		hasTheRole := grant.Variable == "" && held.HasAll(role.Privileges...) && !mayLackItBelow

		// Even the drivers' other roles count: their grants are left out where the account inherits them today.
		mayHaveMoreBelow := isInDoubtBelow && exceeds(heldAnywhere(rights), role)
		mayHaveMore := exceeds(held, role) || mayHaveMoreBelow

		switch {
		case mayHaveMore && hasTheRole:
			return isNeedless
		case mayHaveMore:
			return isHarmful
		}
	}

	return takesNothingAway
}

// exceeds reports whether some privilege is not in the role.
func exceeds(held sets.Set[string], role driver.VCenterRole) bool {
	others := held.Clone().Delete(role.Privileges...)

	return slices.ContainsFunc(others.UnsortedList(), func(id string) bool { return !driver.IsSystemPrivilege(id) })
}

// WhyNotInTerraform says why that format leaves a grant out. It is empty for one that it makes.
func (g Grant) WhyNotInTerraform() string {
	object := cmp.Or(g.Path, "those of "+g.Variable)

	switch g.replacement {
	case isNeedless:
		return fmt.Sprintf("%s on %s is left out, since the account has that there, and other rights.", g.Role, object)
	case isHarmful:
		return fmt.Sprintf("NOT GRANTED: %s on %s, since that could take the account's other rights away. "+
			"Add the privileges by hand, or use the script for govc or PowerCLI.", g.Role, object)
	default:
		return ""
	}
}

// MissingFromTerraform describes the grants that an account still lacks once that format has been applied.
func (p Plan) MissingFromTerraform() []string {
	var missing []string

	for _, vc := range p.VCenters {
		for _, account := range vc.Accounts {
			for _, grant := range account.Grants {
				if grant.replacement == isHarmful {
					missing = append(missing, account.Username+" in "+vc.Server+": "+grant.WhyNotInTerraform())
				}
			}
		}
	}

	return missing
}
