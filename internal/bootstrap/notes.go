package bootstrap

import (
	"embed"
	"strings"
	"text/template"

	"github.com/vsphere-install/vsphere-install/profiles"
)

//go:embed notes/*.tmpl
var notes embed.FS

// Notes says what to do with an output: where it goes, what the nodes need, how upgrades arrive and what is pruned.
// It is empty for plain manifests.
func (t Target) Notes() (string, error) {
	if t.System == "" {
		return "", nil
	}

	distribution, err := profiles.FindDistribution(t.Distribution)
	if err != nil {
		return "", err
	}

	page, err := template.ParseFS(notes, "notes/"+string(t.System)+".tmpl")
	if err != nil {
		return "", err
	}

	var text strings.Builder

	err = page.Execute(&text, struct {
		Target
		ExternalProvider string
	}{Target: t, ExternalProvider: distribution.ExternalProvider})

	return text.String(), err
}
