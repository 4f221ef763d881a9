package profiles

// ParseRelease reads a vSphere version.
//
// Deprecated: Use ParseVSphereVersion.
func ParseRelease(text string) (Release, error) { return ParseVSphereVersion(text) }

// ReleaseOfAPI reads vCenter's About.ApiVersion.
//
// Deprecated: Use VSphereVersionOfAPI.
func ReleaseOfAPI(apiVersion string) (Release, error) { return VSphereVersionOfAPI(apiVersion) }

// Releases lists the vSphere versions at which a choice changes.
//
// Deprecated: Use VSphereVersions.
func Releases() []Release { return VSphereVersions() }
