package vcenter

import (
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/memo"
)

// Share returns the session for several clusters at once. It makes each scan of all of vCenter only once, so nobody
// may change what a scan returns. Closing it does nothing: close the original.
func (s *Session) Share() *Session {
	return &Session{vim: s.vim, account: s.account, principal: s.principal, scans: &memo.Map[string, any]{}}
}

func (s *Session) isShared() bool { return s.scans != nil }

// scanOnce returns what the first scan of that name has found, if the session is shared.
func scanOnce[T any](s *Session, name string, scan func() (T, error)) (T, error) {
	if !s.isShared() {
		return scan()
	}

	found, err := s.scans.Get(name, func() (any, error) { return scan() })

	return found.(T), err
}

// scanName tells apart the scans that differ in what is wanted of them.
func scanName(kind string, wanted []string) string {
	return fmt.Sprintf("%s %q", kind, slices.Compact(slices.Sorted(slices.Values(wanted))))
}

// CanonicalUser writes user@domain and DOMAIN\user alike, as single sign-on takes them.
func CanonicalUser(name string) string {
	parsed := driver.ParsePrincipal(name)

	return parsed.User + "@" + parsed.Domain
}
