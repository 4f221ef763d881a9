package setup

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func TestZonesOfANewCluster(t *testing.T) {
	vc := startVCenter(t)

	err := errors.Join(
		vc.Tag(t.Context(), "k8s-region", "eu", 0, 1),
		vc.Tag(t.Context(), "k8s-zone", "a", 0),
		vc.Tag(t.Context(), "k8s-zone", "b", 1),
		vc.Tag(t.Context(), "owner, cost centre", "shop", 0, 1),
		vc.Tag(t.Context(), "rack", "r1", 0),
	)
	if err != nil {
		t.Fatal(err)
	}

	for name, c := range map[string]struct {
		zone  string
		lines []string

		want                config.Topology
		wantTold, wantError string
	}{
		"by default none": {
			lines:    []string{"", "0", ""},
			wantTold: "  2  k8s-zone: a, b\n  3  rack: r1 (hosts without",
		},
		"zones alone": {lines: []string{"2", "", "0", ""}, want: config.Topology{Zone: "k8s-zone"}},
		"not one for both": {
			lines: []string{"k8s-zone", "2", "1", "0", ""},
			want:  config.Topology{Region: "k8s-region", Zone: "k8s-zone"},
		},
		"no terminal":    {wantTold: "pass --zone, and perhaps --region, with a category:\n  k8s-region: eu\n"},
		"a flag":         {zone: "k8s-zone", want: config.Topology{Zone: "k8s-zone"}},
		"a mistyped one": {zone: "zone", wantError: "use one of: k8s-region, k8s-zone, rack"},
	} {
		t.Run(name, func(t *testing.T) {
			u := &user{lines: c.lines}

			cfg, err := runWithoutCluster(t, Answers{
				Server:      fmt.Sprint("127.0.0.1:", vc.Port()),
				Thumbprint:  vc.Thumbprint(),
				Username:    lab.Username,
				Password:    lab.Password,
				Datacenters: []string{"Lab Datacenter"},
				NewCluster:  "shop",
				Zone:        c.zone,
			}, u)

			switch {
			case c.wantError != "" || err != nil:
				if c.wantError == "" || !strings.Contains(fmt.Sprint(err), c.wantError) {
					t.Errorf("the error is %v", err)
				}
			case !reflect.DeepEqual(cfg.Topology, c.want) || !strings.Contains(u.told, c.wantTold):
				t.Errorf("the topology is %+v, and the user was told:\n%s", cfg.Topology, u.told)
			}
		})
	}
}
