package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// loginSecret is a Secret in the CPI's format, which the in-tree provider shares.
type loginSecret struct {
	at   origin
	data map[string][]byte
	used bool
}

// certificate is a PEM file that came with a config.
type certificate struct {
	at             origin
	fileName, text string
	used           bool
}

func (im *importer) addCertificate(at origin, fileName, text string) {
	im.cas = append(im.cas, &certificate{at: at, fileName: path.Base(fileName), text: strings.TrimSpace(text) + "\n"})
}

// loginFromSecrets returns the first login that the CPI's Secrets have for a server, or an empty one.
func (im *importer) loginFromSecrets(server string) config.Account {
	var first config.Account

	for _, secret := range im.logins {
		account, _ := driverconf.SecretLogin(secret.data, server)
		if account.Username == "" {
			continue
		}

		secret.used = true

		if first.Username == "" {
			first = account
		}
	}

	return first
}

// bundleFor returns the CAs that stand for a path inside a driver's container: those of that name, or else all.
func (im *importer) bundleFor(caFile string) string {
	hasThatName := func(ca *certificate) bool { return ca.fileName == path.Base(caFile) }
	anyHasThatName := slices.ContainsFunc(im.cas, hasThatName)

	var texts []string

	for _, ca := range im.cas {
		// A tls.crt is some server's own certificate, such as a webhook's.
		standsIn := !anyHasThatName && ca.fileName != "tls.crt"
		if hasThatName(ca) || standsIn {
			ca.used = true
			texts = appendNew(texts, ca.text)
		}
	}

	return strings.Join(texts, "")
}

// skipUnusedCredentials names the logins and CAs that no config has asked for.
func (im *importer) skipUnusedCredentials() {
	for _, secret := range im.logins {
		if !secret.used {
			im.skipBecause(secret.at, "it has no login that a CPI config among the files asks for")
		}
	}

	for _, ca := range im.cas {
		if !ca.used {
			im.skipBecause(ca.at, "it is a certificate that no config among the files asks for")
		}
	}
}
