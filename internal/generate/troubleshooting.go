package main

import (
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

const troubleshootingIntro = `# Troubleshooting

Run ~vsphere-install doctor~ first, or search this page for your error message. ~doctor~ works before an
install, after ours, and on anyone else's: with no ~vsphere.yaml~ it reads the live drivers' config and logs in
as their user, once. It prints causes first, with their symptoms under them, and exits with 2 if a check fails.
What it could not see is ~unknown~, with the reason. With ~-o json~, each finding has ~id~, ~status~,
~subject~, ~message~, ~remedy~ and, if it has any, ~symptoms~.

~install~ runs the checks marked below before it writes. ~--skip-checks ID,…~ leaves some out, [with a limit for
~provider-id~](safety.md#node-deletion). A check that stops an install when it fails also
[stops it when it cannot run](safety.md#when-a-check-cannot-run).

~doctor --fix~ does one thing, after asking: it taints a node that joined before the CPI. It does so only if it has
seen that the live CPI can initialize that node, and so will remove the taint again.

## vCenter roles

The CPI needs only the built-in role ReadOnly, on the nodes' VMs and all above them. The CSI driver needs
ReadOnly on the hosts, clusters and datacenters above the VMs, and these roles:

| Role | Privileges | Grant it on |
|---|---|---|
`

const permissionRules = `
~govc permissions.set~ does not add to what an account has. The commands that ~doctor~ prints allow for these rules,
and so should yours:

| In vCenter | So |
|---|---|
| A new permission replaces the user's old one on that object | Include the old role, and keep ~-propagate~ |
| It hides what the user inherits there, or has through a group | Include those privileges too |
| A standalone host refuses permissions | Set them on its ComputeResource |
| A CPI that can log in but sees no VM deletes the nodes that are NotReady | Never let ReadOnly stop short of the VMs |
`

func troubleshooting(_ string, files map[string][]byte) error {
	var b strings.Builder
	b.WriteString(generatedPage + strings.ReplaceAll(troubleshootingIntro, "~", "`"))
	for _, role := range doctor.Roles() {
		fmt.Fprintf(&b, "| %s | `%s` | %s |\n", role.Name, strings.Join(role.Privileges, "`, `"), role.On)
	}
	b.WriteString("\n```sh\n")
	for _, role := range doctor.Roles() {
		fmt.Fprintf(&b, "govc role.create %s %s\n", role.Name, strings.Join(role.Privileges, " "))
	}
	b.WriteString("```\n" + strings.ReplaceAll(permissionRules, "~", "`") + "\n## Checks\n")
	for _, check := range doctor.Checks() {
		stage := map[doctor.Stage]string{doctor.Advises: " `install` warns of a failure.", doctor.Blocks: " A failure stops `install`."}[check.Stage]
		fmt.Fprintf(&b, "\n### %s\n\nPasses if %s.%s\n\n", check.ID, check.Title, stage)
		if len(check.Errors) > 0 {
			fmt.Fprintf(&b, "- **You see:** `%s`\n", strings.Join(check.Errors, "`, `"))
		}
		fix := strings.ReplaceAll(check.Fix, "upgrading.md", "[Migrating](upgrading.md#migrating-from-another-installer)")
		if at := strings.Index(fix, "vsphere-install "); at >= 0 {
			fix = fix[:at] + "`" + fix[at:] + "`"
		}
		fmt.Fprintf(&b, "- **Cause:** %s\n- **Fix:** %s\n", check.Cause, fix)
	}
	files["docs/troubleshooting.md"] = []byte(b.String())
	return nil
}
