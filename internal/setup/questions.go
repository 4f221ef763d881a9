package setup

import (
	"context"
	"slices"
	"strconv"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// need returns a given answer, or asks until there is one. Without a terminal, it fails with the fix howToGive.
func (s *Setup) need(ctx context.Context, given, question, howToGive string) (string, error) {
	if given != "" {
		return given, nil
	}

	if s.Prompter == nil {
		return "", cannotAsk(question).WithFix("%s", howToGive)
	}

	for {
		answer, err := s.Prompter.Ask(ctx, question, "")
		if err != nil || answer != "" {
			return answer, err
		}
	}
}

func cannotAsk(question string) *problem.Problem {
	return problem.New("there is no terminal on which to ask for the %s", question)
}

// noneNumber is that of the first line of each menu.
const noneNumber = "0"

// showMenu numbers some lines, after one that says what choosing none of them means.
func (s *Setup) showMenu(title, none string, lines []string) {
	s.UI.Say("%s:\n  %s  none: %s", title, noneNumber, none)

	for i, line := range lines {
		s.UI.Say("  %d  %s", i+1, line)
	}
}

// pick asks until the answer is a number or a name from the menu. It returns "" for none.
func (s *Setup) pick(ctx context.Context, question string, names []string) (string, error) {
	for {
		answer, err := s.Prompter.Ask(ctx, question, noneNumber)
		if err != nil || answer == noneNumber {
			return "", err
		}

		number, err := strconv.Atoi(answer)
		if err == nil && number >= 1 && number <= len(names) {
			return names[number-1], nil
		}

		if slices.Contains(names, answer) {
			return answer, nil
		}
	}
}
