package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// table aligns the tab-separated columns that write produces, and makes them safe for a terminal.
func table(write func(w io.Writer)) string {
	const padding = 2

	var text strings.Builder

	w := tabwriter.NewWriter(&text, 0, 0, padding, ' ', 0)
	write(w)
	_ = w.Flush() // A Builder does not fail.

	return redact.Printable(text.String())
}

// A cell has one of these in place of a value.
const (
	noneCell   = "-"
	unseenCell = "?"
)

// writeRow writes one line of a table, whatever its cells hold.
func writeRow(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(oneLine(cell), noneCell)
	}

	fmt.Fprintln(w, strings.Join(cells, "\t"))
}

// oneLine keeps a name from adding a line or a column of its own.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(redact.Printable(text), "\n", `\n`), "\t", `\t`)
}

// paragraphs joins the texts that are not empty, with a blank line between them.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
