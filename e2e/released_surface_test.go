package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestReleasedSurfaceRemains(t *testing.T) {
	t.Parallel()

	today := surveySurface(t, (*env).runExactly)

	for _, r := range recordings(t) {
		t.Run(string(r), func(t *testing.T) {
			kinds := map[string]bool{}
			for line := range strings.Lines(r.read(&env{TB: t}, "surface.txt")) {
				line = strings.TrimSpace(line)
				kind, _, _ := strings.Cut(line, " ")
				kinds[kind] = true

				if !today[line] {
					t.Errorf("this was released, and is gone: %s", line)
				}
			}

			for _, kind := range []string{"command", "flag", "choice", "check", "json", "key", "go"} {
				if !kinds[kind] {
					t.Errorf("surface.txt has no line of the kind %q", kind)
				}
			}
		})
	}
}

// surface is a set of lines, one for each name on which a user may rely.
type surface map[string]bool

// add puts in a line made of words, some of which may be empty.
func (s surface) add(words ...string) {
	s[strings.Join(strings.Fields(strings.Join(words, " ")), " ")] = true
}

// surveyor reads the surface from outside, so that it does not depend on how the internal packages are laid out.
type surveyor struct {
	surface
	e       *env
	program func(e *env, args ...string) result
}

// surveySurface lists the surface of a program, and of this tree's schemas and public packages.
func surveySurface(t *testing.T, program func(e *env, args ...string) result) surface {
	t.Helper()

	// The profile for vSphere 6.7U3 has warnings, which the JSON of other vSphere versions leaves out.
	s := surveyor{surface: surface{}, e: newRecordingLab(t, "6.7U3"), program: program}

	s.addCommandsAndFlags()
	s.addChecksAndChoices()
	s.addJSONOfLookUps()
	s.addJSONOfAnInstall()
	s.addKeys()
	s.addPublicPackages()

	return s.surface
}

func (s surveyor) run(line string) result {
	return s.program(s.e, strings.Fields(line)...)
}

// completions returns the words that a shell would offer after a command line.
func (s surveyor) completions(line string) []string {
	args := slices.Concat([]string{"__completeNoDesc"}, strings.Fields(line), []string{""})
	offered := strings.Fields(s.program(s.e, args...).exits(0).stdout)

	// The last word is a directive for the shell.
	return offered[:len(offered)-1]
}

// commandTree returns a command and all that are below it. The root is "", and fixed arguments count as commands.
func (s surveyor) commandTree(command string) []string {
	tree := []string{command}
	if command == "help" {
		return tree
	}

	for _, word := range s.completions(command) {
		tree = append(tree, s.commandTree(strings.TrimSpace(command+" "+word))...)
	}

	return tree
}

var (
	aliasesInHelp = regexp.MustCompile(`(?m)^Aliases:\n +(.+)$`)
	// One space after a flag's name leads to the name of its value, and several to its description.
	flagInHelp = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

// commandFlag is a flag as the help shows it.
type commandFlag struct {
	name, shorthand string
	takesValue      bool
}

func (s surveyor) addCommandsAndFlags() {
	shown := map[string][]commandFlag{}
	all := map[commandFlag]bool{}

	for _, command := range s.commandTree("") {
		help := s.run(command + " --help").exits(0).stdout

		var flags []commandFlag
		for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
			flag := commandFlag{name: match[2], shorthand: match[1], takesValue: match[3] != ""}
			flags = append(flags, flag)
			all[flag] = true
		}

		for _, name := range withAliases(command, help) {
			shown[name] = flags
		}
	}

	for command, flags := range shown {
		s.add("command vsphere-install", command)

		// Some commands hide flags that others show, so those are tried.
		for flag := range all {
			if slices.Contains(flags, flag) || s.accepts(command, flag) {
				s.addFlag(command, flag)
			}
		}
	}
}

func withAliases(command, help string) []string {
	names := []string{command}

	match := aliasesInHelp.FindStringSubmatch(help)
	if match == nil {
		return names
	}

	parent := command[:strings.LastIndex(command, " ")+1]
	for alias := range strings.SplitSeq(match[1], ", ") {
		names = append(names, parent+alias)
	}

	return names
}

// accepts relies on --help, with which a command parses its flags and then does not run.
func (s surveyor) accepts(command string, flag commandFlag) bool {
	// Zero is valid as a switch, a number, a duration and text.
	line := command + " " + flag.name + "=0"
	if flag.shorthand != "" {
		line += " " + flag.shorthand + "=0"
	}

	return s.run(line+" --help").code == 0
}

func (s surface) addFlag(command string, flag commandFlag) {
	value := ""
	if flag.takesValue {
		value = "VALUE"
	}

	s.add("flag vsphere-install", command, flag.name, value)

	if flag.shorthand != "" {
		s.add("flag vsphere-install", command, flag.name, value, "as", flag.shorthand)
	}
}

func (s surveyor) addChecksAndChoices() {
	for _, id := range s.completions("doctor --skip-checks") {
		s.add("check", id)
	}

	for _, flag := range []string{"render --secrets", "render --distribution", "doctor --output"} {
		for _, value := range s.completions(flag) {
			s.add("choice", flag, value)
		}
	}
}

// everyFact sets each field of a facts file, since the JSON leaves out those that are empty.
const everyFact = `formatVersion: 1
vsphereVersion: 6.7U3
vcenters: [{server: 127.0.0.1, release: 6.7U3, apiVersion: 6.7.3, build: "16046713"}]
kubeVersion: v1.34.3
distribution: kubeadm
cluster:
  controlPlaneNodes: 1
  kubeletDir: /data/kubelet
  seLinux: true
  cisProfile: true
  snapshotAPI: true
  defaultClasses: [gold]
  driverClasses: [gold]
  foreignClasses: [gold]
cpi: {namespace: vsphere, version: 1.34.0}
csi: {namespace: vsphere, version: 3.1.2, clusterID: lab, generatedClusterID: true, topologyKeys: [zone]}
`

func (s surveyor) addJSONOfLookUps() {
	s.addJSON("version", s.run("version -o json").exits(0))
	s.addJSON("profiles", s.run("profiles -o json").exits(0))

	facts := s.e.write("every-fact.yaml", everyFact)
	s.addJSON("detect", s.run("detect -o json --facts "+facts).exits(0))
}

// addJSONOfAnInstall takes the lab through states in which each optional field is printed.
func (s surveyor) addJSONOfAnInstall() {
	survey := func(command, flags string, code int) {
		args := s.e.args(command + " -o json " + flags)
		s.addJSON(command, s.program(s.e, args...).exits(code))
	}

	survey("images", "", 0)
	survey("render", "", 0)
	survey("install", "", 0)

	const change = "--set csi.builtinClass.name=other"
	survey("diff", change, 2)
	survey("install --dry-run", change, 0)
	survey("install", change, 0)
	survey("rollback --dry-run", "", 0)
	survey("rollback", "", 0)

	// After this an upgrade is due, the controller is not ready, and its crash is the symptom of a rejected login.
	s.e.vc.SetVersion("8.0U3")
	s.e.vc.SetPassword(lab.Username, "s3cond")
	crashing("vsphere-csi-controller", "Cannot complete login due to an incorrect user name or password.")(s.e)
	s.e.settle(untilCalm)

	survey("status", "", 0)
	survey("doctor", "", 2)
}

func (s surveyor) addJSON(command string, r result) {
	for key, value := range decode[map[string]any](r) {
		s.addJSONField(command, "."+key, value)
	}
}

func (s surveyor) addJSONField(command, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s.add("json", command, path, "object")

		// The keys below these are data: Kubernetes' own fields, and the names of operating systems.
		if path == ".items[]" || path == ".distributions[].kubeletDirByOS" {
			return
		}

		for key, field := range value {
			s.addJSONField(command, path+"."+key, field)
		}
	case []any:
		s.add("json", command, path, "array")

		for _, item := range value {
			s.addJSONField(command, path+"[]", item)
		}
	case string:
		s.add("json", command, path, "string")
	case float64:
		s.add("json", command, path, "number")
	case bool:
		s.add("json", command, path, "boolean")
	}
}

// keySchema is the part of a JSON Schema that says which keys there are, and what they take.
type keySchema struct {
	// Ref names one of Kubernetes' types, whose keys are not ours to keep.
	Ref        string               `json:"$ref"`
	Type       schemaTypes          `json:"type"`
	Enum       []string             `json:"enum"`
	Items      *keySchema           `json:"items"`
	Properties map[string]keySchema `json:"properties"`
}

// schemaTypes is the "type" of a JSON Schema, which is one name or a list of them.
type schemaTypes []string

func (types *schemaTypes) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}

	return json.Unmarshal(data, (*[]string)(types))
}

// addKeys adds what vsphere.yaml and both charts all take, so a key is gone as soon as one of them drops it.
func (s surveyor) addKeys() {
	cpi := s.keysOf("charts/vsphere-cpi/values.schema.json")
	csi := s.keysOf("charts/vsphere-csi/values.schema.json")

	for line := range s.keysOf("charts/vsphere.schema.json") {
		if cpi[line] && csi[line] {
			s.add(line)
		}
	}
}

func (s surveyor) keysOf(schemaFile string) surface {
	var root keySchema
	s.e.must(json.Unmarshal(get(os.ReadFile(repoPath(schemaFile)))(s.e), &root))

	keys := surface{}
	for key, schema := range root.Properties {
		keys.addKey(key, schema)
	}

	return keys
}

// addKey gives each type and each choice a line of its own, so that a key may gain more of them.
func (s surface) addKey(path string, schema keySchema) {
	if schema.Ref != "" {
		s.add("key", path, "object")
	}

	for _, typeName := range schema.Type {
		s.add("key", path, typeName)
	}

	for _, choice := range schema.Enum {
		if choice != "" {
			s.add("key", path, "=", choice)
		}
	}

	if schema.Items != nil {
		s.addKey(path+"[]", *schema.Items)
	}

	for key, property := range schema.Properties {
		s.addKey(path+"."+key, property)
	}
}
