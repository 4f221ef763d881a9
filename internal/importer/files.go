package importer

import (
	"encoding/pem"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// Files imports files of any known format. It fails only if none of them names a vCenter, or if they are of two
// clusters.
func Files(files []config.File) (*Result, error) {
	im := newImporter()

	for _, file := range files {
		im.addText(origin{file: file.Name}, file.Name, file.Data)
	}

	im.addReleases()
	im.addUnusedEntries()
	im.addKubespray()
	im.noteUnmetNeeds()

	if err := im.merge(); err != nil {
		return nil, err
	}

	im.addManifestWorkloads()
	im.addManifestClasses()

	return im.finish()
}

// addText adds a file of any format, which may lie inside another. fileName is what it is called there.
func (im *importer) addText(at origin, fileName string, data []byte) {
	decoded, err := yamlfile.Text(at.String(), data)
	if err != nil {
		im.skipFor(at, err)

		return
	}

	text := string(decoded)

	switch {
	case isINI(text):
		im.addINI(at.String(), fileName, text)
	case isCertificate(text):
		im.addCertificate(at, fileName, text)
	case isScript(fileName, text):
		im.addScript(at, text)
	default:
		im.addYAML(at, fileName, text)
	}
}

// addEmbedded adds a file that an object holds as text. It opens equal texts only once, since YAML's aliases can
// repeat one thousands of times at each level.
func (im *importer) addEmbedded(at origin, fileName, text string) {
	switch {
	case strings.TrimSpace(text) == "", im.opened[text]:
		return
	case len(at.path) > maxNesting:
		im.skipBecause(at, "it is nested more than %d levels deep; give it as a file of its own", maxNesting)
	default:
		im.opened[text] = true
		im.addText(at, fileName, []byte(text))
	}
}

func (im *importer) addYAML(at origin, fileName, text string) {
	documents, err := im.parseYAML(at, text)
	if err != nil {
		im.skipFor(at, err)

		return
	}

	if len(documents) == 0 {
		im.skipBecause(at, "it is empty, or all of it is commented out")
	}

	for i, document := range documents {
		place := at

		isUnnamedAmongOthers := len(documents) > 1 && !isObject(document)
		if isUnnamedAmongOthers {
			place = at.inside(fmt.Sprintf("document %d", i+1))
		}

		im.addDocument(place, fileName, yamlfile.Resolve(document))
	}
}

// addDocument adds an object, a list of objects, or a document that has no kind.
func (im *importer) addDocument(at origin, fileName string, root *yaml.Node) {
	switch {
	case isObject(root):
		im.addObject(at, newTree(root))
	case isListOfObjects(root):
		for _, item := range root.Content {
			im.addDocument(at, fileName, yamlfile.Resolve(item))
		}
	default:
		im.addPlainDocument(at, fileName, newTree(root))
	}
}

func isObject(root *yaml.Node) bool { return isKind(newTree(root).node("kind"), yaml.ScalarNode) }

func isListOfObjects(root *yaml.Node) bool {
	return root.Kind == yaml.SequenceNode && len(root.Content) > 0 && isObject(yamlfile.Resolve(root.Content[0]))
}

// addPlainDocument adds a document that has no kind. Unless it is a distribution's, it may be a chart's values.
func (im *importer) addPlainDocument(at origin, fileName string, document *tree) {
	switch {
	case document.has("spec.rkeConfig", "rkeConfig"):
		im.addRancherCluster(at, document)
	case isRKE1(document):
		im.addRKE1(at, document)
	case document.has("cluster.inlineManifests"):
		im.addTalos(at, document)
	case document.has("write_files"):
		im.addMachineFiles(at, document.items("write_files"))
	case document.has("helm.chart", "helm.values"):
		im.addFleetBundle(at, document)
	case isKubespray(document):
		im.kubespray = append(im.kubespray, &entry{at: at, values: kubesprayVariables(document)})
	default:
		im.entries = append(im.entries, &entry{at: at, key: fileName, values: document.root})
	}
}

func isCertificate(text string) bool {
	text = strings.TrimSpace(text)
	block, _ := pem.Decode([]byte(text))

	return strings.HasPrefix(text, "-----BEGIN CERTIFICATE-----") && block != nil
}
