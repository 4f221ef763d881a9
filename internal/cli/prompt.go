package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// prompter asks on the terminal.
type prompter struct {
	fd       int
	terminal *term.Terminal
	ui       *ui
}

// console joins the stream that has the answers with the one that shows the questions.
type console struct {
	io.Reader
	io.Writer
}

// prompter returns nil unless the user is there to answer.
func (a *app) prompter() *prompter {
	fd, canAnswer := terminalOf(a.Stdin)
	_, canSee := terminalOf(a.Stderr)

	if !canAnswer || !canSee {
		return nil
	}

	terminal := term.NewTerminal(console{Reader: a.Stdin, Writer: a.Stderr}, "")

	return &prompter{fd: fd, terminal: terminal, ui: a.ui}
}

var errCancelled = errors.New("cancelled; nothing was changed")

// read calls readLine in raw mode, where Ctrl-C arrives as the end of input.
func (p *prompter) read(ctx context.Context, readLine func() (string, error)) (string, error) {
	p.ui.clearProgress()

	before, err := term.MakeRaw(p.fd)
	if err != nil {
		return "", fmt.Errorf("using the terminal: %w", err)
	}

	// Nothing more can be done about a terminal that is gone.
	defer func() { _ = term.Restore(p.fd, before) }()

	p.fitToWindow()

	// A read cannot be interrupted, so it runs beside the wait for a signal.
	var line string

	done := make(chan error, 1)

	go func() {
		var err error

		line, err = readLine()
		done <- err
	}()

	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			fmt.Fprint(p.terminal, "\n")

			return "", errCancelled
		}

		return line, nil
	}
}

// fitToWindow sets where long lines wrap. Nothing else depends on the size, so a failure is ignored.
func (p *prompter) fitToWindow() {
	width, height, err := term.GetSize(p.fd)
	if err == nil && width > 0 {
		_ = p.terminal.SetSize(width, height)
	}
}

// Ask returns the answer, or the suggestion for an empty one.
func (p *prompter) Ask(ctx context.Context, question, suggestion string) (string, error) {
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}

	p.terminal.SetPrompt(printable("%s: ", question))

	answer, err := p.read(ctx, p.terminal.ReadLine)

	return cmp.Or(strings.TrimSpace(answer), suggestion), err
}

// AskSecret does not echo the answer.
func (p *prompter) AskSecret(ctx context.Context, question string) (string, error) {
	return p.read(ctx, func() (string, error) { return p.terminal.ReadPassword(question + ": ") })
}

// Confirm takes anything but a yes for a no.
func (p *prompter) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := p.Ask(ctx, question+" [y/N]", "")
	yes, _ := schema.ParseBool(answer)

	return yes, err
}

// confirm returns nil if the user agrees, or has passed --yes.
func (a *app) confirm(ctx context.Context, question string) error {
	if a.flags.yes {
		return nil
	}

	p := a.prompter()
	if p == nil {
		return problem.New("there is no terminal on which to ask %q", question).WithFix("pass --yes to agree")
	}

	yes, err := p.Confirm(ctx, question)
	if err != nil {
		return err
	}

	if !yes {
		return errCancelled
	}

	return nil
}
