package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// secretName matches the variables, flags and annotations whose value is a secret, or a hash of one.
var secretName = regexp.MustCompile(`(?i)passw|pwd|token|credential|checksum|(secret|access|api)[-_]?key`)

// rememberPassword lets dropSecret find a password in other settings. A very long value is an encrypted one, and would
// make the filter's pattern too large.
func (im *importer) rememberPassword(password string) {
	const longest = 256

	if len(password) <= longest {
		im.passwords.Add(password)
	}
}

// dropSecret reports whether a value may be or hold a secret, and then notes that it is left out.
func (im *importer) dropSecret(where, name, value string) (isSecret bool) {
	hasProxyLogin := isProxyVariable(name) && redact.WithoutLogin(value) != value
	looksSecret := secretName.MatchString(name) || hasProxyLogin || im.passwords.Text(value) != value

	if value == "" || !looksSecret {
		return false
	}

	im.drop(where, name+", since it may hold a secret")

	return true
}

func (im *importer) withoutSecrets(where string, entries map[string]string) map[string]string {
	var secrets []string

	for _, name := range slices.Sorted(maps.Keys(entries)) {
		isSecret := im.dropSecret(where, name, entries[name])
		if isSecret {
			secrets = append(secrets, name)
		}
	}

	return without(entries, func(name, _ string) bool { return slices.Contains(secrets, name) })
}

// argsWithoutSecrets drops all of a container's arguments if one may hold a secret, since a flag and its value may be
// two of them.
func (im *importer) argsWithoutSecrets(where string, args []string) []string {
	line := strings.Join(args, " ")
	if secretName.MatchString(line) || im.passwords.Text(line) != line {
		im.drop(where, "all of them, since one may hold a secret")

		return nil
	}

	return args
}
