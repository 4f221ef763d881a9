package profiles

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// VSphereVersion is a version of vSphere, such as 7.0U3. The zero value means "not known".
type VSphereVersion = Release

// Release is the name under which VSphereVersion was first published. Elsewhere, a release is always Helm's.
type Release struct {
	Major, Minor, Update int
}

var (
	typedRelease = regexp.MustCompile(`(?i)^v?(\d{1,2})(?:\.(\d{1,2}))?(?:\.(\d{1,2})(?:\.\d+)?)?\s*(?:u(?:pdate)?\s*(\d{1,2}))?[a-z]?$`)
	apiRelease   = regexp.MustCompile(`^(\d{1,2})\.(\d{1,2})(?:\.(\d{1,2}))?(?:\.\d+)?$`)
)

// ParseVSphereVersion reads a release as people write it: "7", "7.0", "7.0U3", "7.0 Update 3c" or
// "7.0.3.01400". "6.7" and "6.7.0" mean 6.7U3, because every 6.7 update shows itself as 6.7.0.
func ParseVSphereVersion(text string) (Release, error) {
	m := typedRelease.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil || number(m[1]) == 0 {
		return Release{}, fmt.Errorf("%q is not a vSphere release; write one such as 6.7U3, 7.0 or 8.0U2", text)
	}
	r := Release{number(m[1]), number(m[2]), number(cmp.Or(m[4], m[3]))}
	if r == (Release{6, 7, 0}) && m[4] == "" {
		r.Update = 3
	}
	return r, nil
}

// VSphereVersionOfAPI reads vCenter's About.ApiVersion, the only field that tells 6.7 updates apart.
func VSphereVersionOfAPI(apiVersion string) (Release, error) {
	m := apiRelease.FindStringSubmatch(apiVersion)
	if m == nil {
		return Release{}, fmt.Errorf("the API version %q names no vSphere release", apiVersion)
	}
	return Release{number(m[1]), number(m[2]), number(m[3])}, nil
}

// number reads digits that a pattern has already matched; an absent group is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// String returns the release's usual name, which ParseVSphereVersion reads back unchanged.
func (r Release) String() string {
	switch {
	case r.Update == 0 && r != (Release{6, 7, 0}):
		return fmt.Sprintf("%d.%d", r.Major, r.Minor)
	case r.Major >= 9: // 9.0 replaced updates with maintenance releases
		return r.dotted()
	default:
		return fmt.Sprintf("%d.%dU%d", r.Major, r.Minor, r.Update)
	}
}

func (r Release) dotted() string { return fmt.Sprintf("%d.%d.%d", r.Major, r.Minor, r.Update) }

// Compare returns -1, 0 or 1 as r is older than, the same as or newer than other.
func (r Release) Compare(other Release) int {
	return cmp.Or(cmp.Compare(r.Major, other.Major), cmp.Compare(r.Minor, other.Minor), cmp.Compare(r.Update, other.Update))
}

// AtLeast reports whether r is other or newer.
func (r Release) AtLeast(other Release) bool { return r.Compare(other) >= 0 }

// MarshalText implements encoding.TextMarshaler.
func (r Release) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Release) UnmarshalText(text []byte) (err error) {
	*r, err = ParseVSphereVersion(string(text))
	return err
}
