// Package importer makes a vsphere.yaml from other installers' values and from the drivers' own config
// files. It tells formats apart by their content.
package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// Result is an imported configuration, and all that the user must know about it.
type Result struct {
	Config *config.Config
	// Read says what each source was taken for.
	Read []string
	// Faults are mistakes in the sources, and Conflicts where they disagree.
	Faults, Conflicts []string
	// Dropped lists the settings that were not carried over.
	Dropped []string
	// Variables are those that must hold the passwords.
	Variables []string
}

// Notes returns all but the configuration, as text.
func (r *Result) Notes() string {
	return section("Read", r.Read) +
		section("Faults", r.Faults) +
		section("Disagreements", r.Conflicts) +
		section("Not carried over", r.Dropped) +
		section("Export the passwords as", r.Variables)
}

// section is empty if it has no lines.
func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}

	return fmt.Sprintf("%s:\n  %s\n", title, strings.Join(lines, "\n  "))
}

// source is one driver's settings from one place.
type source struct {
	name   string
	driver driver.Name
	cfg    *config.Config
	// lost is true if the driver runs, but its config is gone.
	lost bool
}

// importer collects the sources, and then merges them into its Result.
type importer struct {
	Result

	sources []source
	// logins are the data of the CPI's Secrets.
	logins []map[string][]byte
	// generatedID is the content of the CSI driver's ConfigMap.
	generatedID string
	// rancherID is what Rancher has put into the values of a CPI. It gives the CSI driver the same.
	rancherID string
	// cas are the PEM files that came with a config.
	cas []string
}

// add keeps a driver's settings for the merge. format says what the source was taken for.
func (im *importer) add(name string, d driver.Name, format string, cfg *config.Config) {
	im.Read = append(im.Read, fmt.Sprintf("%s: %s %s", name, d.Title(), format))
	im.sources = append(im.sources, source{name: name, driver: d, cfg: cfg})
}

// addConf is add for a driver's own config file.
func (im *importer) addConf(name string, d driver.Name, format string, conf *driverconf.Conf) {
	im.noteConf(name, conf)
	im.add(name, d, format, &conf.Config)
}

// noteConf notes what is wrong with a driver's config file, and what vsphere.yaml cannot say of it.
func (im *importer) noteConf(name string, conf *driverconf.Conf) {
	switch {
	case conf.Folded:
		im.fault(name, `the config is folded into one line, as "configTemplate: >" does, so the driver cannot read it`)
	case conf.Fault != nil:
		im.fault(name, "the driver cannot read it (%v); check what was made of it", conf.Fault)
	}

	for _, misread := range conf.Misread {
		im.fault(name, "%s", misread)
	}

	for _, key := range conf.Ignored {
		im.fault(name, "the CPI ignores %s, because its YAML keys are in camel case", key)
	}

	for _, setting := range conf.Unsupported {
		im.drop(name, setting)
	}
}

// fault notes a mistake in the source of that name.
func (im *importer) fault(name, format string, args ...any) {
	im.Faults = appendNew(im.Faults, name+": "+fmt.Sprintf(format, args...))
}

// conflict notes that two sources disagree.
func (im *importer) conflict(format string, args ...any) {
	im.Conflicts = appendNew(im.Conflicts, fmt.Sprintf(format, args...))
}

// drop notes a setting that is not carried over from the source of that name.
func (im *importer) drop(name, setting string) {
	im.Dropped = appendNew(im.Dropped, name+": "+setting)
}

// appendNew appends an item unless the list has it already.
func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}

	return append(list, item)
}
