package main

import (
	"encoding/json"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// jsonSchema returns the schema of all values. It requires each key that has a default in own: an emptied key deletes
// its default in Helm, and the templates would then render something that nobody asked for.
func jsonSchema(all, own values) ([]byte, error) {
	root, err := config.Schema().JSON(func(path string, field schema.Field, parent, property *schema.JSON) {
		property.Description = all.descriptions[path]

		if own.defaults[path] != nil && !mayBeRemoved(field) {
			parent.Required = append(parent.Required, field.Name)
		}
	})
	if err != nil {
		return nil, err
	}

	root.Properties["global"] = &schema.JSON{Description: "Set by Helm when this chart is a dependency."}
	root.Properties["vsphere-lib"] = &schema.JSON{Description: "Set by Helm for the library chart."}
	root.Properties["vsphere-snapshot-crds"] = &schema.JSON{Description: "Set by Helm for the chart of the CRDs."}

	text, err := json.MarshalIndent(root, "", " ")
	if err != nil {
		return nil, err
	}

	return append(text, '\n'), nil
}

// mayBeRemoved reports whether the templates work without a field's default.
func mayBeRemoved(field schema.Field) bool {
	return isResources(field.Type) || isInResources(field) || field.Type.Kubernetes != ""
}

// isSection reports whether a type holds keys of ours, and not those of a Kubernetes type.
func isSection(t *schema.Type) bool { return t.Kind == schema.Object && t.Kubernetes == "" }

// isResources reports whether a type holds a container's requests and limits.
func isResources(t *schema.Type) bool {
	_, hasRequests := t.Field("requests")

	return hasRequests
}

// isInResources reports whether a field is the requests or the limits of a container.
func isInResources(field schema.Field) bool { return strings.HasPrefix(field.Origin, "Resources.") }
