package collect

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/record"
)

// readKeptIDs looks for the cluster IDs that are outside a live driver's config.
func (c *Cluster) readKeptIDs(ctx context.Context) (evidence.KeptIDs, error) {
	var kept evidence.KeptIDs

	// The ConfigMap outlives the driver, so without a driver it may be anywhere.
	namespace := metav1.NamespaceAll

	if csi := c.Driver(driver.CSI); csi != nil {
		namespace = csi.Namespace
	} else {
		var err error

		kept.Left, err = c.readLeftID(ctx)
		if err != nil {
			return kept, err
		}
	}

	found, err := c.Client.ConfigMapsNamed(ctx, namespace, driver.ClusterIDConfigMap)
	if len(found) > 0 {
		kept.Generated = &evidence.GeneratedID{Namespace: found[0].Namespace, ID: found[0].Data["clusterID"]}
	}

	return kept, err
}

// readLeftID reads the Secret that "helm uninstall" leaves behind, since it is outside the release.
func (c *Cluster) readLeftID(ctx context.Context) (string, error) {
	secrets, err := c.Client.OurSecretsNamed(ctx, driver.CSI.SecretName())

	id := ""

	for _, secret := range secrets {
		if c.HostsIn(secret.Namespace) {
			continue
		}

		conf := driverconf.ParseCSI(string(secret.Data[driver.CSIConfigKey]))
		HidePasswords(c.Client.Filter, &conf.Config)
		id = conf.Config.ClusterID
	}

	return id, err
}

// addRecordedID decodes the release records, which is slow, only if they alone can have the ID.
func (c *Cluster) addRecordedID() {
	live := c.Live(driver.CSI)
	if c.ConfigGap() != nil || live.ClusterID != "" {
		return
	}

	kept := c.KeptIDs.Value

	var err error

	kept.Recorded, err = record.ClusterID(c.Records, live.Namespace)
	c.KeptIDs = evidence.Read(kept, err)
}
