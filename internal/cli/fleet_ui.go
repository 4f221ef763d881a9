package cli

import (
	"fmt"
	"strings"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// quietUI keeps the warnings about a member, and drops the rest.
type quietUI struct {
	mu     sync.Mutex
	member *fleet.Member
}

func (*quietUI) Say(string, ...any)     {}
func (*quietUI) Working(string, ...any) {}

func (u *quietUI) Warn(format string, args ...any) {
	u.mu.Lock()
	defer u.mu.Unlock()

	u.member.Warnings = append(u.member.Warnings, fmt.Sprintf(format, args...))
}

func (u *quietUI) SameProfile(p profiles.Profile) { u.Profile(p) }

func (u *quietUI) Profile(p profiles.Profile) {
	for _, warning := range p.Warnings {
		u.Warn("%s", warning)
	}
}

func (u *quietUI) Findings(report doctor.Report) {
	for _, group := range report.Groups() {
		text := strings.TrimSuffix(findingsText{}.groupText(group), "\n")

		switch group[0].Status {
		case doctor.Fail:
			u.Warn("FAIL %s", text)
		case doctor.Warn, doctor.Unknown:
			u.Warn("%s", text)
		case doctor.Pass:
		}
	}
}
