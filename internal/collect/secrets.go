package collect

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// This file tells the filter of every secret that passes by, so that no quoted log line or event can show it.

// HidePasswords keeps the passwords of some settings out of what is quoted from the cluster.
func HidePasswords(filter *redact.Filter, cfg *config.Config) {
	for _, vc := range cfg.VCenters {
		for _, name := range driver.All() {
			account, _ := vc.AccountOf(name)
			filter.Add(account.Password)
		}
	}
}

// secretName matches the keys, variables and flags whose value is a secret.
var secretName = regexp.MustCompile(`(?i)passw|token|(secret|access|api)[-_]?key`)

// hideSecretData covers the logins in the CPI's Secret that its config does not use, such as another vCenter's.
func hideSecretData(filter *redact.Filter, data map[string][]byte) {
	for key, value := range data {
		if secretName.MatchString(key) {
			filter.AddToken(strings.TrimSpace(string(value)))
		}
	}
}

// hideSecretsOf covers what a pod spec has in plain text.
func hideSecretsOf(filter *redact.Filter, w *driver.Workload) {
	for _, container := range w.Pod.Spec.Containers {
		for _, variable := range container.Env {
			if secretName.MatchString(variable.Name) {
				filter.AddToken(variable.Value)
			}
		}

		for _, arg := range container.Args {
			flag, value, _ := strings.Cut(arg, "=")
			if secretName.MatchString(flag) {
				filter.AddToken(value)
			}
		}

		filter.AddToken(proxyPassword(kubeapi.ProxyEnvOf(container).HTTPS.Value))
	}
}

// proxyPassword returns the password in a proxy's address, which may lack its scheme, or "".
func proxyPassword(proxy string) string {
	if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}

	parsed, err := url.Parse(proxy)
	if err != nil {
		return ""
	}

	password, _ := parsed.User.Password()

	return password
}
