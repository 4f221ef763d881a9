package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// prompter asks on the terminal.
type prompter struct {
	fd       int
	terminal *term.Terminal
	ui       *ui
}

// prompter returns nil unless the user is there to answer.
func (a *app) prompter() *prompter {
	fd, ok := terminalOf(a.Stdin)
	if _, shown := terminalOf(a.Stderr); !ok || !shown {
		return nil
	}
	return &prompter{fd, term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{a.Stdin, a.Stderr}, ""), a.ui}
}

var errCancelled = errors.New("cancelled; nothing was changed")

// read runs in raw mode, where Ctrl-C arrives as the end of input.
func (p *prompter) read(ctx context.Context, read func() (string, error)) (string, error) {
	p.ui.close()
	before, err := term.MakeRaw(p.fd)
	if err != nil {
		return "", fmt.Errorf("using the terminal: %w", err)
	}
	defer func() { _ = term.Restore(p.fd, before) }() // nothing more can be done about a terminal that is gone
	if width, height, err := term.GetSize(p.fd); err == nil && width > 0 {
		_ = p.terminal.SetSize(width, height) // it only affects wrapping
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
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

// Ask returns the answer, or the suggestion for an empty one.
func (p *prompter) Ask(ctx context.Context, question, suggestion string) (string, error) {
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	p.terminal.SetPrompt(printable("%s: ", question))
	answer, err := p.read(ctx, p.terminal.ReadLine)
	if answer = strings.TrimSpace(answer); answer == "" {
		answer = suggestion
	}
	return answer, err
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
		return fmt.Errorf("there is no terminal on which to ask %q; pass --yes to agree", question)
	}
	yes, err := p.Confirm(ctx, question)
	if err == nil && !yes {
		err = errCancelled
	}
	return err
}
