package roles

import (
	"encoding/base64"
	"encoding/json"
	"math/rand"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"unicode"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// endOfData is the line of each format after which no name appears.
const endOfData = "# Nothing below this line needs an edit."

// oddName is made of all that is special in some format.
type oddName string

func (oddName) Generate(random *rand.Rand, _ int) reflect.Value {
	pieces := []string{
		"'", `"`, " ", "$", "$HOME", "$(exit 1)", "`", "`id`", "%", "${", "%{", "$${", "{", "}", `\`, "‘", "’", "‚",
		"“", "”", "Ñ", "😀", "\n", "\r", "\u2028", "\t", "\x1b", "#", "<#", "#>", "/*",
		"*", "?", "[", "]", ";", "-", "a",
	}

	var name strings.Builder
	for range 1 + random.Intn(8) {
		name.WriteString(pieces[random.Intn(len(pieces))])
	}

	return reflect.ValueOf(oddName(name.String()))
}

// oddNames share one start of a parser.
type oddNames [150]oddName

// planWith has each name as a path, and in every kind of comment. The first is also the account.
func planWith(names oddNames) Plan {
	account := &Account{Username: string(names[0]), prefix: variablePrefix}
	vc := &VCenter{Server: "vc", Address: "vc:443", Accounts: []*Account{account}}

	for _, name := range names {
		account.add(Grant{Role: driver.ReadOnlyRole, Type: evidence.TypeFolder, Path: "/" + string(name)})
		vc.note("%s", name)
	}

	vc.declare(Variable{Name: "K8S_DATASTORES", IsList: true, Meaning: string(names[1]), Reason: string(names[2])})

	return Plan{Context: string(names[3]), VCenters: []*VCenter{vc}}
}

// requireNamesToStayText compares a plan's account and paths with those that readBack finds in its script.
func requireNamesToStayText(t *testing.T, format Format, rounds int, readBack func(script string) []string) {
	t.Helper()

	staysText := func(names oddNames) bool {
		plan := planWith(names)
		account := plan.VCenters[0].Accounts[0]

		want := []string{account.Username}
		for _, grant := range account.Grants {
			want = append(want, grant.Path)
		}

		return slices.Equal(readBack(write(t, plan, format)), want)
	}

	seeded := rand.New(rand.NewSource(1)) //nolint:gosec // Each run must try the same names.

	err := quick.Check(staysText, &quick.Config{MaxCount: rounds, Rand: seeded})
	if err != nil {
		t.Error(err)
	}
}

func write(t *testing.T, plan Plan, format Format) string {
	t.Helper()

	text, err := plan.Write(format)
	if err != nil {
		t.Fatal(err)
	}

	return text
}

func dataOf(script string) string {
	data, _, _ := strings.Cut(script, endOfData)

	return data
}

// program returns the path of one that the lab has fetched.
func program(t *testing.T, pkg, name string) string {
	t.Helper()

	if testing.Short() {
		t.Skip("this needs a downloaded program")
	}

	found, err := lab.Program(pkg, name)
	if err != nil {
		t.Fatal(err)
	}

	return found
}

// run runs a program in a new directory that has some files. Its telemetry and its checks for updates are off.
func run(t *testing.T, files map[string]string, stdin string, words ...string) string {
	t.Helper()

	dir := t.TempDir()

	for name, text := range files {
		err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}

	var stderr strings.Builder

	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(stdin), &stderr
	command.Env = []string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "CHECKPOINT_DISABLE=1",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
	}

	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s has failed with %v:\n%s%s", words[0], err, output, &stderr)
	}

	return string(output)
}

// decodeAll reads words of base64, in which no program's output can change a name.
func decodeAll(t *testing.T, words []string) []string {
	t.Helper()

	var texts []string

	for _, word := range words {
		text, err := base64.StdEncoding.DecodeString(word)
		if err != nil {
			t.Fatalf("%q: %v", word, err)
		}

		texts = append(texts, string(text))
	}

	return texts
}

func TestNamesStayTextForTheShell(t *testing.T) {
	const printAll = `grant() { printf '\000%s' "$4"; }; grants_1 >paths; printf '%s' "$account"; cat paths`

	requireNamesToStayText(t, Govc, 20, func(script string) []string {
		run(t, nil, script, "sh", "-n")

		return strings.Split(run(t, nil, dataOf(script)+printAll, "sh"), "\x00")
	})
}

func TestNamesStayTextForPowerShell(t *testing.T) {
	const printAll = `$account = $VCenters[0].Accounts[0]
		@($account.Name) + $account.Grants.Paths |
			ForEach-Object { [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($_)) }`

	pwsh := program(t, "powershell", "pwsh")

	requireNamesToStayText(t, PowerCLI, 2, func(script string) []string {
		if strings.ContainsFunc(script, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Error("what is not ASCII depends on the code page of Windows")
		}

		files := map[string]string{"data.ps1": dataOf(script) + printAll}

		return decodeAll(t, strings.Fields(run(t, files, "", pwsh, "-NoProfile", "-File", "data.ps1")))
	})
}

// evaluate returns the JSON of an expression over the variables and the locals of a script. It needs no provider.
func evaluate[T any](t *testing.T, script, variables, expression string) (value T) {
	t.Helper()

	if strings.Contains(script, "accounts_have_at_most_read_only") {
		variables += "\naccounts_have_at_most_read_only = true"
	}

	files := map[string]string{"data.tf": dataOf(script), "terraform.tfvars": variables}
	output := run(t, files, "base64encode(jsonencode("+expression+"))", program(t, "opentofu", "tofu"), "console")

	err := json.Unmarshal([]byte(decodeAll(t, []string{strings.Trim(output, "\"\n")})[0]), &value)
	if err != nil {
		t.Fatal(err)
	}

	return value
}

func TestNamesStayTextForTerraform(t *testing.T) {
	const all = "concat([local.vcenter_1_rules[0].account], flatten(local.vcenter_1_rules[*].paths))"

	requireNamesToStayText(t, Terraform, 2, func(script string) []string {
		return evaluate[[]string](t, script, "k8s_datastores = []", all)
	})
}

func TestTerraformEscapesTheWildcardsOfAVariable(t *testing.T) {
	const (
		name     = "/DC/vm/[a]*?"
		patterns = `[for grant in local.vcenter_1_grants : grant.pattern if grant.role == "CNS-VM"]`
	)

	in := twoNodes()
	noCluster(in)

	variables := "k8s_datastores = []\nk8s_vm_folders = [" + quoteHCL(name) + "]"
	pattern := evaluate[[]string](t, write(t, in.plan(t), Terraform), variables, patterns)[0]

	matchesItself, _ := path.Match(pattern, name)
	matchesAnother, _ := path.Match(pattern, "/DC/vm/abc")

	if !matchesItself || matchesAnother {
		t.Errorf("the pattern is %s", pattern)
	}
}

// administrator gives the account all privileges on every object.
func administrator(in *input) {
	all := []string{"Alarm.Edit"}
	for _, role := range driver.VCenterRoles() {
		all = append(all, role.Privileges...)
	}

	rights := map[evidence.Ref]evidence.Access{root: {Privileges: all}}
	for ref := range inventory().Entities {
		rights[ref] = rights[root]
	}

	in.login().AllPermissions = evidence.Saw(evidence.Permissions{On: rights})
}

func TestTerraformGrantsNothingToAnAdministrator(t *testing.T) {
	in := twoNodes()
	administrator(in)

	granted := evaluate[[]string](t, write(t, in.plan(t), Terraform), "", "keys(local.vcenter_1_grants)")
	if len(granted) > 0 {
		t.Errorf("it would replace the permissions of %q", granted)
	}
}

func TestTerraformIsWellFormed(t *testing.T) {
	tofu := program(t, "opentofu", "tofu")

	for _, apply := range []change{onlyCPI, secondVCenter, administrator} {
		in := twoNodes()
		apply(in)

		script := write(t, in.plan(t), Terraform)
		if formatted := run(t, nil, script, tofu, "fmt", "-"); formatted != script {
			t.Errorf("tofu writes it as:\n%s", formatted)
		}
	}
}

// PowerCLI itself is not at hand, so testdata/vcenter.ps1 stands in for it, and says what the account has.
func TestWhatPowerCLIIsToldToDo(t *testing.T) {
	standIn, err := os.ReadFile("testdata/vcenter.ps1")
	if err != nil {
		t.Fatal(err)
	}

	in := twoNodes()
	noLogin(in)

	files := map[string]string{"roles.ps1": write(t, in.plan(t), PowerCLI), "vcenter.ps1": string(standIn)}
	got := run(t, files, "", program(t, "powershell", "pwsh"), "-NoProfile", "-File", "vcenter.ps1")

	const want = `K8S_DATASTORES is not set. The top of this script says what it holds. Nothing was changed.
There is no single Datastore at /DC/vm/new. Nothing was changed.
set DC: ReadOnly, propagate=True
add CNS-VM: VirtualMachine.Config.AddExistingDisk VirtualMachine.Config.AddRemoveDevice
set DC/vm/new: CNS-VM, propagate=True
add CNS-VM-2: Alarm.Edit VirtualMachine.Config.AddExistingDisk VirtualMachine.Config.AddRemoveDevice
set DC/vm/inherits: CNS-VM-2, propagate=True
add CNS-DATASTORE-2: Datastore.FileManagement
set DC/datastore/new: CNS-DATASTORE-2, propagate=False
add CNS-SEARCH-AND-SPBM: Cns.Searchable StorageProfile.View
set root: CNS-SEARCH-AND-SPBM, propagate=True
exit 2
`

	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
