package kubeapi

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Command is how RKE2 or K3s was started on a node, with the settings of its config.yaml as flags.
type Command struct {
	// Program is "rke2" or "k3s". It is empty for a node that shows no command.
	Program string

	args []string
	env  map[string]string
}

// CommandOf reads a node's command from its annotations. A malformed annotation counts as none.
func CommandOf(node *corev1.Node) Command {
	for _, program := range []string{"rke2", "k3s"} {
		command := Command{Program: program}

		err := json.Unmarshal([]byte(node.Annotations[program+".io/node-args"]), &command.args)
		if err != nil {
			continue
		}

		_ = json.Unmarshal([]byte(node.Annotations[program+".io/node-env"]), &command.env)

		return command
	}

	return Command{}
}

// IsServer reports whether the node is a server, and not an agent.
func (c Command) IsServer() bool {
	i := slices.IndexFunc(c.args, func(arg string) bool { return arg == "server" || arg == "agent" })

	return i >= 0 && c.args[i] == "server"
}

// Value returns the value of a flag, or "". If the flag is repeated, the last one counts.
func (c Command) Value(name string) string {
	values := c.values(name)
	if len(values) == 0 {
		return ""
	}

	return values[len(values)-1]
}

// Enabled reports whether a boolean flag is on.
func (c Command) Enabled(name string) bool {
	on, _ := strconv.ParseBool(c.Value(name)) // a flag that is not set is off

	return on
}

// values returns the value of each use of a flag, or else that of the flag's environment variable.
func (c Command) values(name string) []string {
	var values []string

	for i, arg := range c.args {
		flag, value, joined := strings.Cut(arg, "=")
		if flag != "--"+name && flag != "-"+name {
			continue
		}

		if !joined {
			value = valueAmong(c.args[i+1:], name)
		}
		values = append(values, value)
	}

	fromEnv := c.env[c.variable(name)]
	if len(values) == 0 && fromEnv != "" {
		return []string{fromEnv}
	}

	return values
}

// valueAmong returns a flag's value from the arguments after it, or "true" if the flag is bare. The
// annotation splits "--name=value" into two arguments.
func valueAmong(following []string, flag string) string {
	if len(following) == 0 {
		return "true"
	}

	// The value of a flag such as kubelet-arg is itself a flag, and may have its dashes.
	passesFlags := strings.HasSuffix(flag, "-arg")
	if strings.HasPrefix(following[0], "-") && !passesFlags {
		return "true"
	}

	return following[0]
}

// variable returns the environment variable that stands for a flag. Most flags have none.
func (c Command) variable(flag string) string {
	switch flag {
	case "profile":
		return "RKE2_CIS_PROFILE"
	case "selinux", "cloud-provider-name", "cloud-provider-config", "enable-servicelb":
		return strings.ToUpper(c.Program + "_" + strings.ReplaceAll(flag, "-", "_"))
	}

	return ""
}

// NodeArg returns the value of a flag that RKE2 or K3s runs a node with: "true" for a bare flag, and
// the values joined by commas for a repeated one.
func NodeArg(node *corev1.Node, name string) string {
	return strings.Join(CommandOf(node).values(name), ",")
}

// kubeletRoot returns the root directory that the command passes to the kubelet, or "".
func (c Command) kubeletRoot() string {
	for arg := range strings.SplitSeq(strings.Join(c.values("kubelet-arg"), ","), ",") {
		dir, isRoot := strings.CutPrefix(strings.TrimLeft(arg, "-"), "root-dir=")
		if isRoot {
			return strings.TrimSuffix(dir, "/")
		}
	}

	return ""
}

// WithoutSecrets returns the annotation of a command that has only the flags which this program asks about. Other
// flags and the variables may hold a token. It returns "" for a node that shows no command.
func (c Command) WithoutSecrets() (key, value string) {
	if c.Program == "" {
		return "", ""
	}

	args := []string{"agent"}
	if c.IsServer() {
		args = []string{"server"}
	}

	kept := []string{"disable-cloud-controller", "cloud-provider-name", "enable-servicelb", "selinux", "profile"}
	for _, name := range kept {
		for _, value := range c.values(name) {
			args = append(args, "--"+name+"="+value)
		}
	}

	if root := c.kubeletRoot(); root != "" {
		args = append(args, "--kubelet-arg=root-dir="+root)
	}

	text, _ := json.Marshal(args) // strings always encode

	return c.Program + ".io/node-args", string(text)
}
