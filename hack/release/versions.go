package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// checkVersions requires that the plugin, the charts and the commit's tag, if it has one, all have this version.
func checkVersions(number string, tags []string) error {
	files := []string{pluginManifest}
	for _, name := range chartNames {
		files = append(files, chart{name: name}.manifest())
	}

	var others []string

	for _, file := range files {
		version, err := readVersion(file)
		if err != nil {
			return err
		}

		if version != number {
			others = append(others, fmt.Sprintf("%s has %s", file, version))
		}
	}

	// A commit may have been a release candidate too, so one fitting tag is enough.
	if len(tags) > 0 && !slices.Contains(tags, "v"+number) {
		others = append(others, "the commit's tag is "+strings.Join(tags, " and "))
	}

	if len(others) > 0 {
		return fmt.Errorf("the version to release is %s, but:\n  %s\nGive them all one version; see docs/releasing.md",
			number, strings.Join(others, "\n  "))
	}

	return nil
}

func readVersion(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}

	var manifest struct {
		Version string `json:"version"`
	}

	err = yaml.Unmarshal(data, &manifest)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}

	return manifest.Version, nil
}
