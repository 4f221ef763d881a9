package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// ui writes progress, reasons and warnings to standard error.
type ui struct {
	out      io.Writer
	terminal bool
	colour   bool
	hints    func(string) string

	mu sync.Mutex
	// working is what is being waited for, since when, and whether the terminal shows it.
	working string
	since   time.Time
	shown   bool
	ticker  *time.Timer
}

func terminalOf(stream any) (fd int, ok bool) {
	if f, isFile := stream.(*os.File); isFile {
		return int(f.Fd()), term.IsTerminal(int(f.Fd()))
	}
	return 0, false
}

func colourful(stream io.Writer, getenv func(string) string) bool {
	_, terminal := terminalOf(stream)
	return terminal && getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"
}

func newUI(out io.Writer, getenv func(string) string, hints func(string) string) *ui {
	_, terminal := terminalOf(out)
	return &ui{out: out, terminal: terminal && getenv("TERM") != "dumb", colour: colourful(out, getenv), hints: hints}
}

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	faint  = "2"
)

func paint(on bool, colour, text string) string {
	if !on {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func (u *ui) print(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.stopWorking()
	fmt.Fprint(u.out, u.hints(text))
}

// printable formats a message. What it quotes from vCenter, the cluster or a file cannot steer the terminal.
func printable(format string, args ...any) string {
	return redact.Printable(fmt.Sprintf(format, args...))
}

func (u *ui) Say(format string, args ...any) { u.print(printable(format, args...) + "\n") }

func (u *ui) Warn(format string, args ...any) {
	u.print(paint(u.colour, yellow, "warning:") + " " + printable(format, args...) + "\n")
}

func (u *ui) fail(message string) {
	u.print(paint(u.colour, red, "error:") + " " + redact.Printable(strings.TrimRight(message, "\n")) + "\n")
}

func (u *ui) Findings(report doctor.Report) { u.print(findingsText{colour: u.colour}.of(report)) }

// Context names the cluster that is about to be contacted.
func (u *ui) Context(name, server string) {
	u.Say("Context: %s (%s)", cmp.Or(name, "none"), server)
}

// VCenters names the vCenters that a command is about.
func (u *ui) VCenters(servers []string) {
	u.Say("vCenter: %s", cmp.Or(strings.Join(servers, ", "), "none is configured"))
}

func (u *ui) Profile(p profiles.Profile) {
	u.print(profileText(p))
	u.warnings(p)
}

func (u *ui) warnings(p profiles.Profile) {
	for _, warning := range p.Warnings {
		u.Warn("%s", warning)
	}
}

// close takes the progress line off the terminal, before data is printed or the program ends.
func (u *ui) close() { u.print("") }

// Working shows nothing for quick work. After that, a terminal gets one line that is redrawn, and a log
// gets a line now and then.
func (u *ui) Working(format string, args ...any) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.working = printable(format, args...); u.ticker == nil {
		u.since = time.Now()
		u.schedule(map[bool]time.Duration{true: 500 * time.Millisecond, false: time.Second}[u.terminal])
	}
}

func (u *ui) schedule(after time.Duration) {
	var timer *time.Timer
	timer = time.AfterFunc(after, func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.ticker == timer {
			u.draw()
		}
	})
	u.ticker = timer
}

func (u *ui) draw() {
	if !u.terminal {
		fmt.Fprintf(u.out, "%s …\n", u.working)
		u.schedule(10 * time.Second)
		return
	}
	line := []rune(fmt.Sprintf("%3ds %s …", int(time.Since(u.since).Seconds()), u.working))
	fd, _ := terminalOf(u.out)
	if width, _, err := term.GetSize(fd); err == nil && width > 1 && len(line) >= width {
		line = line[:width-1]
	}
	fmt.Fprintf(u.out, "\r\x1b[K%s", string(line))
	u.shown = true
	u.schedule(250 * time.Millisecond)
}

func (u *ui) stopWorking() {
	if u.ticker != nil {
		u.ticker.Stop()
	}
	if u.shown {
		fmt.Fprint(u.out, "\r\x1b[K")
	}
	u.ticker, u.shown = nil, false
}
