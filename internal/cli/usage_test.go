package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// refusalOf returns the error of a command line that must be refused before anything is read or contacted.
func refusalOf(t *testing.T, args ...string) string {
	t.Helper()

	stdout, stderr, code := runOffline(t, nil, args...)
	if code != exitFailed || stdout != "" {
		t.Errorf("%v exited with %d, and printed %q", args, code, stdout)
	}

	return stderr
}

// withoutCluster keeps a command that is wrongly accepted away from this machine's kubeconfig.
func withoutCluster(t *testing.T) {
	t.Helper()
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
}

func TestSlipsGetTheirFix(t *testing.T) {
	withoutCluster(t)

	for line, want := range map[string]string{
		"instal --dry-run":        `unknown command "instal"; did you mean install?`,
		"-f a.yaml instal":        `unknown command "instal"; did you mean install?`,
		"upgrade":                 `unknown command "upgrade"; did you mean install?`,
		"frobnicate --help":       `unknown command "frobnicate"; see: vsphere-install --help`,
		"help docter":             `unknown command "docter"; did you mean doctor?`,
		"--frobnicate":            `unknown flag --frobnicate; see: vsphere-install --help`,
		"completion tcsh":         `completion cannot take "tcsh"; use bash, fish, powershell or zsh`,
		"install prod.yaml":       `install takes no argument, and got "prod.yaml"; name the file with -f`,
		"uninstall both":          `uninstall cannot take "both"; use cpi or csi`,
		"uninstall cpi csi":       `uninstall takes one driver, and got 2; name none to remove both`,
		"install -f":              `--config needs a value; write --config FILE`,
		"install --dry-run=maybe": `--dry-run cannot be "maybe"; pass it without a value`,
		"install --timeout 5":     `--timeout cannot be "5"; ` + durationFix,
		"volumes --min-age 7d":    `--min-age cannot be "7d"; ` + durationFix,
		"install -dry-run":        `unknown flag -dry-run; did you mean --dry-run?`,
		"install -phunter2":       `unknown flag -p; see: vsphere-install install --help`,
		"install --values a.yaml": `unknown flag --values; did you mean --config?`,
		"status --json":           `unknown flag --json; did you mean --output json?`,
		"uninstall --json":        `unknown flag --json; see: vsphere-install uninstall --help`,
		"init --password-evn A":   `unknown flag --password-evn; did you mean --password-env?`,
		"init --password hunter2": `no flag takes a password, which would end up in the shell's history; ` +
			`use passwordEnv or passwordFile in vsphere.yaml`,
	} {
		if got := refusalOf(t, strings.Fields(line)...); got != "error: "+want+"\n" {
			t.Errorf("%s:\ngot  %swant error: %s", line, got, want)
		}
	}
}

func TestEveryCommandRefusesInTheSameWay(t *testing.T) {
	withoutCluster(t)

	// Each error is one line with a cause and a fix, and has no words of the parser.
	usual := regexp.MustCompile(`^error: [^\n]+; [^\n]+\n$`)
	parsers := regexp.MustCompile(`arg\(s\)|invalid argument|needs an argument|strconv|time:`)
	namesTheSlip := regexp.MustCompile(`frob|needs a value|and got 2`)

	for _, c := range listedCommands() {
		lines := [][]string{{c.Name(), "--frobnicate"}, {c.Name(), "frob", "nicate"}}

		c.Flags().VisitAll(func(flag *pflag.Flag) {
			kind := flag.Value.Type()
			if kind != "bool" {
				lines = append(lines, []string{c.Name(), "--" + flag.Name})
			}

			if kind == "bool" || kind == "duration" || flag.Name == "output" {
				lines = append(lines, []string{c.Name(), "--" + flag.Name + "=frobnicate"})
			}
		})

		for _, args := range lines {
			got := refusalOf(t, args...)
			if !usual.MatchString(got) || parsers.MatchString(got) || !namesTheSlip.MatchString(got) {
				t.Errorf("%v: %s", args, got)
			}
		}
	}
}
