package setup

import (
	"context"
	"crypto/rand"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// setClusterID keeps the ID of the cluster's volumes, or else chooses a new one.
func (s *Setup) setClusterID(ctx context.Context, session *vcenter.Session, cfg *config.Config) error {
	if s.cluster != nil {
		if live := s.cluster.Live(driver.CSI); live.ClusterID != "" {
			return s.keepClusterID(live, cfg)
		}
	}

	id, err := s.newClusterID(ctx)
	if err != nil {
		return err
	}

	if len(id) > driver.MaxClusterIDLength {
		return problem.New("the cluster ID has more than %d bytes, on which the CSI driver exits",
			driver.MaxClusterIDLength).WithFix("choose a shorter one")
	}

	volumes, err := session.DisksOf(ctx, id)
	if err == nil && len(volumes) > 0 {
		s.UI.Warn("vCenter has %d volumes under the ID %s; unless they are this cluster's, choose another",
			len(volumes), id)
	}

	cfg.ClusterID = id

	return nil
}

func (s *Setup) keepClusterID(live facts.Live, cfg *config.Config) error {
	if s.ClusterID != "" && s.ClusterID != live.ClusterID {
		return problem.New("this cluster's volumes are registered under the ID %q", live.ClusterID).
			WithFix("leave out --cluster-id")
	}

	cfg.ClusterID = live.ClusterID
	if live.GeneratedClusterID {
		cfg.CSI.GeneratedClusterID = new(true)
	}

	s.UI.Say("Keeping the live driver's cluster ID, %s. "+
		"For its other settings, run: vsphere-install import --from-cluster", live.ClusterID)

	return nil
}

// newClusterID returns the ID that was given, or else makes one up, which the user may change.
func (s *Setup) newClusterID(ctx context.Context) (string, error) {
	if s.ClusterID != "" {
		return s.ClusterID, nil
	}

	suggestion := "k8s-" + s.uniqueSuffix(ctx)
	if s.Prompter == nil {
		return suggestion, nil
	}

	return s.Prompter.Ask(ctx, "cluster ID (unique in vCenter, never to change)", suggestion)
}

// uniqueSuffix returns the start of the UID of kube-system, a namespace that lives exactly as long as the cluster.
// If that cannot be read, the suffix is random.
func (s *Setup) uniqueSuffix(ctx context.Context) string {
	const randomLength = 8

	if s.cluster != nil {
		system, err := s.cluster.Client.Namespace(ctx, metav1.NamespaceSystem)
		if err == nil && system != nil {
			start, _, _ := strings.Cut(string(system.UID), "-")

			return start
		}
	}

	return strings.ToLower(rand.Text()[:randomLength])
}
