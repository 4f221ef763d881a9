package driverconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

// SecretRef names a Secret.
type SecretRef struct{ Namespace, Name string }

// SecretLogin returns the login that the CPI finds for a server in the data of its Secret.
func SecretLogin(data map[string][]byte, server string) (account config.Account, found bool) {
	userKey, passwordKey := LoginKeys(data, server)

	account.Username = strings.TrimSuffix(string(data[userKey]), "\n")
	account.Password = strings.TrimSuffix(string(data[passwordKey]), "\n")

	return account, account.Username != "" && account.Password != ""
}

// LoginKeys returns the keys under which the CPI looks for a vCenter's login in its Secret.
func LoginKeys(data map[string][]byte, server string) (userKey, passwordKey string) {
	// The keys may also come in numbered sets, such as server_0, username_0 and password_0.
	for key, value := range data {
		number, namesServer := strings.CutPrefix(key, "server_")
		if namesServer && string(value) == server {
			return "username_" + number, "password_" + number
		}
	}

	return server + ".username", server + ".password"
}

// StrayKeys lists the keys that make the CPI reject its Secret.
func StrayKeys(data map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(data)), isKnownSecretKey)
}

func isKnownSecretKey(key string) bool {
	for _, prefix := range []string{"server_", "username_", "password_"} {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}

	return strings.HasSuffix(key, "username") ||
		strings.HasSuffix(key, "password") ||
		strings.Contains(key, "vc-session-manager")
}
