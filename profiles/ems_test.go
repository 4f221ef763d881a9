package profiles_test

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/profiles"
)

func TestNeedsEMS(t *testing.T) {
	for csi, want := range map[string]bool{
		"": false, "3.5.1": false, "3.6.0": false, "3.6.1": true, "3.7.3": true, "3.7.4": true, "v3.8.0-rc.1": true,
	} {
		if got := profiles.NeedsEMS(csi); got != want {
			t.Errorf("%q: got %t", csi, got)
		}
	}
}

func TestChooseForExtendedMasterSecret(t *testing.T) {
	const (
		with, without = profiles.HandshakeWithEMS, profiles.HandshakeWithoutEMS

		refused, running = profiles.SyncerRefused, profiles.SyncerRunning
		unknown, older   = profiles.SyncerUnknown, profiles.SyncerOlder

		pinned = "which the configuration sets, cannot connect"
	)

	for name, c := range map[string]struct {
		vsphere, kube        string
		handshake            profiles.Handshake
		live, set, setSyncer string
		syncer               profiles.SyncerState

		// warning is part of the only warning, or empty if the profile counts as tested.
		want, warning string
		movesDown     bool
	}{
		"7.0 before the range": {vsphere: "7.0", kube: "1.31", want: "3.5.1"},
		"7.0 at its start":     {vsphere: "7.0", kube: "1.32", want: "3.6.0"},
		"7.0 at its end":       {vsphere: "7.0U3", kube: "1.34", want: "3.6.0"},
		"7.0 after it":         {vsphere: "7.0U3", kube: "1.35", want: "3.6.0", warning: "1.35 is untested"},
		"7.0 on the newest":    {vsphere: "7.0U3", kube: "1.37", want: "3.6.0", warning: "1.37 is untested"},
		"7.0 through a proxy":  {vsphere: "7.0U3", kube: "1.34", handshake: with, want: "3.6.0"},
		"8.0 unseen":           {vsphere: "8.0", kube: "1.34", want: "3.7.3"},
		"8.0 with":             {vsphere: "8.0", kube: "1.34", handshake: with, want: "3.7.3"},
		"8.0 without":          {vsphere: "8.0", kube: "1.34", handshake: without, want: "3.6.0"},
		"9.0 without": {
			vsphere: "9.0", kube: "1.36", handshake: without, want: "3.6.0", warning: "1.36 is untested",
		},

		"live and refused": {
			vsphere: "7.0", kube: "1.34", live: "3.7.3", syncer: refused, want: "3.6.0", movesDown: true,
		},
		"live and refused, though we go through a proxy": {
			vsphere: "7.0", kube: "1.34", handshake: with, live: "3.7.3", syncer: refused,
			want: "3.6.0", movesDown: true,
		},
		"live and refused moves no further than it must": {
			vsphere: "7.0", kube: "1.30", live: "3.7.3", syncer: refused,
			want: "3.6.0", movesDown: true, warning: "1.30 is untested",
		},
		"live and refused on 8.0 without": {
			vsphere: "8.0", kube: "1.34", handshake: without, live: "3.7.3", syncer: refused,
			want: "3.6.0", movesDown: true,
		},
		"live and refused before vCenter's upgrade": {
			vsphere: "8.0", kube: "1.34", handshake: with, live: "3.7.3", syncer: refused, want: "3.7.3",
		},
		"live, and only the pods go through a proxy": {
			vsphere: "7.0", kube: "1.34", handshake: without, live: "3.7.3", syncer: running, want: "3.7.3",
		},
		"live through a proxy is not upgraded either": {
			vsphere: "7.0", kube: "1.34", handshake: with, live: "3.6.3", syncer: running, want: "3.6.3",
		},
		"live and restarting through a proxy": {
			vsphere: "7.0", kube: "1.34", handshake: with, live: "3.7.3", syncer: unknown, want: "3.7.3",
		},
		"live and restarting": {
			vsphere: "7.0", kube: "1.34", handshake: without, live: "3.7.3", syncer: unknown,
			want: "3.7.3", warning: "has not shown whether it can connect",
		},
		"live in older facts": {vsphere: "7.0", kube: "1.34", live: "3.7.3", want: "3.6.0", movesDown: true},
		"live and not asked, through a proxy": {
			vsphere: "7.0", kube: "1.34", handshake: with, live: "3.7.3", want: "3.7.3",
		},
		"live with an older syncer": {vsphere: "7.0", kube: "1.34", live: "3.7.3", syncer: older, want: "3.6.0"},
		"live with an older syncer that is set": {
			vsphere: "7.0", kube: "1.34", live: "3.7.3", syncer: older, setSyncer: "3.6.0", want: "3.7.3",
		},
		"moved down, then vCenter is upgraded": {
			vsphere: "8.0", kube: "1.34", handshake: with, live: "3.6.0", want: "3.7.3",
		},

		"set on 7.0": {vsphere: "7.0", kube: "1.34", set: "3.7.3", want: "3.7.3", warning: pinned},
		"set on 8.0": {vsphere: "8.0", kube: "1.34", set: "3.7.3", want: "3.7.3"},
		"set on 8.0 without": {
			vsphere: "8.0", kube: "1.34", handshake: without, set: "3.6.1", want: "3.6.1", warning: pinned,
		},
		"set to the only one that connects": {
			vsphere: "7.0", kube: "1.36", set: "3.6.0", want: "3.6.0", warning: "upstream tests it on 1.32 to 1.34",
		},
		"a newer syncer is set": {
			vsphere: "7.0", kube: "1.34", setSyncer: "3.7.3", want: "3.6.0", warning: "remove images.syncer.tag",
		},
		"an older syncer is set": {vsphere: "7.0", kube: "1.34", set: "3.7.3", setSyncer: "3.6.0", want: "3.7.3"},
	} {
		t.Run(name, func(t *testing.T) {
			vsphere, _ := profiles.ParseVSphereVersion(c.vsphere)
			request := profiles.Request{
				VSphere:    vsphere,
				Kubernetes: c.kube,
				CSI:        driverRequest(c.live, c.set),
				Handshake:  c.handshake,
				LiveSyncer: c.syncer,
				SetSyncer:  c.setSyncer,
			}

			p, err := profiles.Choose(request)
			if err != nil {
				t.Fatal(err)
			}

			if p.CSI.Version != c.want || request.LiveCSICannotConnect() != c.movesDown {
				t.Errorf("got CSI %s, and LiveCSICannotConnect is %t", p.CSI.Version, request.LiveCSICannotConnect())
			}
			requireWarning(t, p, c.warning)
		})
	}
}

func TestACPIWithoutAnImage(t *testing.T) {
	for name, c := range map[string]struct {
		live, set     string
		ownImage      bool
		want, warning string
	}{
		"a live one is not kept":     {live: "1.29.2", want: "1.29.0"},
		"one with an image is":       {live: "1.30.1", want: "1.30.1"},
		"the user's registry has it": {live: "1.29.2", ownImage: true, want: "1.29.2", warning: "that yours does"},
		"one that is set":            {set: "1.29.1", want: "1.29.1", warning: "set images.cpi.repository"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := profiles.Choose(profiles.Request{
				VSphere:     profiles.VSphereVersion{Major: 8},
				Kubernetes:  "1.29",
				CPI:         driverRequest(c.live, c.set),
				OwnCPIImage: c.ownImage,
			})
			if err != nil || p.CPI.Version != c.want {
				t.Errorf("got CPI %s, %v", p.CPI.Version, err)
			}
			requireWarning(t, p, c.warning)
		})
	}
}

// driverRequest has the version that is live and the one that the user has set. Either may be empty.
func driverRequest(live, set string) profiles.DriverRequest {
	return profiles.DriverRequest{Live: profiles.Driver{Version: live}, Set: profiles.Driver{Version: set}}
}

// requireWarning expects exactly one warning with that part or, for an empty part, a tested profile.
func requireWarning(t *testing.T, p profiles.Profile, part string) {
	t.Helper()

	if part == "" {
		if !p.Tested {
			t.Errorf("it is untested: %q", p.Warnings)
		}

		return
	}

	if p.Tested || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], part) {
		t.Errorf("want one warning with %q, got %q", part, p.Warnings)
	}
}
