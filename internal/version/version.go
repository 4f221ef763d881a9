// Package version compares the versions of Kubernetes and of the drivers.
//
// They are semantic versions, except that the "v" and the patch number are optional, and that a suffix does not count.
package version

import (
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

var (
	// Vendors use a suffix for their build, as in v1.29.3-eks, where package semver would see a pre-release.
	vendorSuffix = regexp.MustCompile(`[-+][0-9A-Za-z.+-]*$`)
	// A number this long is a date or a build number, and would count as newer than every real version.
	longNumber = regexp.MustCompile(`\d{5}`)
)

// Core returns the three numbers of a version, without prefix or suffix: "v1.28.14+rke2r1" gives
// "1.28.14", and "1.30" gives "1.30.0". Anything that is no version gives "".
func Core(text string) string { return strings.TrimPrefix(canonical(text), "v") }

// Minor returns the first two numbers of a version, or "".
func Minor(text string) string { return strings.TrimPrefix(semver.MajorMinor(canonical(text)), "v") }

// Compare orders two versions by their Core. What is no version is older than any version.
func Compare(a, b string) int { return semver.Compare(canonical(a), canonical(b)) }

// AtLeast reports whether v is minimum or newer.
func AtLeast(v, minimum string) bool { return Compare(v, minimum) >= 0 }

// OfImage returns the Core of an image's tag, or "" if the tag is no full version.
func OfImage(image string) string {
	withoutDigest, _, _ := strings.Cut(image, "@")

	// A colon before the last slash belongs to the registry's port.
	lastPart := withoutDigest[strings.LastIndex(withoutDigest, "/")+1:]
	_, tag, _ := strings.Cut(lastPart, ":")

	return OfTag(tag)
}

// OfTag returns the Core of an image's tag, or "" if the tag is no full version.
func OfTag(tag string) string {
	core := Core(tag)

	hasAllNumbers := core == numbersOf(tag)
	if !hasAllNumbers {
		return ""
	}

	return core
}

// Kubernetes checks that text is a Kubernetes version.
func Kubernetes(text string) error {
	if Core(text) == "" {
		return problem.New("%q is not a Kubernetes version", text).WithFix("write one such as 1.34 or v1.28.14+rke2r1")
	}

	return nil
}

// canonical returns a version as package semver writes it, such as "v1.30.0", or "" for what is no version.
func canonical(text string) string {
	numbers := numbersOf(text)

	hasMinor := strings.Contains(numbers, ".")
	if !hasMinor || longNumber.MatchString(numbers) {
		return ""
	}

	return semver.Canonical("v" + numbers)
}

// numbersOf removes the "v" and the suffix.
func numbersOf(text string) string {
	return vendorSuffix.ReplaceAllString(strings.TrimPrefix(text, "v"), "")
}
