# vSphere versions, oldest first. A row holds until the next one.
#
# newestCSI    the newest driver that starts on this version; empty means no limit
# testedFrom,
# testedUpTo   the Kubernetes minors that upstream supports on this version
# upgradeVia   the version that a vCenter of an earlier major must be upgraded to first
versions:
  - since: 6.7U3
    newestCSI: 3.1.2
    testedUpTo: "1.28"
  - since: "7.0"
  - since: 7.0U2
  - since: 7.0U3
  - since: "8.0"
  - since: "9.0"
    testedFrom: "1.26"
    upgradeVia: 8.0U3

# The releases before the newest major.
earlierReleases: [6.7U3, "7.0", 7.0U1, 7.0U2, 7.0U3, "8.0", 8.0U1, 8.0U2, 8.0U3]

# Later major versions get the last row, with a warning.
newestMajor: 9

# The first version that has each feature.
features:
  resize: "7.0"
  onlineResize: 7.0U2
  fileVolumes: "7.0"
  snapshots: 7.0U3
