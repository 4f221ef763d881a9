package driverconf

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/gcfg.v1"
	"gopkg.in/warnings.v0"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// iniFile holds the sections that we know of either driver's INI file.
type iniFile struct {
	Global struct {
		Login
		ClusterID string `gcfg:"cluster-id"`
	}
	VirtualCenter map[string]*struct {
		Login
		MigrationDatastoreURL string `gcfg:"migration-datastore-url"`
	}
	Labels struct {
		Region, Zone string
		Categories   string `gcfg:"topology-categories"`
	}
	TopologyCategory map[string]*struct{ Label string }
	NetPermissions   map[string]*struct{ IPs, Permissions, RootSquash string }
	Snapshot         struct {
		Global string `gcfg:"global-max-snapshots-per-block-volume"`
		VSAN   string `gcfg:"granular-max-snapshots-per-block-volume-vsan"`
		VVol   string `gcfg:"granular-max-snapshots-per-block-volume-vvol"`
	}
	Nodes nodesSection
}

// These patterns match the text of a file.
var (
	iniSection   = regexp.MustCompile(`(?im)^\s*\[(global|virtualcenter)\b`)
	passwordLine = regexp.MustCompile(`(?im)^\s*password\s*=.*$`)
	cutPassword  = regexp.MustCompile(`(?im)^\s*password\s*=\s*[^"\s#;]+[#;]`)
	// lineStart matches what starts a line, and the quoted text in which nothing does.
	lineStart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\s\[[A-Za-z]|\s[A-Za-z][A-Za-z-]*\s*=`)
)

// These patterns match gcfg's errors, which have no exported types.
var (
	unknownName = regexp.MustCompile(`section "([^"]*)"(?:.*variable "([^"]*)")?`)
	quotedText  = regexp.MustCompile(`U\+[0-9A-F]+.*|"[^"]*"`)
)

// IsINI reports whether text is one of the drivers' INI files.
func IsINI(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)

		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
		if line != "" && !isComment {
			return strings.HasPrefix(line, "[") && iniSection.MatchString(text)
		}
	}

	return false
}

// parseINI reads what the INI files of both drivers have in common. It also returns the file, for the rest.
func parseINI(text string) (*Conf, iniFile) {
	c := &Conf{}

	file, err := readINI[iniFile](text)

	fatal := gcfg.FatalOnly(err)
	if fatal != nil {
		// The quotations are removed, since the parser may quote a piece of the password.
		c.Fault = errors.New(strings.TrimSpace(quotedText.ReplaceAllString(fatal.Error(), "")))

		for _, repair := range repairsOf(text) {
			repaired, repairErr := readINI[iniFile](repair.text)
			if gcfg.FatalOnly(repairErr) == nil {
				file, err = repaired, repairErr
				c.Folded = repair.onlyUnfolds

				break
			}
		}
	}

	logins := map[string]Login{}
	for name, section := range file.VirtualCenter {
		logins[name] = section.Login
	}
	c.addVCenters(file.Global.Login, logins)

	c.Config.Topology = config.Topology{Region: file.Labels.Region, Zone: file.Labels.Zone}
	c.Config.CPI.Nodes = file.Nodes.addresses()
	c.Unsupported = unknownSettings(err)
	c.Misread = misreadValues(text, c.Config.VCenters)

	return c, file
}

// readINI parses as the drivers do. Its error may hold only warnings, which are about unknown settings.
func readINI[File any](text string) (file File, err error) {
	// gcfg panics on a few malformed escapes.
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("malformed value: %v", cause)
		}
	}()

	err = gcfg.ReadStringInto(&file, text)

	return file, err
}

// repair is a file's text with one or two common mistakes undone.
type repair struct {
	text        string
	onlyUnfolds bool
}

// repairsOf lists the texts to try in place of one that the driver cannot read, the least changed first.
func repairsOf(text string) []repair {
	unfolded := unfold(text)
	withoutPasswords := passwordLine.ReplaceAllString(text, "")

	return []repair{
		{text: unfolded, onlyUnfolds: true},
		{text: escapeBackslashes(unfolded)},
		{text: withoutPasswords},
		{text: escapeBackslashes(withoutPasswords)},
	}
}

// unfold puts each section and each setting on a line of its own.
func unfold(text string) string {
	return lineStart.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, `"`) {
			return match
		}

		return "\n" + match
	})
}

func escapeBackslashes(text string) string { return strings.ReplaceAll(text, `\`, `\\`) }

// unknownSettings lists the sections and settings that gcfg has warned about.
func unknownSettings(err error) []string {
	var settings []string

	for _, warning := range warnings.WarningsOnly(err) {
		match := unknownName.FindStringSubmatch(warning.Error())
		if match == nil {
			continue
		}

		section, variable := match[1], match[2]

		setting := "[" + section + "]"
		if variable != "" {
			setting += " " + variable
		}

		settings = append(settings, setting)
	}

	slices.Sort(settings)

	return slices.Compact(settings)
}

// misreadValues lists the logins that the driver reads without an error, but not as they were meant.
func misreadValues(text string, vcenters []config.VCenter) []string {
	var found []string

	if cutPassword.MatchString(text) {
		found = append(found, "the password is not in quotes, so it ends at its first # or ;")
	}

	for _, vc := range vcenters {
		if strings.ContainsAny(vc.Username+vc.Password, "\t\n") {
			found = append(found,
				"the login of "+vc.Server+` has a tab or a line break, as an unescaped \t or \n gives`)
		}
	}

	return found
}
