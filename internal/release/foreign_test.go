package release

import (
	"strings"
	"testing"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

func TestOwns(t *testing.T) {
	plain := object("ConfigMap", "c")
	recorded := render.Objects{plain}
	changedByHelm := History{helmRevision(2, helmrelease.StatusDeployed)}

	for name, c := range map[string]struct {
		live    render.Object
		earlier render.Objects
		history History
		want    bool
	}{
		"it has our marks":                {live: markedAsOurs(plain), want: true},
		"it is our credential Secret":     {live: markedAsOurs(object("Secret", "s")), want: true},
		"it has lost its marks":           {live: plain, earlier: recorded, want: true},
		"it has never had any":            {live: plain},
		"another chart has our name":      {live: inRelease(plain, "vsphere-csi")},
		"another release has taken it":    {live: inRelease(plain, "other"), earlier: recorded},
		"Helm has written to our release": {live: markedAsOurs(plain), earlier: recorded, history: changedByHelm},
	} {
		s := csiStep()
		s.earlier, s.history = c.earlier, c.history

		requireEqual(t, name, s.owns(refOf(c.live), driver.OwnerOf(c.live)), c.want)
	}
}

func TestFindForeign(t *testing.T) {
	ourController := markedAsOurs(controllerObject())
	oldController := workloadOf(inRelease(controllerObject(), "old"), driver.RoleController)
	ofOldRelease := changeOf(Update, inRelease(object("ConfigMap", "c"), "old"))

	storageClassOf := func(provisioner string) Change {
		return changeOf(Update, with(object("StorageClass", "fast"), provisioner, "provisioner"))
	}

	sameData := changeOf(Update, controlledBy(object("Secret", "s"), "ExternalSecret"))
	otherData := sameData
	otherData.want = with(sameData.live, "bmV3", "data", "password")

	for name, c := range map[string]struct {
		change                 Change
		live, hosted           []*driver.Workload
		wantFound, wantRefusal string
	}{
		"nothing is there": {change: Change{Action: Create}},
		"ours is there": {
			change: changeOf(None, ourController),
			live:   workloads(workloadOf(ourController, driver.RoleController)),
		},
		"upstream's is there": {
			change:    changeOf(Update, controllerObject()),
			live:      workloads(csiController()),
			wantFound: "Deployment storage/controller, version unknown, from upstream's manifests",
		},
		"another cluster's has the name of ours": {
			change:      changeOf(Update, controllerObject()),
			hosted:      workloads(csiController()),
			wantRefusal: "serves another cluster",
		},
		"another cluster's has another name": {change: changeOf(None, ourController), hosted: workloads(nodePlugin())},
		"a StorageClass of this driver": {
			change:    storageClassOf(driver.CSIDriverName),
			wantFound: "StorageClass fast",
		},
		"a StorageClass of another": {
			change:      storageClassOf("nfs"),
			wantRefusal: "belongs to the provisioner nfs",
		},
		"an object of the driver's release": {
			change:    ofOldRelease,
			live:      workloads(oldController),
			wantFound: "Deployment",
		},
		"an object of an unrelated release": {change: ofOldRelease, wantRefusal: "storage/old, which runs no CSI"},
		"a controller's Secret, as it is":   {change: sameData, wantFound: "Secret storage/s"},
		"a controller's Secret, changed":    {change: otherData, wantRefusal: "setting csi.existingSecret to s"},
	} {
		install, err := findForeign(csiStep(c.change), c.live, c.hosted)

		requireRefusal(t, name, err, c.wantRefusal)
		requireText(t, name, strings.Join(install.describe(), "\n"), c.wantFound)
	}
}

func TestRefuseUnaskedAdoption(t *testing.T) {
	for name, c := range map[string]struct {
		found       []string
		interrupted *journal
		want        string
	}{
		"nothing foreign":         {nil, nil, ""},
		"another install":         {[]string{"Deployment d"}, nil, "did not install:\n  CSI: Deployment d\n"},
		"an interrupted adoption": {nil, &journal{}, "finish it with:\n  vsphere-install install --adopt"},
	} {
		s := csiStep()
		s.Found = c.found

		requireRefusal(t, name, refuseUnaskedAdoption([]*Step{s}, c.interrupted), c.want)
	}
}
