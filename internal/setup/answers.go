package setup

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Answers are what the user has given beforehand.
type Answers struct {
	Server, Username, Password string
	// PasswordEnv is the variable that the file is to name.
	PasswordEnv        string
	Thumbprint, CAFile string
	Insecure           bool
	Datacenters        []string
	StoragePolicy      string
	ClusterID          string
	// Region and Zone are tag categories.
	Region, Zone string
	// NewCluster is the name of a cluster that does not exist yet. No cluster is read then.
	NewCluster string
}

// Complete fills in what the flags left open from the password's variable, and from govc's.
func (a *Answers) Complete(getenv func(string) string) error {
	var urlUsername, urlPassword string

	if address := getenv("GOVC_URL"); a.Server == "" && address != "" {
		parsed, err := url.Parse("https://" + strings.TrimPrefix(address, "https://"))
		if err != nil {
			// The error is not wrapped, since it may quote a password.
			return problem.New("GOVC_URL is not a URL").WithFix("correct it, or pass --server")
		}

		a.Server = parsed.Host
		urlUsername = parsed.User.Username()
		urlPassword, _ = parsed.User.Password()
	}

	a.Username = cmp.Or(a.Username, getenv("GOVC_USERNAME"), urlUsername)
	a.PasswordEnv = cmp.Or(a.PasswordEnv, defaultPasswordEnv(getenv))

	password := cmp.Or(getenv(a.PasswordEnv), getenv("GOVC_PASSWORD"), urlPassword)
	a.Password = strings.TrimRight(password, "\r\n")

	if datacenter := getenv("GOVC_DATACENTER"); len(a.Datacenters) == 0 && datacenter != "" {
		a.Datacenters = []string{datacenter}
	}

	if a.waysToTrust() == 0 {
		a.trustAsGovc(getenv)
	}

	return nil
}

// defaultPasswordEnv returns our own variable, unless only govc's is set.
func defaultPasswordEnv(getenv func(string) string) string {
	if getenv("VSPHERE_PASSWORD") == "" && getenv("GOVC_PASSWORD") != "" {
		return "GOVC_PASSWORD"
	}

	return "VSPHERE_PASSWORD"
}

// trustAsGovc takes govc's CA or, only if it has none, its setting that turns verification off.
func (a *Answers) trustAsGovc(getenv func(string) string) {
	a.CAFile = getenv("GOVC_TLS_CA_CERTS")
	if a.CAFile == "" {
		a.Insecure, _ = schema.ParseBool(getenv("GOVC_INSECURE"))
	}
}

// waysToTrust counts the answers that say how to trust vCenter.
func (a *Answers) waysToTrust() int {
	count := 0

	for _, isGiven := range []bool{a.CAFile != "", a.Thumbprint != "", a.Insecure} {
		if isGiven {
			count++
		}
	}

	return count
}
