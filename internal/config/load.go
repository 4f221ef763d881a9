package config

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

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

// layer is one file or one setting, parsed but not yet checked.
type layer struct {
	root   *yaml.Node
	source schema.Source
	lists  schema.ListMerge
}

// Load merges the files in order, then the settings. Its error lists every problem that it can see.
// It reads the CA files that they name, but no password.
func Load(files []File, settings []Setting) (*Config, error) {
	layers, err := parseLayers(files, settings)
	if err != nil {
		return nil, err
	}

	merged, problems := mergeLayers(layers)

	c := &Config{origin: merged}
	if err := merged.Decode(c); err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}

	for i := range c.VCenters {
		problems = append(problems, c.normalizeVCenter(i)...)
	}
	problems = append(problems, c.checkPods()...)

	if len(problems) > 0 {
		slices.SortStableFunc(problems, byPlace)

		return nil, problems
	}

	return c, nil
}

func parseLayers(files []File, settings []Setting) ([]layer, error) {
	var layers []layer

	for _, file := range files {
		parsed, err := file.parse()
		if err != nil {
			return nil, err
		}

		layers = append(layers, parsed)
	}

	for _, setting := range settings {
		parsed, err := setting.parse()
		if err != nil {
			return nil, err
		}

		layers = append(layers, parsed)
	}

	return layers, nil
}

func (f File) parse() (layer, error) {
	root, err := yamlfile.ParseOne(f.Name, f.Data)
	if err != nil {
		return layer{}, err
	}

	if root == nil {
		return layer{}, problem.New("%s is empty", f.Name).WithFix("it needs at least clusterID and vcenters")
	}

	formatVersion, line := yamlfile.FormatVersion(root)
	if formatVersion > FormatVersion {
		return layer{}, problem.New("formatVersion %d is from a newer release", formatVersion).
			WithFix("upgrade vsphere-install").
			At(problem.Place{Source: f.Name, Line: line}, "")
	}

	return layer{root: root, source: schema.Source{Name: f.Name, Dir: f.Dir}, lists: schema.ReplaceLists}, nil
}

// mergeLayers checks each layer against the schema, and then that their sum lacks no required key.
func mergeLayers(layers []layer) (merged *schema.Value, problems problem.List) {
	for _, layer := range layers {
		value, found := Schema().Read(layer.root, layer.source)

		merged = schema.Merge(merged, value, layer.lists)
		problems = append(problems, found...)
	}

	return merged, append(problems, Schema().Missing(merged, "")...)
}

func byPlace(a, b *problem.Problem) int {
	return cmp.Or(cmp.Compare(a.Place.Source, b.Place.Source), cmp.Compare(a.Place.Line, b.Place.Line))
}

// Problem returns a fault of a key, with the place where that key, or the nearest above it, was written.
func (c *Config) Problem(key, format string, args ...any) *problem.Problem {
	return c.Locate(key, problem.New(format, args...))
}

// Locate is Problem for an error that exists already. It keeps that error's fix. If the error has a place of its own,
// such as a line of a password file, that becomes part of the cause.
func (c *Config) Locate(key string, err error) *problem.Problem {
	place, _ := c.origin.Find(key)

	original := problem.Of(err)
	located := original.At(place, key)

	if original.Where() != "" {
		located.Cause = original.Where() + ": " + original.Cause
	}

	return located
}
