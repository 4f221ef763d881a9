package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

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
	for i := range c.VCenters {
		problems = append(problems, c.readPasswordsOf(i, getenv)...)
	}

	if len(problems) > 0 {
		return nil, problems
	}

	return c, nil
}

// readPasswordsOf fills in the passwords of one vCenter. An account that both drivers use is reported once.
func (c *Config) readPasswordsOf(i int, getenv func(string) string) problem.List {
	var problems problem.List

	reported := map[*Account]bool{}

	for _, d := range c.Enabled() {
		account, accountKey := c.VCenters[i].AccountOf(d)
		if reported[account] {
			continue
		}

		password, err := account.readPassword(getenv)

		switch {
		case err == nil:
			*account = Account{Username: account.Username, Password: password}
		case c.Section(d).ExistingSecret == "":
			key := fmt.Sprintf("vcenters[%d]%s.%s", i, accountKey, account.passwordKey())
			problems = append(problems, c.Locate(key, err))
			reported[account] = true
		}
	}

	return problems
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

// passwordKey returns the key that the account's password comes from.
func (a Account) passwordKey() string {
	switch {
	case a.PasswordEnv != "":
		return "passwordEnv"
	case a.PasswordFile != "":
		return "passwordFile"
	default:
		return "password"
	}
}

func (a Account) readPassword(getenv func(string) string) (string, error) {
	switch {
	case a.PasswordEnv != "":
		ifEmpty := problem.New("the variable %s is not set", a.PasswordEnv).WithFix("export it with the password")

		return requirePassword(getenv(a.PasswordEnv), ifEmpty)
	case a.PasswordFile != "":
		return readPasswordFile(a.PasswordFile)
	default:
		ifEmpty := problem.New("it is missing").WithFix("add passwordEnv, passwordFile or password")

		return requirePassword(a.Password, ifEmpty)
	}
}

func readPasswordFile(path string) (string, error) {
	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return "", problem.Of(err).WithFix("name a file that holds the password")
	}

	text, err := yamlfile.Text(path, data)
	if err != nil {
		return "", err
	}

	return requirePassword(string(text), problem.New("%s is empty", path).WithFix("put the password in it"))
}

// requirePassword is cleanPassword for a password that may not be empty.
func requirePassword(text string, ifEmpty error) (string, error) {
	password, err := cleanPassword(text)
	if err != nil {
		return "", err
	}

	if password == "" {
		return "", ifEmpty
	}

	return password, nil
}

func cleanPassword(password string) (string, error) {
	// A block scalar, a file and a shell each add a line end that is not part of the password.
	password = strings.TrimRight(password, "\r\n")

	if !utf8.ValidString(password) {
		return "", problem.New("the password is not UTF-8, which the drivers cannot read").
			WithFix("set it again from a UTF-8 terminal")
	}

	if strings.ContainsFunc(password, isASCIIControl) {
		return "", problem.New("the password has a line break or another control character, which the drivers " +
			"cannot read").WithFix("remove it")
	}

	return password, nil
}

func isASCIIControl(r rune) bool { return r < ' ' || r == 0x7f }

const envNamePattern = `^[A-Za-z_][A-Za-z0-9_]*$`

var envName = regexp.MustCompile(envNamePattern)

// cleanEnvName checks a variable's name. Its error does not quote the value, which is often the password itself.
func cleanEnvName(name string) (string, error) {
	if !envName.MatchString(name) {
		return "", problem.New("it must be the name of a variable, such as VSPHERE_PASSWORD, without $")
	}

	return name, nil
}
