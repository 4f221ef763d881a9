package render

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/crd"
)

// snapshotCRDs returns the CRDs if the values ask for them, by the conditions in the CSI chart's Chart.yaml.
func snapshotCRDs(in Input) (Objects, error) {
	wanted, isSet, _ := unstructured.NestedBool(in.Values, "csi", "snapshots", "controller", "crds")
	if !isSet {
		wanted, _, _ = unstructured.NestedBool(in.Values, "csi", "snapshots", "controller", "enabled")
	}

	if !wanted {
		return nil, nil
	}

	manifest, err := charts.SnapshotCRDs()
	if err != nil {
		return nil, fmt.Errorf("reading the snapshot CRDs: %w", err)
	}

	all, err := Parse(manifest)
	for _, o := range all {
		crd.FitTo(in.Profile.Kubernetes, o.Unstructured)
	}

	return all, err
}
