package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// command prepares a program with our environment, to which the caller may append.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = os.Environ()

	return cmd
}

// output runs a command, and returns what it printed. Its error has the command's own words.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr

	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(stderr.String()))
	}

	return strings.TrimSpace(string(stdout)), nil
}
