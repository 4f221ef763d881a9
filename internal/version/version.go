// Package version compares the versions of Kubernetes and of the drivers.
package version

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

var pattern = regexp.MustCompile(`^v?((?:0|[1-9]\d{0,3})\.(?:0|[1-9]\d{0,3}))(\.(?:0|[1-9]\d{0,3}))?(?:[-+][0-9A-Za-z.+-]*)?$`)

// Core returns the three numbers of a version, without prefix or suffix: "v1.28.14+rke2r1" gives
// "1.28.14", and "1.30" gives "1.30.0". Anything that is no version gives "".
//
// A suffix is dropped because vendors use it for their build, not for a pre-release.
func Core(text string) string {
	m := pattern.FindStringSubmatch(text)
	switch {
	case m == nil:
		return ""
	case m[2] == "":
		return m[1] + ".0"
	}
	return m[1] + m[2]
}

// Minor returns the first two numbers of a version, or "".
func Minor(text string) string {
	return strings.TrimPrefix(semver.MajorMinor("v"+Core(text)), "v")
}

// Compare orders two versions by their Core. What is no version is older than any version.
func Compare(a, b string) int { return semver.Compare("v"+Core(a), "v"+Core(b)) }

// AtLeast reports whether v is minimum or newer.
func AtLeast(v, minimum string) bool { return Compare(v, minimum) >= 0 }

// OfImage returns the Core of an image's tag, or "" if the tag is no full version.
func OfImage(image string) string {
	name, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")

	return OfTag(tag)
}

// OfTag returns the Core of an image's tag, or "" if the tag is no full version.
func OfTag(tag string) string {
	if m := pattern.FindStringSubmatch(tag); m == nil || m[2] == "" {
		return ""
	}
	return Core(tag)
}

// Kubernetes checks that text is a Kubernetes version.
func Kubernetes(text string) error {
	if Core(text) == "" {
		return fmt.Errorf("%q is not a Kubernetes version; write one such as 1.34 or v1.28.14+rke2r1", text)
	}
	return nil
}
