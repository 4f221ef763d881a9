package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// ui writes progress, reasons and warnings to standard error.
type ui struct {
	out     io.Writer
	palette palette
	hints   func(string) string
	// redraws is true for a terminal, on which progress is one line that is redrawn.
	redraws bool

	// mu guards out and progress.
	mu       sync.Mutex
	progress progress
}

func newUI(out io.Writer, getenv, hints func(string) string) *ui {
	return &ui{out: out, palette: paletteOf(out, getenv), hints: hints, redraws: takesEscapes(out, getenv)}
}

// print ends the progress, and writes a text that is already safe for a terminal.
func (u *ui) print(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()

	u.stopProgress()
	fmt.Fprint(u.out, u.hints(text))
}

// printable formats a message. What it quotes from vCenter, the cluster or a file cannot steer the terminal.
func printable(format string, args ...any) string {
	return redact.Printable(fmt.Sprintf(format, args...))
}

// Say prints a line.
func (u *ui) Say(format string, args ...any) { u.print(printable(format, args...) + "\n") }

// Warn prints a line that is marked as a warning.
func (u *ui) Warn(format string, args ...any) {
	u.print(u.palette.paint(yellow, "warning:") + " " + printable(format, args...) + "\n")
}

// fail prints the error that ends the program.
func (u *ui) fail(err error) {
	message := redact.Printable(strings.TrimRight(err.Error(), "\n"))

	u.print(u.palette.paint(red, "error:") + " " + message + "\n")
}

// Findings prints those that have not passed.
func (u *ui) Findings(report doctor.Report) { u.print(findingsText{palette: u.palette}.of(report)) }

// Context names the cluster that is about to be contacted.
func (u *ui) Context(name, server string) {
	u.Say("Context: %s (%s)", cmp.Or(name, "none"), server)
}

// VCenters names the vCenters that a command is about. Some commands know only the running drivers', so there may be
// none although vsphere.yaml has one.
func (u *ui) VCenters(servers []string) {
	u.Say("vCenter: %s", cmp.Or(strings.Join(servers, ", "), "none found"))
}

// Profile prints a profile with its reasons and warnings.
func (u *ui) Profile(p profiles.Profile) {
	u.print(profileText(p))
	u.warnings(p)
}

// SameProfile prints a profile in one line, and its warnings.
func (u *ui) SameProfile(p profiles.Profile) {
	u.Say("Profile: %s (unchanged; for the reasons, run: vsphere-install detect)", profileTitle(p))
	u.warnings(p)
}

func (u *ui) warnings(p profiles.Profile) {
	for _, warning := range p.Warnings {
		u.Warn("%s", warning)
	}
}
