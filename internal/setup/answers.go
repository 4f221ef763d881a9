package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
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
}

// Complete fills in what the flags left open from the password's variable, and from govc's.
func (a *Answers) Complete(getenv func(string) string) error {
	login := &url.Userinfo{}
	if govc := getenv("GOVC_URL"); a.Server == "" && govc != "" {
		u, err := url.Parse("https://" + strings.TrimPrefix(govc, "https://"))
		if err != nil { // not wrapped, since it may quote a password
			return errors.New("GOVC_URL is not a URL; correct it, or pass --server")
		}
		a.Server, login = u.Host, cmp.Or(u.User, login)
	}
	inURL, _ := login.Password()
	a.Username = cmp.Or(a.Username, getenv("GOVC_USERNAME"), login.Username())
	if a.PasswordEnv == "" {
		if a.PasswordEnv = "VSPHERE_PASSWORD"; getenv(a.PasswordEnv) == "" && getenv("GOVC_PASSWORD") != "" {
			a.PasswordEnv = "GOVC_PASSWORD"
		}
	}
	a.Password = strings.TrimRight(cmp.Or(getenv(a.PasswordEnv), getenv("GOVC_PASSWORD"), inURL), "\r\n")
	if datacenter := getenv("GOVC_DATACENTER"); len(a.Datacenters) == 0 && datacenter != "" {
		a.Datacenters = []string{datacenter}
	}
	if a.Thumbprint == "" && a.CAFile == "" && !a.Insecure {
		if a.CAFile = getenv("GOVC_TLS_CA_CERTS"); a.CAFile == "" {
			a.Insecure, _ = schema.ParseBool(getenv("GOVC_INSECURE"))
		}
	}
	return nil
}

func (s *Setup) trust() (trust config.Trust, err error) {
	switch {
	case s.Insecure && s.Thumbprint+s.CAFile != "", s.Thumbprint != "" && s.CAFile != "":
		return trust, errors.New("the drivers use only one way to trust vCenter; pass one of --ca-file, --thumbprint and --insecure")
	case s.Insecure:
		s.UI.Warn("vCenter's certificate is not verified, because of --insecure or GOVC_INSECURE")
		trust.Insecure = true
	case s.Thumbprint != "":
		trust.Thumbprint, err = config.CleanThumbprint(s.Thumbprint)
	}
	for _, path := range filepath.SplitList(s.CAFile) {
		ca, err := readCA(path)
		if err != nil {
			return trust, fmt.Errorf("the CA file: %w", err)
		}
		trust.CA += strings.TrimSuffix(ca, "\n") + "\n"
	}
	return trust, err
}

// readCA reads a certificate file, or the zip archive that vCenter's start page offers.
func readCA(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return config.ReadCA(path)
	}

	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if err != nil || !vcenter.IsArchive(data) {
		return config.ReadCA(path)
	}

	ca, err := vcenter.CAsInArchive(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w; download it again, from /certs/download.zip on vCenter", path, err)
	}
	return ca, nil
}
