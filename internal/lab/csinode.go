package lab

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// DriverName is the name under which the CSI driver registers.
const DriverName = "csi.vsphere.vmware.com"

// RegisterPlugin records what the node plugin has said of its node, as a kubelet does: the topology becomes
// the node's labels, and its keys go into the CSINode.
func (c *Cluster) RegisterPlugin(ctx context.Context, node, nodeID string, topology map[string]string) error {
	if len(topology) > 0 {
		patch := must(json.Marshal(map[string]metav1.ObjectMeta{"metadata": {Labels: topology}}))

		_, err := c.CoreV1().Nodes().Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil {
			return err
		}
	}

	// An entry is immutable, so it must go before it can change.
	if err := c.DeregisterPlugin(ctx, node); err != nil {
		return err
	}

	driver := storagev1.CSINodeDriver{
		Name:         DriverName,
		NodeID:       nodeID,
		TopologyKeys: slices.Sorted(maps.Keys(topology)),
	}

	return c.setPlugins(ctx, node, driver)
}

// DeregisterPlugin takes the driver out of a node's CSINode.
func (c *Cluster) DeregisterPlugin(ctx context.Context, node string) error {
	return c.setPlugins(ctx, node)
}

func (c *Cluster) setPlugins(ctx context.Context, node string, drivers ...storagev1.CSINodeDriver) error {
	api := c.StorageV1().CSINodes()

	csiNode, err := api.Get(ctx, node, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		empty := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node}}
		csiNode, err = api.Create(ctx, empty, metav1.CreateOptions{})
	}

	if err != nil {
		return err
	}

	csiNode.Spec.Drivers = drivers
	_, err = api.Update(ctx, csiNode, metav1.UpdateOptions{})

	return err
}
