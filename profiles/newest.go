package profiles

// NewestCSIOn returns the newest CSI driver that starts on a vSphere version. It is "" if every driver does, and for a
// version that is not supported at all.
func NewestCSIOn(vsphere VSphereVersion) string {
	row, _ := vsphereRowFor(vsphere)

	return row.NewestCSI
}
