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
	userKey, passwordKey := server+".username", server+".password"

	// The keys may also come in numbered sets, such as server_0, username_0 and password_0.
	for key, value := range data {
		number, namesServer := strings.CutPrefix(key, "server_")
		if namesServer && string(value) == server {
			userKey, passwordKey = "username_"+number, "password_"+number
		}
	}

	account.Username = strings.TrimSuffix(string(data[userKey]), "\n")
	account.Password = strings.TrimSuffix(string(data[passwordKey]), "\n")

	return account, account.Username != "" && account.Password != ""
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
