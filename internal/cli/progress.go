package cli

import (
	"fmt"
	"time"

	"golang.org/x/term"
)

// These say when progress is first shown, and how often after that.
const (
	terminalDelay    = 500 * time.Millisecond
	terminalInterval = 250 * time.Millisecond
	logDelay         = time.Second
	logInterval      = 10 * time.Second
)

// eraseLine empties the terminal's current line, and moves the cursor to its start.
const eraseLine = "\r\x1b[K"

// progress is the work that the user is waiting for.
type progress struct {
	text  string
	since time.Time
	// onScreen is true while the terminal shows the text.
	onScreen bool
	// timer shows the text next. It is nil while there is no work.
	timer *time.Timer
}

// Working shows nothing for quick work. After that, a terminal gets one line that is redrawn, and a log
// gets a line now and then.
func (u *ui) Working(format string, args ...any) {
	u.mu.Lock()
	defer u.mu.Unlock()

	u.progress.text = printable(format, args...)
	if u.progress.timer != nil {
		return
	}

	u.progress.since = time.Now()

	if u.redraws {
		u.showProgressAfter(terminalDelay)
	} else {
		u.showProgressAfter(logDelay)
	}
}

// clearProgress takes the progress line off the terminal, before data is printed or the program ends.
func (u *ui) clearProgress() {
	u.mu.Lock()
	defer u.mu.Unlock()

	u.stopProgress()
}

// showProgressAfter sets the timer. The caller holds the lock, as for the methods below.
func (u *ui) showProgressAfter(delay time.Duration) {
	var timer *time.Timer

	timer = time.AfterFunc(delay, func() {
		u.mu.Lock()
		defer u.mu.Unlock()

		// The work may have ended while this waited for the lock.
		if u.progress.timer == timer {
			u.showProgress()
		}
	})

	u.progress.timer = timer
}

func (u *ui) showProgress() {
	if !u.redraws {
		fmt.Fprintf(u.out, "%s …\n", u.progress.text)
		u.showProgressAfter(logInterval)

		return
	}

	seconds := int(time.Since(u.progress.since).Seconds())
	line := fmt.Sprintf("%3ds %s …", seconds, u.progress.text)

	fmt.Fprint(u.out, eraseLine+u.cutToWidth(line))
	u.progress.onScreen = true
	u.showProgressAfter(terminalInterval)
}

// cutToWidth shortens a line that would wrap, since only its last row could be erased.
func (u *ui) cutToWidth(line string) string {
	fd, _ := terminalOf(u.out)
	runes := []rune(line)

	width, _, err := term.GetSize(fd)
	if err != nil || width <= 1 || len(runes) < width {
		return line
	}

	return string(runes[:width-1])
}

func (u *ui) stopProgress() {
	if u.progress.timer != nil {
		u.progress.timer.Stop()
	}

	if u.progress.onScreen {
		fmt.Fprint(u.out, eraseLine)
	}

	u.progress = progress{}
}
