package config

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const contextKey = "kubeContext"

// ContextOf returns the kubeContext of some files and settings, or "". It is for the commands that need nothing else
// of them, and so passes over a fault in any other key. A file that is no YAML is an error only if it has that word.
func ContextOf(files []File, settings []Setting) (string, error) {
	var layers []layer

	for _, file := range files {
		parsed, err := file.parse()
		if err == nil {
			layers = append(layers, parsed)
		} else if bytes.Contains(file.Data, []byte(contextKey)) {
			return "", err
		}
	}

	for _, setting := range settings {
		if parsed, err := setting.parse(); err == nil {
			layers = append(layers, parsed)
		}
	}

	merged, problems := mergeLayers(layers)

	// A misspelled key must not leave a command with the current context.
	isOfOtherKey := func(p *problem.Problem) bool { return !strings.EqualFold(p.Key, contextKey) }
	if err := slices.DeleteFunc(problems, isOfOtherKey).Err(); err != nil {
		return "", err
	}

	var only struct {
		KubeContext string `json:"kubeContext"`
	}

	err := merged.Decode(&only)

	return only.KubeContext, err
}
