package golden

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

const helmExample = "examples/helm-values.yaml"

var (
	yamlBlock      = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```$")
	commentOrBlank = regexp.MustCompile(`(?m)^ *(#.*)?\n`)
)

func repoFile(name string) string { return string(must(fs.ReadFile(os.DirFS(".."), name))) }

// valuesShownIn returns the blocks of YAML on a page, except for whole Kubernetes objects.
func valuesShownIn(page string) (blocks []string) {
	for _, match := range yamlBlock.FindAllStringSubmatch(repoFile(page), -1) {
		if !strings.HasPrefix(match[1], "apiVersion:") {
			blocks = append(blocks, match[1])
		}
	}

	return blocks
}

func TestTheManualShowsTheHelmExample(t *testing.T) {
	want := commentOrBlank.ReplaceAllString(repoFile(helmExample), "")

	if shown := valuesShownIn("docs/charts.md")[0]; shown != want {
		t.Errorf("docs/charts.md shows\n%s\nbut %s has\n%s", shown, helmExample, want)
	}
}

func TestPlainHelmTakesTheExamples(t *testing.T) {
	example := repoFile(helmExample)

	// The pages' other values add up. A vCenter behind their proxy needs a CA.
	samples := append(valuesShownIn("docs/charts.md"), valuesShownIn("docs/air-gap.md")...)
	samples = append(samples, withCA)

	for _, major := range helmMajors() {
		for _, chart := range []string{"vsphere-cpi", "vsphere-csi"} {
			t.Run(chart+" with Helm "+major, func(t *testing.T) {
				t.Parallel()

				template := func(layers ...string) string {
					out, err := helm(t, major, layers, "template", chart, "../charts/"+chart, "--kube-version", "1.34")
					if err != nil {
						t.Fatal(out)
					}

					return out
				}

				contains(t, template(example), "kind: Secret", "kind: DaemonSet")
				contains(t, template(samples...), "mirror.example.com/k8s/", "secretKeyRef", "vc2.example.com")
			})
		}
	}
}
