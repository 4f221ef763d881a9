package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// normalizeVCenter checks what takes more than one key, and replaces the forms that the charts do not take.
func (c *Config) normalizeVCenter(i int) problem.List {
	vc, key := &c.VCenters[i], fmt.Sprintf("vcenters[%d]", i)

	return slices.Concat(
		c.checkOnePasswordSource(key),
		c.checkOnePasswordSource(key+".cpi"),
		c.checkOnePasswordSource(key+".csi"),
		c.checkOneTrust(key, vc.Trust),
		c.movePortOutOfServer(key, vc),
		c.inlineCAFile(key, vc),
	)
}

func (c *Config) checkOnePasswordSource(account string) problem.List {
	sources := []string{"password", "passwordEnv", "passwordFile"}

	return c.checkAtMostOne(account, sources, "so the password has two sources")
}

func (c *Config) checkOneTrust(key string, trust Trust) problem.List {
	ways := []string{"ca", "caFile", "thumbprint"}
	if trust.Insecure {
		ways = append(ways, "insecure")
	}

	return c.checkAtMostOne(key, ways, "and the drivers would ignore one of the two")
}

// checkAtMostOne refuses the second of some keys that are written under one parent.
func (c *Config) checkAtMostOne(parent string, keys []string, consequence string) problem.List {
	var written []string

	for _, key := range keys {
		if _, isWritten := c.origin.Find(parent + "." + key); isWritten {
			written = append(written, key)
		}
	}

	if len(written) < 2 {
		return nil
	}

	first, second := written[0], written[1]

	return problem.List{c.Problem(parent+"."+second, "%s is set too, %s", first, consequence).WithFix("keep one")}
}

// movePortOutOfServer leaves only the host in Server.
func (c *Config) movePortOutOfServer(key string, vc *VCenter) problem.List {
	host, port, err := SplitServer(vc.Server)
	if err != nil {
		return nil //nolint:nilerr // The schema has reported this server already.
	}

	vc.Server = host
	vc.Port = cmp.Or(vc.Port, port)

	if port != 0 && port != vc.Port {
		return problem.List{c.Problem(key+".port", "it is %d, but server says %d", vc.Port, port).WithFix("keep one")}
	}

	return nil
}

// inlineCAFile replaces CAFile by its content, since a chart cannot read a file.
func (c *Config) inlineCAFile(key string, vc *VCenter) problem.List {
	if vc.CAFile == "" {
		return nil
	}

	ca, err := ReadCA(vc.CAFile)
	if err != nil {
		return problem.List{c.Locate(key+".caFile", err)}
	}

	vc.CA, vc.CAFile = ca, ""

	return nil
}
