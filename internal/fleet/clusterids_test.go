package fleet

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

func clusterOn(clusterID string, servers ...string) *config.Config {
	cfg := &config.Config{ClusterID: clusterID}
	for _, server := range servers {
		cfg.VCenters = append(cfg.VCenters, config.VCenter{Server: server})
	}

	return cfg
}

func TestSharedClusterIDs(t *testing.T) {
	withoutCSI := clusterOn("prod", "vc")
	withoutCSI.CSI.Enabled = new(false)

	onOtherPort := clusterOn("prod", "vc")
	onOtherPort.VCenters[0].Port = 8443

	for name, tc := range map[string]struct {
		// clusters get the names c0, c1 and so on. A nil one could not be planned.
		clusters []*config.Config
		// want holds, for each cluster that is refused, the other cluster that its error names.
		want map[string]string
	}{
		"one ID on one vCenter": {
			clusters: []*config.Config{clusterOn("prod", "vc"), clusterOn("test", "vc"), clusterOn("prod", "vc")},
			want:     map[string]string{"c0": "c2", "c2": "c0"},
		},
		"three with one ID": {
			clusters: []*config.Config{clusterOn("prod", "vc"), clusterOn("prod", "vc"), clusterOn("prod", "vc")},
			want:     map[string]string{"c0": "c1", "c1": "c0", "c2": "c0"},
		},
		"two spellings of a vCenter": {
			clusters: []*config.Config{clusterOn("prod", "vc.example.com"), clusterOn("prod", "VC.example.com.")},
			want:     map[string]string{"c0": "c1", "c1": "c0"},
		},
		"only the second vCenter is shared": {
			clusters: []*config.Config{clusterOn("prod", "east", "west"), clusterOn("prod", "west")},
			want:     map[string]string{"c0": "c1", "c1": "c0"},
		},
		"two vCenters":           {clusters: []*config.Config{clusterOn("prod", "east"), clusterOn("prod", "west")}},
		"two ports":              {clusters: []*config.Config{clusterOn("prod", "vc"), onOtherPort}},
		"a vCenter listed twice": {clusters: []*config.Config{clusterOn("prod", "vc", "vc")}},
		"no IDs":                 {clusters: []*config.Config{clusterOn("", "vc"), clusterOn("", "vc")}},
		"one without CSI":        {clusters: []*config.Config{clusterOn("prod", "vc"), withoutCSI}},
		"one without a plan":     {clusters: []*config.Config{clusterOn("prod", "vc"), nil}},
	} {
		t.Run(name, func(t *testing.T) {
			var members []*Member

			for i, cfg := range tc.clusters {
				members = append(members, &Member{Name: fmt.Sprint("c", i), config: cfg})
			}

			refuseSharedClusterIDs(members, func(m *Member) *config.Config { return m.config })

			got := map[string]string{}

			for _, m := range members {
				if m.Err != nil {
					rest := strings.TrimPrefix(m.Err.Error(), "clusterID: the cluster ")
					got[m.Name], _, _ = strings.Cut(rest, ` also has the ID "prod"`)
				}
			}

			if !maps.Equal(got, tc.want) {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}
