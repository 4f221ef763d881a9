// Package script has what the scripts that we print have in common.
package script

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// GovcIsAt defines the shell function govc_is_at, which keeps a command from reaching the wrong vCenter.
//
//go:embed govc_is_at.sh
var GovcIsAt string

// Comment makes text a comment of the shell, PowerShell or HCL. No line break in it can end the comment.
func Comment(text string) string {
	lines := strings.Split(redact.Printable(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("# "+line, " ")
	}

	return strings.Join(lines, "\n")
}

var wildcard = regexp.MustCompile(`[\\*?[]`)

// GovcPattern returns the pattern that matches only one inventory path. govc takes every path for a pattern.
func GovcPattern(path string) string { return wildcard.ReplaceAllString(path, `\$0`) }
