package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shownCommand is a command in a console block of the manual, with the lines that the page shows under it.
type shownCommand struct {
	line   string
	output []string
}

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")

// transcriptOf returns the commands in the console blocks of a page of the repository.
func transcriptOf(t *testing.T, page string) []shownCommand {
	t.Helper()

	text, err := os.ReadFile(repoPath(page))
	if err != nil {
		t.Fatal(err)
	}

	var commands []shownCommand
	for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
		for _, turn := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			lines := strings.Split(turn, "\n")
			commands = append(commands, shownCommand{line: lines[0], output: lines[1:]})
		}
	}

	if len(commands) == 0 {
		t.Fatalf("%s shows no command", page)
	}

	return commands
}

// missingFrom returns the first shown line that is not among the printed ones, in that order, or "".
func (c shownCommand) missingFrom(printed string) string {
	var rest []string
	for line := range strings.Lines(printed) {
		rest = append(rest, masked(line))
	}

	for _, line := range c.output {
		if line == "" || line == "…" {
			continue
		}

		found := slices.Index(rest, masked(line))
		if found < 0 {
			return line
		}

		rest = rest[found+1:]
	}

	return ""
}

var (
	terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

	// varying matches what differs from run to run.
	varying = regexp.MustCompile(strings.Join([]string{
		`(127\.0\.0\.1:|port: )\d+`,            // a port
		`\b(\d+m)?\d+(\.\d+)?s\b`,              // a duration
		`\b(vsphere-verify|lab)-[a-z0-9]{8}\b`, // a random name
		`([0-9A-F]{2}:){19}[0-9A-F]{2}`,        // a thumbprint
	}, "|"))
)

// masked returns a line without what varies. That includes the width of a column.
func masked(line string) string {
	line = terminalCode.ReplaceAllString(line, "")
	line = varying.ReplaceAllString(line, "*")

	return strings.Join(strings.Fields(line), " ")
}

func TestATranscriptNoticesChangedOutput(t *testing.T) {
	shown := shownCommand{output: []string{"PASS   0.2s  at 127.0.0.1:1", "…", "3 passed"}}

	for printed, missing := range map[string]string{
		"PASS  12.0s  at 127.0.0.1:999\nmore\n3 passed\n": "",
		"FAIL   0.2s  at 127.0.0.1:1\n3 passed\n":         shown.output[0],
		"PASS   0.2s  at 127.0.0.1:1\n13 passed\n":        "3 passed",
		"3 passed\nPASS   0.2s  at 127.0.0.1:1\n":         "3 passed",
	} {
		if got := shown.missingFrom(printed); got != missing {
			t.Errorf("in %q it misses %q, want %q", printed, got, missing)
		}
	}
}
