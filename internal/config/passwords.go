package config

import (
	"errors"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// HasPassword reports whether the account names a password or a source for one.
func (a Account) HasPassword() bool {
	return a.Password != "" || a.PasswordEnv != "" || a.PasswordFile != ""
}

// ReadPasswords returns a copy in which the enabled drivers' accounts hold their passwords. Only the
// account of a driver that has an existingSecret may lack one.
func (c *Config) ReadPasswords(getenv func(string) string) (*Config, error) {
	c = c.Clone()
	var problems problem.List
	failed := map[*Account]bool{}
	for i := range c.VCenters {
		for _, d := range c.Enabled() {
			account, suffix := c.VCenters[i].AccountOf(d)
			if failed[account] || !account.HasPassword() && c.Section(d).ExistingSecret != "" {
				continue
			}
			password, key, err := account.readPassword(getenv)
			if err != nil && c.Section(d).ExistingSecret == "" {
				failed[account] = true
				problems = append(problems, c.Problem(fmt.Sprintf("vcenters[%d]%s.%s", i, suffix, key), "%v", err))
			} else if err == nil {
				*account = Account{Username: account.Username, Password: password}
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return c, nil
}

// WithoutPasswords returns a copy in which no account has a password, or a source for one.
func (c *Config) WithoutPasswords() *Config { return c.replacePasswords("") }

// WithPlaceholders returns a copy that can be rendered without reading a password. Its Secrets are not for use.
func (c *Config) WithPlaceholders() *Config { return c.replacePasswords("not read") }

func (c *Config) replacePasswords(password string) *Config {
	c = c.Clone()

	for i := range c.VCenters {
		vc := &c.VCenters[i]
		for _, account := range []*Account{&vc.Account, vc.CPI, vc.CSI} {
			if account != nil && *account != (Account{}) {
				*account = Account{Username: account.Username, Password: password}
			}
		}
	}

	return c
}

// readPassword also returns the key that the password comes from.
func (a Account) readPassword(getenv func(string) string) (password, key string, err error) {
	var empty error
	switch {
	case a.PasswordEnv != "":
		key, password = "passwordEnv", getenv(a.PasswordEnv)
		empty = fmt.Errorf("the variable %s is not set; export it with the password", a.PasswordEnv)
	case a.PasswordFile != "":
		key, empty = "passwordFile", fmt.Errorf("%s is empty; put the password in it", a.PasswordFile)
		data, err := yamlfile.Read(a.PasswordFile, yamlfile.MaxSize)
		if err == nil {
			data, err = yamlfile.Text(a.PasswordFile, data)
		}
		if err != nil {
			return "", key, fmt.Errorf("%w; name a file that holds the password", err)
		}
		password = string(data)
	default:
		key, password = "password", a.Password
		empty = errors.New("it is missing; add passwordEnv, passwordFile or password")
	}
	if password, err = cleanPassword(password); err == nil && password == "" {
		err = empty
	}
	return password, key, err
}
