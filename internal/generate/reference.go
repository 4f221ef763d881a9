package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

const chartIntro = `# %[1]s

Installs the vSphere %[2]s. The chart picks its images from the cluster's version and
the values below, which are the same ` + "`vsphere.yaml`" + ` that the other chart and vsphere-install take.

` + "```sh\nhelm upgrade --install %[1]s charts/%[1]s --namespace kube-system -f vsphere.yaml\n```\n"

const referenceIntro = `# Configuration reference

` + "`vsphere.yaml`" + ` is the installer's input and the values file of both charts. A small one:

` + "```yaml" + `
clusterID: prod-1
vcenters:
  - server: vc.example.com
    datacenters: [Lab Datacenter]
    username: k8s@vsphere.local
    passwordEnv: VSPHERE_PASSWORD
    caFile: vcenter-ca.pem
` + "```" + `

Later sources win: the chart's defaults, the profile, what is detected, the files of ` + "`-f`" + ` in order, then
flags. Sections merge, lists replace, and ` + "`null`" + ` removes what an earlier file set. An unknown key is an error,
except at the top level if it starts with ` + "`x-`" + `.

## Forms

A file is UTF-8, or UTF-16 that starts with a byte-order mark, as PowerShell saves it. Any other encoding is an error.
The installer reads either line end, and YAML's anchors. Text stays as typed, so a password of
` + "`007`" + ` needs no quotes. Plain Helm takes only the clean form of these keys, but the installer also takes:

| Key | Also as |
|---|---|
` + "| `server` | a browser's URL, or with a port |\n" +
	"| `datacenters` | one name, or names with commas between them |\n" +
	"| `thumbprint` | lower case, without colons, or as openssl prints it |\n" +
	"| `vsphereVersion` | `7`, `7.0 Update 3c` or `7.0.3.01400` |\n" +
	"| numbers and booleans | quoted, or `yes` and `1` |\n" + `
## Limits

A file may have 4 MiB (facts: 64 MiB), 64 levels and about 200,000 values, and its aliases may expand to 8 MiB.
Within one patch, aliases may add about 1,000 values, and JSON ` + "`copy`" + ` operations 8 KiB to each object. All patches
together may add 64 KiB to the manifests, and 64 bytes for each byte of their own text.

A password may hold any character but a control character. Other text also cannot hold U+0085 or ` + "`<no value>`" + `,
which Helm would change.
`

// references writes each chart's schema and README, and the reference of the whole file.
func references(root string, files map[string][]byte) error {
	all := values{map[string]string{}, map[string]*yaml.Node{}}
	own := map[string]values{}
	for _, chart := range driverCharts() {
		v, err := readValues(root, chart)
		if err == nil {
			err = all.add(v)
		}
		if err != nil {
			return err
		}
		own[chart] = v
	}
	if err := checkDocumented(all); err != nil {
		return err
	}
	files["docs/configuration.md"] = []byte(generatedPage + referenceIntro + table(all))
	var err error
	if files["charts/vsphere.schema.json"], err = chartSchema(all, values{}); err != nil {
		return err
	}
	for chart, what := range map[string]string{"vsphere-cpi": "cloud provider (CPI)", "vsphere-csi": "storage driver (CSI)"} {
		files["charts/"+chart+"/README.md"] = []byte(generatedPage + fmt.Sprintf(chartIntro, chart, what) + table(own[chart]))
		text, err := chartSchema(all, own[chart])
		if err != nil {
			return err
		}
		files["charts/"+chart+"/values.schema.json"] = text
	}
	return nil
}

func checkDocumented(v values) (err error) {
	known, described := map[string]bool{}, map[string]bool{}
	config.Schema().Walk("", func(path string, f schema.Field) {
		known[path] = true
		described[f.Origin] = described[f.Origin] || v.descriptions[path] != ""
		isSection := f.Type.Kind == schema.Object && f.Type.Kubernetes == ""
		if !described[f.Origin] && !isSection && !strings.HasPrefix(f.Origin, "Resources.") {
			err = fmt.Errorf("no values.yaml describes %s", path)
		}
	})
	for path := range v.descriptions {
		if !known[path] {
			err = fmt.Errorf("a values.yaml describes %s, which config.Config does not have", path)
		}
	}
	return err
}

// table lists the described keys. One that repeats under other sections is listed once, with those sections.
func table(v values) string {
	type row struct {
		path  string
		field schema.Field
		also  []string
	}
	var rows []*row
	byOrigin := map[string]*row{}
	config.Schema().Walk("", func(path string, f schema.Field) {
		first := byOrigin[f.Origin]
		switch repeat := first != nil && (v.descriptions[path] == "" || v.descriptions[path] == v.descriptions[first.path]); {
		case !repeat && v.descriptions[path] != "":
			byOrigin[f.Origin] = &row{path: path, field: f}
			rows = append(rows, byOrigin[f.Origin])
		case repeat && v.defaults[path] != nil:
			also := "`" + strings.TrimSuffix(path, "."+f.Name) + "`"
			if own := v.shownDefault(path, f.Type); own != v.shownDefault(first.path, f.Type) {
				also += " (" + own + ")"
			}
			first.also = append(first.also, also)
		}
	})
	var b strings.Builder
	b.WriteString("\n## Keys\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n")
	for _, r := range rows {
		meaning := v.descriptions[r.path]
		if strings.HasPrefix(r.field.Origin, "Image.") {
			meaning += " Also under every other image."
		} else if r.also != nil {
			meaning += " Also under " + strings.Join(r.also, ", ") + "."
		}
		shown := v.shownDefault(r.path, r.field.Type)
		if r.field.Required {
			shown = "required"
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.path, typeName(r.field.Type), shown, meaning)
	}
	return b.String()
}

func typeName(t *schema.Type) string {
	switch {
	case t.Enum != nil:
		return "`" + strings.Join(t.Enum, "`, `") + "`"
	case t.Kubernetes != "":
		return t.Kubernetes
	case t.Kind == schema.List && t.Elem.Kind == schema.Object && t.Elem.Kubernetes == "":
		return "list"
	case t.Kind == schema.List:
		return "list of " + typeName(t.Elem)
	case t.Kind == schema.Map:
		return "map of " + typeName(t.Elem)
	}
	return map[schema.Kind]string{
		schema.Text: "text", schema.Int: "number", schema.Bool: "boolean", schema.IntOrText: "number or text", schema.Object: "section",
	}[t.Kind]
}

// chartSchema requires each key that has a default in the chart. An emptied key deletes its default
// in Helm, and the templates would then render something that nobody asked for.
func chartSchema(all, own values) ([]byte, error) {
	s, err := config.Schema().JSON(func(path string, f schema.Field, parent, field *schema.JSON) {
		field.Description = all.descriptions[path]
		mayBeRemoved := isResources(f.Type) || strings.HasPrefix(f.Origin, "Resources.") || f.Type.Kubernetes != ""
		if own.defaults[path] != nil && !mayBeRemoved {
			parent.Required = append(parent.Required, f.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	s.Properties["global"] = &schema.JSON{Description: "Set by Helm when this chart is a dependency."}
	s.Properties["vsphere-lib"] = &schema.JSON{Description: "Set by Helm for the library chart."}
	text, err := json.MarshalIndent(s, "", " ")
	return append(text, '\n'), err
}
