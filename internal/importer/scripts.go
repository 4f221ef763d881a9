package importer

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// scriptSign matches a shell script's first line, and the blocks and heredocs of Terraform.
	scriptSign = regexp.MustCompile(`\A#!/|(?m)^(resource|module|locals)\b[^:\n]*\{\s*$|\A\s*\w+\s*=\s*<<`)
	// heredocStart has the word that ends the heredoc as its group.
	heredocStart = regexp.MustCompile(`<<-?\s*['"]?([A-Za-z_]\w*)`)
	// computedValues matches chart values that Terraform builds from its own expressions.
	computedValues = regexp.MustCompile(`(?m)^\s*chart_values\s*=\s*[^<\s]`)
)

// isScript reports whether a file is Terraform's or a shell's, which hold what we read in heredocs.
func isScript(fileName, text string) bool {
	return slices.Contains([]string{".tf", ".tfvars", ".sh"}, filepath.Ext(fileName)) || scriptSign.MatchString(text)
}

// addScript reads the heredocs of a script. It runs nothing, so variables stay placeholders.
func (im *importer) addScript(at origin, text string) {
	heredocs := heredocsOf(text)

	switch {
	case computedValues.MatchString(text):
		im.skipBecause(at, "Terraform computes its chart_values; give the Cluster that it has made instead: "+
			"kubectl get clusters.provisioning.cattle.io -n fleet-default NAME -o yaml")
	case len(heredocs) == 0:
		im.skipBecause(at, "import reads only the heredocs of a script or of Terraform, and it has none")
	}

	for _, h := range heredocs {
		im.addEmbedded(at.inside(fmt.Sprintf("the heredoc of line %d", h.line)), h.target, h.text)
	}
}

type heredoc struct {
	line int
	// target is the name of the file that the heredoc becomes, if its first line has one.
	target string
	text   string
}

var confFileName = regexp.MustCompile(`[\w.-]+\.(conf|ya?ml)\b`)

func heredocsOf(script string) []heredoc {
	var heredocs []heredoc

	lines := strings.Split(script, "\n")

	for i := 0; i < len(lines); i++ {
		start := heredocStart.FindStringSubmatch(lines[i])
		if start == nil {
			continue
		}

		rest := lines[i+1:]

		length := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) == start[1] })
		if length < 0 {
			break
		}

		text := strings.Join(rest[:length], "\n") + "\n"
		heredocs = append(heredocs, heredoc{line: i + 1, target: confFileName.FindString(lines[i]), text: dedent(text)})

		i += length + 1
	}

	return heredocs
}

// dedent removes the first line's indentation from every line, since YAML's "---" counts only at the margin.
func dedent(text string) string {
	text = strings.TrimLeft(text, "\n")
	indentation := text[:len(text)-len(strings.TrimLeft(text, " \t"))]

	var dedented strings.Builder
	for line := range strings.Lines(text) {
		dedented.WriteString(strings.TrimPrefix(line, indentation))
	}

	return dedented.String()
}
