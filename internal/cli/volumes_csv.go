package cli

import (
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/volumes"
)

// volumesCSV has a row for each volume.
func volumesCSV(report *volumes.Report) string {
	rows := [][]string{csvHeader()}
	for _, v := range report.Volumes {
		rows = append(rows, csvRow(v))
	}

	return csvText(rows)
}

// csvHeader has the names of the JSON fields. New columns go at the end.
func csvHeader() []string {
	return []string{
		"pvc", "pv", "bytes", "id", "path", "policy", "vm", "snapshots", "health", "state",
		"type", "storageClass", "datastore", "datacenter", "vcenter", "name", "created", "lastPVC", "reason",
	}
}

func csvRow(v volumes.Volume) []string {
	created := ""
	if !v.Created.IsZero() {
		created = v.Created.Format(time.RFC3339)
	}

	return []string{
		textCell(v.PVC), textCell(v.PV), strconv.FormatInt(v.Bytes, 10), textCell(v.ID), textCell(v.Path),
		textCell(policyCell(v)), textCell(vmCell(v)), snapshotsCell(v), string(v.Health), string(v.State),
		string(v.Type), textCell(v.StorageClass), textCell(v.Datastore), textCell(v.Datacenter),
		textCell(v.VCenter), textCell(v.Name), created, textCell(v.LastPVC), textCell(v.Reason),
	}
}

func csvText(rows [][]string) string {
	var text strings.Builder

	_ = csv.NewWriter(&text).WriteAll(rows) // A Builder does not fail.

	return text.String()
}

var (
	// formulaStart also matches after a semicolon, at which the spreadsheets of many locales split a line.
	formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@＝＋－＠])`)
	// numberOrDate matches what a spreadsheet would convert, such as 007, 1e5 or 3/4.
	numberOrDate = regexp.MustCompile(`^(\d*\.?\d+([eE][+-]?\d+)?|\d{1,4}([-/:]\d{1,4}){1,2})$`)
)

// textCell puts an apostrophe before what a spreadsheet would run as a formula, or would turn into a number.
func textCell(text string) string {
	if numberOrDate.MatchString(text) {
		return "'" + text
	}

	return formulaStart.ReplaceAllString(oneLine(text), "$1'$2")
}
