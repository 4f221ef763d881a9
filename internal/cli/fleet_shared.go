package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// shared puts together the clusters that have the same thing to say.
type shared struct {
	// everyone names all clusters of the report.
	everyone []string
	texts    []string
	clusters map[string][]string
}

func sharedIn[T any](report fleet.Report[T]) *shared {
	s := &shared{clusters: map[string][]string{}}
	for _, o := range report.Clusters {
		s.everyone = append(s.everyone, o.Name)
	}

	return s
}

func (s *shared) add(cluster string, texts ...string) {
	for _, text := range texts {
		if s.clusters[text] == nil {
			s.texts = append(s.texts, text)
		}

		if !slices.Contains(s.clusters[text], cluster) {
			s.clusters[text] = append(s.clusters[text], cluster)
		}
	}
}

// who names the clusters that have a text. Only if all of a large fleet have it do the names tell nothing.
func (s *shared) who(text string) string {
	const mostNames = 5

	names := s.clusters[text]
	if len(names) > mostNames && slices.Equal(names, s.everyone) {
		return fmt.Sprintf("all %d clusters", len(names))
	}

	return strings.Join(names, ", ")
}

// lines has each text once, after the names of its clusters.
func (s *shared) lines() []string {
	var lines []string
	for _, text := range s.texts {
		lines = append(lines, s.who(text)+": "+text)
	}

	return lines
}

// under returns a paragraph of the lines, or "" if there are none.
func (s *shared) under(title string) string {
	if len(s.texts) == 0 {
		return ""
	}

	var text strings.Builder
	for _, line := range s.lines() {
		text.WriteString("  " + strings.ReplaceAll(line, "\n", "\n    ") + "\n")
	}

	return title + "\n" + redact.Printable(text.String())
}

// byClusters returns a paragraph for each set of clusters, with the texts that exactly those have.
func (s *shared) byClusters() string {
	var sets []string

	texts := map[string]string{}

	for _, text := range s.texts {
		set := s.who(text)
		if texts[set] == "" {
			sets = append(sets, set)
		}

		texts[set] += "  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n"
	}

	var all []string
	for _, set := range sets {
		all = append(all, "In "+set+":\n"+texts[set])
	}

	return redact.Printable(paragraphs(all...))
}
