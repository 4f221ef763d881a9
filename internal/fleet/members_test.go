package fleet

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

func textFile(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func deadLink() *fstest.MapFile {
	return &fstest.MapFile{Data: []byte("nowhere"), Mode: os.ModeSymlink}
}

// enterDirWith makes a new directory with some files the current one.
func enterDirWith(t *testing.T, files fstest.MapFS) {
	t.Helper()
	t.Chdir(t.TempDir())

	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}

func TestFindMembers(t *testing.T) {
	for name, tc := range map[string]struct {
		files   fstest.MapFS
		want    []string
		refusal string
	}{
		"only directories with a vsphere.yaml": {
			files: fstest.MapFS{
				"fleet/west/vsphere.yaml": textFile(""),
				"fleet/east/vsphere.yaml": textFile(""),
				"fleet/docs/README.md":    textFile(""),
				"fleet/vsphere.yaml":      textFile(""),
			},
			want: []string{"east", "west"},
		},
		"links that lead nowhere are not passed over": {
			files: fstest.MapFS{"fleet/east": deadLink(), "fleet/west/vsphere.yaml": deadLink()},
			want:  []string{"east", "west"},
		},
		"one cluster's own directory": {
			files:   fstest.MapFS{"fleet/vsphere.yaml": textFile("")},
			refusal: "no subdirectory of fleet has a vsphere.yaml; give --fleet the directory above",
		},
		"no directory": {
			refusal: "; give --fleet a directory",
		},
	} {
		t.Run(name, func(t *testing.T) {
			enterDirWith(t, tc.files)

			members, err := findMembers("fleet")

			got := namesOf(members)
			if !slices.Equal(got, tc.want) || !strings.Contains(fmt.Sprint(err), tc.refusal) {
				t.Errorf("got %v, %v; want %v, %q", got, err, tc.want, tc.refusal)
			}
		})
	}
}

func TestPlanMember(t *testing.T) {
	const (
		ownFile   = "my east/vsphere.yaml"
		factsFile = "my east/facts.yaml"
		versions  = "vsphereVersion: '8.0'\nkubeVersion: '1.34'\n"
	)

	for name, tc := range map[string]struct {
		files    fstest.MapFS
		settings []config.Setting
		// want is the planned cluster ID and Kubernetes version, or a part of the error.
		want string
	}{
		"the base fills in": {
			files: fstest.MapFS{ownFile: textFile(versions)},
			want:  "base on 1.34",
		},
		"its own file beats the base": {
			files: fstest.MapFS{ownFile: textFile(versions + "clusterID: own")},
			want:  "own on 1.34",
		},
		"a setting beats its own file": {
			files:    fstest.MapFS{ownFile: textFile(versions + "clusterID: own")},
			settings: []config.Setting{config.Set("--set", "clusterID", "flag")},
			want:     "flag on 1.34",
		},
		"the versions come from its facts": {
			files: fstest.MapFS{ownFile: textFile("{}"), factsFile: textFile(versions + "formatVersion: 1")},
			want:  "base on 1.34",
		},
		"its facts guard it": {
			files: fstest.MapFS{
				ownFile:   textFile(versions),
				factsFile: textFile("{formatVersion: 1, csi: {clusterID: live}}"),
			},
			want: `registered under "live"`,
		},
		"no versions": {
			files: fstest.MapFS{ownFile: textFile("{}")},
			want:  `in my east/vsphere.yaml, or write its facts.yaml with "detect --fleet"`,
		},
		"damaged facts": {
			files: fstest.MapFS{ownFile: textFile(versions), factsFile: textFile("")},
			want:  "is not a facts file",
		},
		"facts behind a dead link": {
			files: fstest.MapFS{ownFile: textFile(versions), factsFile: deadLink()},
			want:  "a link that leads nowhere",
		},
	} {
		t.Run(name, func(t *testing.T) {
			enterDirWith(t, tc.files)

			base := config.File{Name: "base.yaml", Data: []byte("clusterID: base")}
			members, _ := Fleet{Dir: ".", Base: []config.File{base}, Settings: tc.settings}.loadDirectory()

			p, err := members[0].planOffline("", plan.Options{})

			got := fmt.Sprint(err)
			if err == nil {
				got = p.Config.ClusterID + " on " + p.Config.KubeVersion
			}

			if !strings.Contains(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
