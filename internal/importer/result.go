package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Result is an imported configuration, and all that the user must know about it.
type Result struct {
	Config *config.Config
	// Read says what each source was taken for, and Skipped names the files and objects that gave nothing.
	Read, Skipped []string
	// Faults are mistakes in the sources, and Conflicts where they disagree.
	Faults, Conflicts []string
	// Dropped lists the settings that were not carried over.
	Dropped []string
	// Migration says what the in-tree provider's config and StorageClasses mean for the drivers.
	Migration []string
	// Steps are what the user has to do before the file can be installed.
	Steps []string
	// Variables are those that must hold the passwords.
	Variables []string
}

// Notes returns all but the configuration, as text.
func (r *Result) Notes() string {
	return section("Read", r.Read) +
		section("Skipped", r.Skipped) +
		section("Faults", r.Faults) +
		section("Disagreements", r.Conflicts) +
		section("Not carried over", r.Dropped) +
		section("In-tree volumes", r.Migration) +
		section("Before you install", r.Steps) +
		section("Export the passwords as", r.Variables)
}

// section is empty if it has no lines.
func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}

	return fmt.Sprintf("%s:\n  %s\n", title, strings.Join(lines, "\n  "))
}

// noteRead says what the source of that name was taken for.
func (im *importer) noteRead(name, what string) { im.Read = append(im.Read, name+": "+what) }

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

// step notes something that the user has to do.
func (im *importer) step(format string, args ...any) {
	im.Steps = appendNew(im.Steps, fmt.Sprintf(format, args...))
}

// skip is a line of Result.Skipped: either a whole sentence, or the parts of one place that are unknown.
type skip struct {
	sentence string
	place    string
	parts    []string
}

// skipBecause notes why a file or an object as a whole gave nothing.
func (im *importer) skipBecause(at origin, format string, args ...any) {
	im.skips = append(im.skips, skip{sentence: at.String() + ": " + fmt.Sprintf(format, args...)})
}

// skipFor is skipBecause for an error, which may have a line number.
func (im *importer) skipFor(at origin, err error) {
	cause := problem.Of(err)
	placed := cause.At(problem.Place{Source: at.String(), Line: cause.Place.Line}, "")

	im.skips = append(im.skips, skip{sentence: placed.Error()})
}

// skipUnknown names a file or an object that is unknown. The objects of one place share a line, since a
// driver's manifest has dozens.
func (im *importer) skipUnknown(at origin) {
	if len(at.path) == 0 {
		im.skipBecause(at, "it is in no format that import knows")

		return
	}

	place, part := at.split()

	i := slices.IndexFunc(im.skips, func(s skip) bool { return s.place == place })
	if i < 0 {
		im.skips = append(im.skips, skip{place: place, parts: []string{part}})

		return
	}

	im.skips[i].parts = append(im.skips[i].parts, part)
}

// skippedLines returns the skips as text.
func (im *importer) skippedLines() []string {
	var lines []string

	for _, s := range im.skips {
		line := s.sentence
		if line == "" {
			line = s.place + ": import does not read " + strings.Join(s.parts, ", ")
		}

		lines = appendNew(lines, line)
	}

	return lines
}

// appendNew appends an item unless the list has it already.
func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}

	return append(list, item)
}
