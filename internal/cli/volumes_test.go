package cli

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

func TestCSVCellsStayText(t *testing.T) {
	const id = "12345678-1234-1234-1234-123456789012"

	for name, want := range map[string]string{
		"worker-1":          "worker-1",
		id:                  id,
		"10.0.0.1":          "10.0.0.1",
		`a,"b"`:             `a,"b"`,
		"=HYPERLINK(\"x\")": "'=HYPERLINK(\"x\")",
		"+1":                "'+1",
		"-1":                "'-1",
		"@SUM(A1)":          "'@SUM(A1)",
		"  =1":              "'  =1",
		"\t=1":              `\t=1`,
		"a\r\n=1":           `a\x0d\n=1`,
		"a;=1":              "a;'=1",
		"007":               "'007",
		"1e5":               "'1e5",
		"3/4":               "'3/4",
	} {
		text := volumesCSV(&volumes.Report{Volumes: []volumes.Volume{{
			ID: name, PV: name, PVC: name, Path: name, Policy: name, VM: name, StorageClass: name, Datastore: name,
			Datacenter: name, VCenter: name, Name: name, LastPVC: name, Reason: name,
		}}})

		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%q gives %v:\n%s", name, err, text)
		}

		for i, cell := range rows[1] {
			if isFromName := cell != "" && cell != "0"; isFromName && cell != want {
				t.Errorf("%q gives the %s %q, want %q", name, rows[0][i], cell, want)
			}
		}
	}
}

func TestANameCannotAddALineToTheVolumes(t *testing.T) {
	const name = "x\n  govc volume.rm precious\x1b[2J"

	report := &volumes.Report{Volumes: []volumes.Volume{{State: volumes.Unknown, Name: name, VM: name, Reason: name}}}

	for _, text := range []string{volumeListText(report), volumeDetailText(report), appIn(nil).orphansText(report)} {
		if strings.Contains(text, "\n  govc") || strings.Contains(text, "\x1b") || !strings.Contains(text, "precious") {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestOnlyTheCommandsThatDeleteHaveACaution(t *testing.T) {
	for state, want := range map[volumes.State]bool{volumes.Orphaned: true, volumes.Unclaimed: false} {
		report := &volumes.Report{Volumes: []volumes.Volume{{State: state, Commands: []string{"govc"}}}}

		for _, text := range []string{volumeDetailText(report), appIn(nil).orphansText(report)} {
			above, _, _ := strings.Cut(text, "\n  govc")
			if strings.Contains(above, "had the policy Retain, or when it was deleted") != want {
				t.Errorf("got:\n%s", text)
			}
		}
	}
}

func TestVolumesRefusesFlagsThatItWouldMisread(t *testing.T) {
	const asPV = "--as-pv 0c75d40e-7576-4fe7-8aaa-a92946e2805d "

	for line, want := range map[string]string{
		asPV + "-n shop":     "write --pvc NAMESPACE/NAME instead",
		asPV + "--pvc shop/": `--pvc "shop/" lacks a name`,
		asPV + "--pvc=":      `--pvc "" lacks a name`,
	} {
		command := appIn(nil).volumesCommand()

		err := command.ParseFlags(strings.Fields(line))
		if err == nil {
			err = command.RunE(command, nil)
		}

		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", line, err, want)
		}
	}
}

func TestSizeText(t *testing.T) {
	for bytes, want := range map[int64]string{
		0: "0", 1023: "1023", 1 << 30: "1Gi", 3 << 39: "1.5Ti", 1 << 62: "4096Pi",
	} {
		if got := sizeText(bytes); got != want {
			t.Errorf("%d gives %s, want %s", bytes, got, want)
		}
	}
}
