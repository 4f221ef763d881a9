package cli

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
)

func TestWhoSharesAText(t *testing.T) {
	t.Parallel()

	for _, test := range []struct{ name, fleet, sharing, want string }{
		{"all of a small fleet", "a b c d e", "a b c d e", "a, b, c, d, e: text"},
		{"all of a large fleet", "a b c d e f", "a b c d e f", "all 6 clusters: text"},
		{"all but one", "a b c d e f g", "a b c d e g", "a, b, c, d, e, g: text"},
		{"as many, but one is no cluster", "a b c d e f", "a b c d e none", "a, b, c, d, e, none: text"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()

			var report fleet.Report[struct{}]
			for name := range strings.FieldsSeq(test.fleet) {
				report.Clusters = append(report.Clusters, fleet.Outcome[struct{}]{Member: &fleet.Member{Name: name}})
			}

			s := sharedIn(report)
			for name := range strings.FieldsSeq(test.sharing) {
				s.add(name, "text")
			}

			if got := strings.Join(s.lines(), "\n"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
