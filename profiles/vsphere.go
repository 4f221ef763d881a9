package profiles

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// VSphereVersion is a version of vSphere, such as 7.0U3. The zero value means "not known".
type VSphereVersion = Release

// Release is the name under which VSphereVersion was first published, which the exported signatures keep.
// Elsewhere, a release is always Helm's.
type Release struct {
	Major, Minor, Update int
}

// typedVersion matches VMware's ways to write a version, which no library for semantic versions reads.
var typedVersion = regexp.MustCompile(`(?i)^v?` +
	`(?P<major>\d{1,2})` +
	`(?:\.(?P<minor>\d{1,2}))?` +
	`(?:\.(?P<patch>\d{1,2})(?:\.\d+)?)?` +
	`\s*(?:u(?:pdate)?\s*(?P<update>\d{1,2}))?` +
	`[a-z]?$`)

// ParseVSphereVersion reads a version as people write it: "7", "7.0", "7.0U3", "7.0 Update 3c" or
// "7.0.3.01400". "6.7" and "6.7.0" mean 6.7U3, because every 6.7 update shows itself as 6.7.0.
func ParseVSphereVersion(text string) (Release, error) {
	match := typedVersion.FindStringSubmatch(strings.TrimSpace(text))
	part := func(name string) string { return match[typedVersion.SubexpIndex(name)] }

	if match == nil || number(part("major")) == 0 {
		return Release{}, problem.New("%q is not a vSphere version", text).
			WithFix("write one such as 6.7U3, 7.0 or 8.0U2")
	}

	parsed := Release{
		Major:  number(part("major")),
		Minor:  number(part("minor")),
		Update: number(cmp.Or(part("update"), part("patch"))),
	}

	if parsed.isFirst67() && part("update") == "" {
		parsed.Update = 3
	}

	return parsed, nil
}

// VSphereVersionOfAPI reads vCenter's About.ApiVersion, the only field that tells 6.7 updates apart.
func VSphereVersionOfAPI(apiVersion string) (Release, error) {
	parsed, err := utilversion.ParseGeneric(apiVersion)
	if err != nil {
		return Release{}, problem.New("the API version %q names no vSphere version", apiVersion)
	}

	return Release{Major: int(parsed.Major()), Minor: int(parsed.Minor()), Update: int(parsed.Patch())}, nil
}

// number reads digits that a pattern has already matched. An absent group is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)

	return n
}

// isFirst67 reports whether r is 6.7 without any update. Its name must be 6.7U0, because "6.7" means 6.7U3.
func (r Release) isFirst67() bool { return r == Release{Major: 6, Minor: 7} }

// String returns the version's usual name, which ParseVSphereVersion reads back unchanged.
func (r Release) String() string {
	switch {
	case r.Update == 0 && !r.isFirst67():
		return fmt.Sprintf("%d.%d", r.Major, r.Minor)
	case r.Major >= 9:
		// From 9.0, VMware numbers its updates with a third number.
		return r.dotted()
	default:
		return fmt.Sprintf("%d.%dU%d", r.Major, r.Minor, r.Update)
	}
}

func (r Release) dotted() string { return fmt.Sprintf("%d.%d.%d", r.Major, r.Minor, r.Update) }

// Compare returns -1, 0 or 1 as r is older than, the same as or newer than other.
func (r Release) Compare(other Release) int {
	return cmp.Or(
		cmp.Compare(r.Major, other.Major),
		cmp.Compare(r.Minor, other.Minor),
		cmp.Compare(r.Update, other.Update),
	)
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
