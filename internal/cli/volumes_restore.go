package cli

import (
	"context"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func (l *volumeLister) printAsPV(ctx context.Context, reader *ops.VolumeReader) error {
	l.restore.Namespace, l.restore.Name = l.access().ContextNamespace(), l.pvc
	if namespace, name, hasNamespace := strings.Cut(l.pvc, "/"); hasNamespace {
		l.restore.Namespace, l.restore.Name = namespace, name
	}

	restored, err := reader.AsPV(ctx, l.restore)
	if err != nil {
		return err
	}

	for _, warning := range restored.Warnings {
		l.ui.Warn("%s", warning)
	}

	return l.printObjects(restored.PV, restored.PVC)
}

// printObjects prints what kubectl reads: YAML documents, or with -o json a List.
func (a *app) printObjects(objects ...any) error {
	if a.flags.output == formatJSON {
		return a.printJSON(struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Items      []any  `json:"items"`
		}{APIVersion: "v1", Kind: "List", Items: objects})
	}

	var documents []string

	for _, object := range objects {
		document, err := yaml.Marshal(object)
		if err != nil {
			return err
		}

		documents = append(documents, string(document))
	}

	return a.print(strings.Join(documents, "---\n"))
}
