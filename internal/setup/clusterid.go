package setup

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
			WithFix("leave out --cluster-id, or pass --new-cluster if the file is for another cluster")
	}

	cfg.ClusterID = live.ClusterID
	if live.GeneratedClusterID {
		cfg.CSI.GeneratedClusterID = new(true)
	}

	s.UI.Say("Keeping the live driver's cluster ID, %s. If the file is for another cluster, pass --new-cluster.\n"+
		"For the driver's other settings, run: vsphere-install import --from-cluster", live.ClusterID)

	return nil
}

// newClusterID returns the ID that was given, or else makes one up, which the user may change. vCenter shows it on each
// volume, so it starts with the cluster's name. Its end tells apart two clusters of one name.
func (s *Setup) newClusterID(ctx context.Context) (string, error) {
	if s.ClusterID != "" {
		return s.ClusterID, checkClusterID(s.ClusterID)
	}

	suggestion := s.clusterName() + "-" + s.uniqueSuffix(ctx)
	if s.Prompter == nil {
		return suggestion, nil
	}

	for {
		id, err := s.Prompter.Ask(ctx, "cluster ID (unique in vCenter, never to change)", suggestion)
		if err != nil {
			return "", err
		}

		refusal := checkClusterID(id)
		if refusal == nil {
			return id, nil
		}

		s.UI.Warn("%v", refusal)
	}
}

func checkClusterID(id string) error {
	if len(id) > driver.MaxClusterIDLength {
		return problem.New("the cluster ID has more than %d bytes, on which the CSI driver exits",
			driver.MaxClusterIDLength).WithFix("choose a shorter one")
	}

	return nil
}

func (s *Setup) clusterName() string {
	switch {
	case s.NewCluster != "":
		return recognisableName(s.NewCluster, "", nil)
	case s.cluster == nil:
		return recognisableName("", s.Systems.Access.ContextName(), nil)
	default:
		return recognisableName("", s.cluster.Context, s.cluster.Nodes.Value)
	}
}

// clusterNameAnnotation is on the nodes of Cluster API, and so on those of Rancher.
const clusterNameAnnotation = "cluster.x-k8s.io/cluster-name"

// recognisableName returns the first name that tells a cluster from others, short enough to go before a suffix.
func recognisableName(given, kubeContext string, nodes []corev1.Node) string {
	const maxLength = 40

	// Distributions give these to every cluster, and people to every node.
	generic := []string{
		"", "default", "local", "kubernetes", "cluster", "cluster-local", "k8s", "k0s", "microk8s", "context",
		"node", "master", "worker",
	}

	var annotated string
	if len(nodes) > 0 {
		annotated = nodes[0].Annotations[clusterNameAnnotation]
	}

	// A context is often USER@CLUSTER.
	ofContext := kubeContext[strings.LastIndex(kubeContext, "@")+1:]

	for _, candidate := range []string{given, annotated, ofContext, sharedStartOf(nodes)} {
		name := asName(candidate)
		if !slices.Contains(generic, name) {
			return asName(name[:min(len(name), maxLength)])
		}
	}

	return "k8s"
}

// sharedStartOf returns the words with which all nodes' names start, such as "shop" for shop-cp-1 and shop-worker-1.
func sharedStartOf(nodes []corev1.Node) string {
	var shared []string

	for i, node := range nodes {
		host, _, _ := strings.Cut(node.Name, ".")

		words := strings.Split(host, "-")
		if i == 0 {
			shared = words
		}

		for len(shared) > len(words) || !slices.Equal(shared, words[:len(shared)]) {
			shared = shared[:len(shared)-1]
		}
	}

	return strings.Join(shared, "-")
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
