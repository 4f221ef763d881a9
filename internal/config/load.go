package config

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// File is the content of one vsphere.yaml.
type File struct {
	// Name is shown in errors, and Dir is what paths in the file are relative to.
	Name, Dir string
	Data      []byte
}

// Setting is one assignment from the command line.
type Setting struct {
	// Flag is shown in errors.
	Flag string
	// Assignment has the syntax of Helm's --set.
	Assignment string
}

// Set returns the Setting that gives one key one literal value.
func Set(flag, key, value string) Setting {
	return Setting{flag, key + "=" + strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(value)}
}

// Load merges the files in order, then the settings. Its error lists every problem that it can see.
// It reads the CA files that they name, but no password.
func Load(files []File, settings []Setting) (*Config, error) {
	var merged *schema.Value
	var problems problem.List
	add := func(root *yaml.Node, source schema.Source, byIndex bool) {
		value, found := Schema().Read(root, source)
		merged, problems = schema.Merge(merged, value, byIndex), append(problems, found...)
	}
	for _, file := range files {
		root, err := yamlfile.ParseOne(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		if root == nil {
			return nil, fmt.Errorf("%s is empty; it needs at least clusterID and vcenters", file.Name)
		}
		if n, line := yamlfile.FormatVersion(root); n > FormatVersion {
			return nil, fmt.Errorf("%s:%d: formatVersion %d is from a newer release; upgrade vsphere-install", file.Name, line, n)
		}
		add(root, schema.Source{Name: file.Name, Dir: file.Dir}, false)
	}
	for _, setting := range settings {
		assigned, err := strvals.ParseString(setting.Assignment)
		if err != nil { // not wrapped, since it quotes the value
			return nil, fmt.Errorf(`%s: not of the form key=value; write for example csi.controller.replicas=2, and a comma in a value as \,`, setting.Flag)
		}
		key, _, _ := strings.Cut(setting.Assignment, "=")
		add(assignedNode(assigned), schema.Source{Name: setting.Flag, Flag: true}, strings.Contains(key, "[") || strings.Contains(setting.Assignment, "]."))
	}

	c := &Config{origin: merged}
	problems = append(problems, Schema().Missing(merged, "")...)
	text, err := json.Marshal(merged)
	if err == nil {
		err = json.Unmarshal(text, c)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	for i := range c.VCenters {
		problems = append(problems, c.settleVCenter(i)...)
	}
	problems = append(problems, c.checkPods()...)
	if len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b *problem.Problem) int {
			return cmp.Or(cmp.Compare(a.Place.Source, b.Place.Source), cmp.Compare(a.Place.Line, b.Place.Line))
		})
		return nil, problems
	}
	return c, nil
}

// assignedNode turns what Helm's --set parser returns into YAML.
func assignedNode(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	switch v := value.(type) {
	case map[string]any:
		n.Kind, n.Tag = yaml.MappingNode, "!!map"
		for key, item := range v {
			n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, assignedNode(item))
		}
	case []any:
		n.Kind, n.Tag = yaml.SequenceNode, "!!seq"
		for _, item := range v {
			n.Content = append(n.Content, assignedNode(item))
		}
	case string:
		if n.Value = v; v != "null" {
			n.Tag = "!!str"
		}
	}
	return n
}

// Problem returns a fault of a key, with the place where that key, or the nearest above it, was written.
func (c *Config) Problem(key, format string, args ...any) *problem.Problem {
	return c.Locate(key, problem.New(format, args...))
}

// Locate is Problem for an error that exists already. It keeps that error's fix.
func (c *Config) Locate(key string, err error) *problem.Problem {
	place, _ := c.origin.Find(key)

	return problem.Of(err).At(place, key)
}

// settleVCenter checks what takes more than one key, and replaces the forms that the charts do not take.
func (c *Config) settleVCenter(i int) (problems problem.List) {
	vc, key := &c.VCenters[i], fmt.Sprintf("vcenters[%d]", i)
	atMostOne := func(parent, fix string, keys ...string) {
		set := slices.DeleteFunc(keys, func(name string) bool {
			_, written := c.origin.Find(parent + "." + name)
			return !written || name == "insecure" && !vc.Insecure
		})
		if len(set) > 1 {
			problems = append(problems, c.Problem(parent+"."+set[1], "%s is set too, %s; keep one", set[0], fix))
		}
	}
	for _, account := range []string{key, key + ".cpi", key + ".csi"} {
		atMostOne(account, "so the password has two sources", "password", "passwordEnv", "passwordFile")
	}
	atMostOne(key, "and the drivers would ignore one of the two", "ca", "caFile", "thumbprint", "insecure")

	if name, port, err := SplitServer(vc.Server); err == nil {
		if port != 0 && vc.Port != 0 && port != vc.Port {
			problems = append(problems, c.Problem(key+".port", "it is %d, but server says %d; keep one", vc.Port, port))
		}
		vc.Server, vc.Port = name, cmp.Or(vc.Port, port)
	}
	if vc.CAFile != "" {
		var err error
		if vc.CA, err = ReadCA(vc.CAFile); err != nil {
			problems = append(problems, c.Problem(key+".caFile", "%v", err))
		}
		vc.CAFile = ""
	}
	return problems
}

// ReadCA returns the certificates of a PEM or DER file as PEM text.
func ReadCA(path string) (string, error) {
	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return "", fmt.Errorf("%w; name vCenter's CA certificate", err)
	}
	if _, err := x509.ParseCertificate(data); err == nil {
		data = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: data})
	}
	if data, err = yamlfile.Text(path, data); err != nil {
		return "", err
	}
	return cleanCA(string(data))
}
