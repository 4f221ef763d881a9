package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// referencePage is what pages/chart.md.tmpl shows. The page of the whole file shows only Keys.
type referencePage struct {
	Chart, Title string
	Keys         []keyRow
}

// references writes each chart's schema and README, and the schema and the reference of the whole file.
func references(root string, files map[string][]byte) error {
	all := newValues()
	byChart := map[string]values{}

	for _, chart := range driverCharts() {
		own, err := readValues(root, chart)
		if err != nil {
			return err
		}

		if err := all.add(own); err != nil {
			return err
		}

		byChart[chart] = own
	}

	if err := checkDocumented(all); err != nil {
		return err
	}

	for chart, own := range byChart {
		if err := chartReferences(chart, all, own, files); err != nil {
			return err
		}
	}

	return fileReferences(all, files)
}

// chartReferences writes the README and the schema of one chart.
func chartReferences(chart string, all, own values, files map[string][]byte) error {
	titles := map[string]string{charts.CPI: "cloud provider (CPI)", charts.CSI: "storage driver (CSI)"}

	readme, err := renderPage("chart.md.tmpl", referencePage{Chart: chart, Title: titles[chart], Keys: keyRows(own)})
	if err != nil {
		return err
	}

	valuesSchema, err := jsonSchema(all, own)
	if err != nil {
		return err
	}

	files[path.Join("charts", chart, "README.md")] = readme
	files[path.Join("charts", chart, "values.schema.json")] = valuesSchema

	return nil
}

// fileReferences writes the reference of vsphere.yaml, and its schema for editors, which knows no chart's defaults.
func fileReferences(all values, files map[string][]byte) error {
	reference, err := renderPage("configuration.md.tmpl", referencePage{Keys: keyRows(all)})
	if err != nil {
		return err
	}

	editorSchema, err := jsonSchema(all, newValues())
	if err != nil {
		return err
	}

	files["docs/configuration.md"] = reference
	files["charts/vsphere.schema.json"] = editorSchema

	return nil
}

// checkDocumented checks that the values describe every key of config.Config, and no other.
func checkDocumented(v values) error {
	var errs []error

	knownPaths := map[string]bool{}
	// A field that repeats under several sections needs a description only where it comes first.
	describedFields := map[string]bool{}

	config.Schema().Walk("", func(path string, field schema.Field) {
		knownPaths[path] = true
		if v.descriptions[path] != "" {
			describedFields[field.Origin] = true
		}

		needsDescription := !isSection(field.Type) && !isInResources(field)
		if needsDescription && !describedFields[field.Origin] {
			errs = append(errs, fmt.Errorf("no values.yaml describes %s", path))
		}
	})

	for _, path := range slices.Sorted(maps.Keys(v.descriptions)) {
		if !knownPaths[path] {
			errs = append(errs, fmt.Errorf("a values.yaml describes %s, which config.Config does not have", path))
		}
	}

	return errors.Join(errs...)
}
